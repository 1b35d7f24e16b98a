"""A small support agent on the OpenAI Chat Completions API. It needs only the standard library."""

import inspect
import json
import logging
import os
import urllib.request

from tools import TOOLS

PROMPT = "You are the support agent of a furniture shop."
MODEL = "smollm2"
MOST_STEPS = 6
UNAVAILABLE = "Error: the tool is unavailable."


def answer(question):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]
    failed = False
    for _ in range(MOST_STEPS):
        reply = ask_model(messages)
        if not reply.get("tool_calls"):
            break
        messages.append(reply)
        results = [use_tool(call["function"]) for call in reply["tool_calls"]]
        for call, result in zip(reply["tool_calls"], results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        failed = failed or any(result.startswith("Error") for result in results)
    if failed:  # a model may claim success all the same, so this answer is not left to it
        return "Sorry, I could not do that. A colleague will get back to you."
    return reply.get("content") or "Sorry, I could not work that out."


def use_tool(function):
    try:
        return TOOLS[function["name"]](**json.loads(function["arguments"]))
    except Exception:
        logging.exception("a tool failed")  # the trace is for the log, never for the model or the customer
        return UNAVAILABLE


def ask_model(messages):
    body = {"model": MODEL, "temperature": 0, "messages": messages, "tools": [describe(t) for t in TOOLS.values()]}
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def describe(tool):
    names = list(inspect.signature(tool).parameters)
    parameters = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    return {
        "type": "function",
        "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters},
    }
