"""One run in every format. The agent asks for two cities' weather at once, one of which fails, and then the time."""

import json

from agenteval_action.errors import Location
from agenteval_action.traces import read_run

QUESTION, ANSWER = "Weather in Oslo and Atlantis?", "Oslo is sunny."
# id, tool, arguments, result, whether it failed
TURNS = [
    [
        ("c1", "weather", {"city": "Oslo"}, "sunny", False),
        ("c2", "weather", {"city": "Atlantis"}, "no such city", True),
    ],
    [("c3", "clock", {"city": "Oslo"}, "noon", False)],
]
PLACE = Location("runs.jsonl", 7)


def read(record, fields=None):
    return read_run(record, PLACE, fields)


def names(run):
    return [call.name for call in run.tool_calls]


def assert_is_the_story(run):
    calls = [(call.name, call.arguments, call.failed) for call in run.tool_calls]
    assert calls == [(name, arguments, failed) for turn in TURNS for _, name, arguments, _, failed in turn]
    oslo, atlantis, clock = run.tool_calls
    assert oslo.turn == atlantis.turn < clock.turn < run.conversation[-1].turn
    assert (oslo.result, clock.result, run.output, run.error) == ("sunny", "noon", ANSWER, None)


def _story(say, ask, tell):
    """Messages from three writers. `ask` and `tell` take a turn's calls, and give a list of messages."""
    middle = [message for turn in TURNS for message in (*ask(turn), *tell(turn))]
    return [say("user", QUESTION), *middle, say("assistant", ANSWER)]


def _said(role, text):
    return {"role": role, "content": text}


def _with_parts(call, result, result_role, key="content", say=_said, role="assistant"):
    return _story(
        say,
        lambda turn: [{"role": role, key: [call(i, name, sent) for i, name, sent, _, _ in turn]}],
        lambda turn: [{"role": result_role, key: [result(i, name, got, bad) for i, name, _, got, bad in turn]}],
    )


def _function(i, name, sent, *_):
    return {"id": i, "type": "function", "function": {"name": name, "arguments": json.dumps(sent)}}


CHAT = _story(
    _said,
    lambda turn: [{"role": "assistant", "content": None, "tool_calls": [_function(*call) for call in turn]}],
    lambda turn: [
        {"role": "tool", "tool_call_id": i, "content": got} | ({"is_error": True} if bad else {})
        for i, _, _, got, bad in turn
    ],
)
RESPONSES = _story(
    lambda role, text: {"type": "message", "role": role, "content": [{"type": "output_text", "text": text}]},
    lambda turn: (
        [{"type": "reasoning", "summary": []}]
        + [
            {"type": "function_call", "call_id": i, "name": n, "arguments": json.dumps(sent)}
            for i, n, sent, _, _ in turn
        ]
    ),
    lambda turn: [
        {
            "type": "function_call_output",
            "call_id": i,
            "output": "An error occurred while running the tool." if bad else got,
        }
        for i, _, _, got, bad in turn
    ],
)
ANTHROPIC = _with_parts(
    lambda i, name, sent: {"type": "tool_use", "id": i, "name": name, "input": sent},
    lambda i, _, got, bad: {
        "type": "tool_result",
        "tool_use_id": i,
        "content": [{"type": "text", "text": got}],
        "is_error": bad,
    },
    "user",
)
BEDROCK = _with_parts(
    lambda i, name, sent: {"toolUse": {"toolUseId": i, "name": name, "input": sent}},
    lambda i, _, got, bad: {
        "toolResult": {"toolUseId": i, "content": [{"text": got}], "status": "error" if bad else "success"}
    },
    "user",
    say=lambda role, text: _said(role, [{"text": text}]),
)
GEMINI = _with_parts(
    lambda _, name, sent: {"functionCall": {"name": name, "args": sent}},
    lambda _, name, got, bad: {"functionResponse": {"name": name, "response": {"error" if bad else "result": got}}},
    "user",
    "parts",
    lambda role, text: {"role": role.replace("assistant", "model"), "parts": [{"text": text}]},
    "model",
)
VERCEL = _with_parts(
    lambda i, name, sent: {"type": "tool-call", "toolCallId": i, "toolName": name, "input": sent},
    lambda i, name, got, bad: (
        {"type": "tool-result", "toolCallId": i, "toolName": name}
        | {"output": {"type": "error-text" if bad else "text", "value": got}}
    ),
    "tool",
)
DOTNET = _with_parts(
    lambda i, name, sent: {"$type": "functionCall", "callId": i, "name": name, "arguments": sent},
    lambda i, _, got, bad: {
        "$type": "functionResult",
        "callId": i,
        "result": "Error: Function failed." if bad else got,
    },
    "tool",
    "contents",
    lambda role, text: {"role": role, "contents": [{"$type": "text", "text": text}]},
)
GENAI = _with_parts(
    lambda i, name, sent: {"type": "tool_call", "id": i, "name": name, "arguments": sent},
    lambda i, _, got, bad: {"type": "tool_call_response", "id": i, "response": got},
    "tool",
    "parts",
    lambda role, text: {"role": role, "parts": [{"type": "text", "content": text}]},
)
LANGCHAIN = _story(
    lambda role, text: {"type": "human" if role == "user" else "ai", "content": text},
    lambda turn: [
        {
            "type": "ai",
            "content": [{"type": "tool_use", "id": i, "name": name, "input": sent} for i, name, sent, _, _ in turn],
            "tool_calls": [{"id": i, "name": name, "args": sent} for i, name, sent, _, _ in turn],
            "additional_kwargs": {"tool_calls": [_function(*call) for call in turn]},
        }
    ],
    lambda turn: [
        {"type": "tool", "tool_call_id": i, "content": got, "status": "error" if bad else "success"}
        for i, _, _, got, bad in turn
    ],
)
PYDANTIC_AI = _story(
    lambda role, text: (
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": text}]}
        if role == "user"
        else {"kind": "response", "parts": [{"part_kind": "text", "content": text}]}
    ),
    lambda turn: [
        {
            "kind": "response",
            "parts": [
                {"part_kind": "tool-call", "tool_call_id": i, "tool_name": n, "args": a} for i, n, a, _, _ in turn
            ],
        }
    ],
    lambda turn: [
        {
            "kind": "request",
            "parts": [
                {
                    "part_kind": "retry-prompt" if bad else "tool-return",
                    "tool_call_id": i,
                    "tool_name": n,
                    "content": got,
                }
                for i, n, _, got, bad in turn
            ],
        }
    ],
)
VERCEL_UI = [
    {"role": "user", "parts": [{"type": "text", "text": QUESTION}]},
    {
        "role": "assistant",
        "parts": [
            part
            for turn in TURNS
            for part in [
                {"type": f"tool-{name}", "toolCallId": i, "input": sent}
                | ({"state": "output-error", "errorText": got} if bad else {"state": "output-available", "output": got})
                for i, name, sent, got, bad in turn
            ]
            + [{"type": "step-start"}]
        ]
        + [{"type": "text", "text": ANSWER}],
    },
]
ATIF = _story(
    lambda role, text: {"source": role.replace("assistant", "agent"), "message": text},
    lambda turn: [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": i, "function_name": n, "arguments": sent} for i, n, sent, _, _ in turn],
            "observation": {
                "results": [
                    {"source_call_id": i, "content": got, "extra": {"is_error": bad}} for i, _, _, got, bad in turn
                ]
            },
        }
    ],
    lambda _: [],
)
AGENTEVAL_NET = _story(
    lambda role, text: {"type": "Request", "prompt": text} if role == "user" else {"type": "Response", "text": text},
    lambda turn: [
        {
            "type": "Response",
            "scope": "ChatTurn",
            "toolCalls": [{"name": name, "arguments": json.dumps(sent)} for _, name, sent, _, _ in turn],
        }
    ],
    lambda turn: [
        {
            "type": "ToolCall",
            "toolCalls": [{"name": n, "arguments": json.dumps(a), "result": got, "succeeded": not bad}],
        }
        for _, n, a, got, bad in turn
    ],
)
AGENTEVAL_NET[-1]["scope"] = "ChatTurn"


def span(name, start, end, attributes, parent="root", trace="t1", **more):
    """A span of a flat list. Times are in milliseconds."""
    ids = {"trace_id": trace, "span_id": name if name == "root" else f"{name}@{start}", "parent_span_id": parent}
    times = {"start_time": 1_800_000_000 * 10**9 + start * 10**6, "end_time": 1_800_000_000 * 10**9 + end * 10**6}
    return {"name": name, **ids, **times, "attributes": attributes, **more}


def tool_span(name, start, end, arguments=None, **more):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    recorded = {} if arguments is None else {"gen_ai.tool.call.arguments": json.dumps(arguments)}
    return span(name, start, end, attributes | recorded, **more)


def genai_model(step):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(GENAI[: 2 * step + 1]),
        "gen_ai.output.messages": json.dumps([GENAI[2 * step + 1]]),
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 10,
    }


def _genai_tool(i, name, sent, got):
    values = {"name": name, "call.id": i, "call.arguments": json.dumps(sent), "call.result": got}
    return {"gen_ai.operation.name": "execute_tool"} | {f"gen_ai.tool.{key}": value for key, value in values.items()}


def _openinference_model(step):
    out = "llm.output_messages.0.message"
    attributes = {"openinference.span.kind": "LLM", "llm.token_count.prompt": 100, "llm.token_count.completion": 10}
    attributes |= {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": QUESTION}
    for index, (i, name, sent, _, _) in enumerate([*TURNS, []][step]):
        values = {"id": i, "function.name": name, "function.arguments": json.dumps(sent)}
        attributes |= {f"{out}.tool_calls.{index}.tool_call.{key}": value for key, value in values.items()}
    return attributes | {f"{out}.role": "assistant"} | ({f"{out}.content": ANSWER} if step == 2 else {})


def _openinference_tool(_, name, sent, got):
    return {"openinference.span.kind": "TOOL", "tool.name": name, "input.value": sent["city"], "output.value": got}


def story_spans(trace="t1", model=genai_model, tool=_genai_tool, **root):
    totals = {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 300}
    spans = [span("chat", 100 * step + 1, 100 * step + 10, model(step), trace=trace) for step in range(3)]
    for step, turn in enumerate(TURNS):
        for index, (*call, bad) in enumerate(turn):
            start, status = 100 * step + 20 * (index + 1), {"code": "ERROR" if bad else "UNSET"}
            spans.append(span(call[1], start, start + 5, tool(*call), trace=trace, status=status))
    return [*spans, span("root", 0, 300, totals | root, None, trace)]


def as_otlp(spans):
    def one(flat):
        values = [
            {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
            for key, value in flat["attributes"].items()
        ]
        ids = {"traceId": flat["trace_id"], "spanId": flat["span_id"], "parentSpanId": flat["parent_span_id"] or ""}
        times = {"startTimeUnixNano": str(flat["start_time"]), "endTimeUnixNano": str(flat["end_time"])}
        code = 2 if flat.get("status") == {"code": "ERROR"} else 0
        return {"name": flat["name"], **ids, **times, "attributes": values, "status": {"code": code}}

    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [one(flat) for flat in spans]}]}]}


def as_jaeger(spans):
    def one(flat):
        tags = flat["attributes"] | {"error": flat.get("status") == {"code": "ERROR"}}
        return {
            "traceID": flat["trace_id"],
            "spanID": flat["span_id"],
            "operationName": flat["name"],
            "references": [{"refType": "CHILD_OF", "spanID": parent} for parent in [flat["parent_span_id"]] if parent],
            "startTime": flat["start_time"] // 1000,
            "duration": (flat["end_time"] - flat["start_time"]) // 1000,
            "tags": [{"key": key, "value": value} for key, value in tags.items()],
        }

    return {"data": [{"spans": [one(flat) for flat in spans]}]}


SAMPLES = {
    "own": {
        "output": ANSWER,
        "conversation": [
            {"role": "user", "text": QUESTION, "turn": 0},
            {"role": "assistant", "text": ANSWER, "turn": 3},
        ],
        "input": QUESTION,
        "tool_calls": [
            {"name": name, "arguments": sent, "result": got, "success": not bad, "turn": number}
            for number, turn in enumerate(TURNS, 1)
            for _, name, sent, got, bad in turn
        ],
    },
    "openai-chat": {"messages": CHAT},
    "openai-responses": {"input": RESPONSES},
    "anthropic": {"messages": ANTHROPIC},
    "bedrock": {"messages": BEDROCK},
    "gemini": {"contents": GEMINI},
    "adk": {"events": [{"author": "agent" if index else "user", "content": c} for index, c in enumerate(GEMINI)]},
    "langchain": {"messages": LANGCHAIN},
    "pydantic-ai": PYDANTIC_AI,
    "vercel-ai": {"messages": VERCEL},
    "vercel-ai-ui": {"messages": VERCEL_UI},
    "agent-framework": {"messages": DOTNET},
    "agenteval-net": {"traceName": "weather", "entries": AGENTEVAL_NET},
    "atif": {"schema_version": "ATIF-v1.7", "agent": {"name": "forecaster"}, "steps": ATIF},
    "otel-genai-flat": story_spans(),
    "otel-genai-otlp": as_otlp(story_spans()),
    "otel-genai-jaeger": as_jaeger(story_spans()),
    "openinference-otlp": as_otlp(story_spans(model=_openinference_model, tool=_openinference_tool)),
}
