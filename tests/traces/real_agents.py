"""Usage: real_agents.py FRAMEWORK FRAMEWORK_OBJECTS_PY OUT_DIR, in the interpreter that has the real frameworks.

Runs one agent against a model on loopback, which asks for the weather in Oslo and Atlantis at once (the second
fails), then for the time. Writes what the agent returned, and its spans in each form that the SDK exports.
"""

import asyncio
import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

QUESTION = "Weather in Oslo and Atlantis?"
TURNS = [[("weather", "Oslo"), ("weather", "Atlantis")], [("clock", "Oslo")], []]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn = sum(bool(message.get("tool_calls")) for message in request["messages"])
        calls = [
            {
                "id": f"{name}_{city}",
                "type": "function",
                "function": {"name": name, "arguments": f'{{"city":"{city}"}}'},
            }
            for name, city in TURNS[turn]
        ]
        message = {"tool_calls": calls, "content": None} if calls else {"content": "Oslo is sunny."}
        choice = {"index": 0, "message": {"role": "assistant", **message}}
        reply = {
            "id": f"reply-{turn}",
            "object": "chat.completion",
            "created": 1,
            "model": "gpt-4o",
            "choices": [choice | {"finish_reason": "tool_calls" if calls else "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def tools(failure=ValueError):
    def weather(city: str) -> str:
        """The weather in a city."""
        if city == "Atlantis":
            raise failure("no such city")
        return "sunny"

    def clock(city: str) -> str:
        """The time in a city."""
        return "noon"

    return [weather, clock]


async def langgraph(url):
    from langchain_core.load import dumpd
    from langchain_core.messages import messages_to_dict
    from langchain_openai import ChatOpenAI
    from langgraph.prebuilt import ToolNode, create_react_agent
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    model = ChatOpenAI(model="gpt-4o", base_url=url, api_key="none")
    agent = create_react_agent(model, ToolNode(tools(), handle_tool_errors=True))
    state = agent.invoke({"messages": [("user", QUESTION)]})
    return {"result": state, "dumpd": dumpd(state), "to_dict": messages_to_dict(state["messages"])}


async def pydantic_ai(url):
    from pydantic_ai import Agent, ModelRetry
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    Agent.instrument_all()
    model = OpenAIChatModel("gpt-4o", provider=OpenAIProvider(base_url=url, api_key="none"))
    result = await Agent(model, tools=tools(ModelRetry)).run(QUESTION)
    return {"result": result, "saved": json.loads(result.all_messages_json())}


async def agent_framework(url):
    from agent_framework import Agent
    from agent_framework.observability import enable_instrumentation
    from agent_framework.openai import OpenAIChatCompletionClient

    enable_instrumentation(enable_sensitive_data=True)
    client = OpenAIChatCompletionClient(model="gpt-4o", base_url=url, api_key="none")
    response = await Agent(client=client, tools=tools()).run(QUESTION)
    return {"result": response, "saved": json.loads(response.to_json())}


async def openai_agents(url):
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
    from openai import AsyncOpenAI

    set_tracing_disabled(True)
    model = OpenAIChatCompletionsModel("gpt-4o", AsyncOpenAI(base_url=url, api_key="none"))
    agent = Agent("forecaster", model=model, tools=[function_tool(tool) for tool in tools()])
    return {"result": await Runner.run(agent, QUESTION)}


async def provider_sdks(url):
    from anthropic.types import Message
    from openai import OpenAI
    from openai.types.responses import Response

    asked = [{"role": "user", "content": QUESTION}]
    completion = OpenAI(base_url=url, api_key="none").chat.completions.create(model="gpt-4o", messages=asked)
    uses = [{"type": "tool_use", "id": city, "name": name, "input": {"city": city}} for name, city in TURNS[0]]
    message = Message.construct(type="message", role="assistant", content=uses)
    items = [
        {"type": "function_call", "call_id": c.id, **dict(c.function)} for c in completion.choices[0].message.tool_calls
    ]
    return {
        "completion": completion,
        "chat_list": [*asked, completion.choices[0].message],
        "message": message,
        "block_list": [*asked, {"role": "assistant", "content": message.content}],
        "response": Response.construct(object="response", output=items),
    }


def main(framework, framework_objects, out):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    made = asyncio.run(globals()[framework](f"http://127.0.0.1:{server.server_port}/v1"))
    to_plain = runpy.run_path(framework_objects)["to_plain"]
    for name, value in made.items():
        Path(out, f"{name}.json").write_text(json.dumps(to_plain(value)))
    if spans := exporter.get_finished_spans():
        batches = [json.dumps(MessageToDict(encode_spans([span]))) for span in spans]
        Path(out, "collector.jsonl").write_text("\n".join(batches))
        Path(out, "otlp.json").write_text(json.dumps(MessageToDict(encode_spans(spans))))
        Path(out, "console.json").write_text("\n".join(span.to_json() for span in spans))


if __name__ == "__main__":
    main(*sys.argv[1:])
