"""Request and response bodies of any provider, alone or logged side by side."""

from typing import Any

from agenteval_action.model.run import as_text
from agenteval_action.traces import formats
from agenteval_action.traces.builder import Excerpt, RunBuilder
from agenteval_action.traces.formats.recognition import REPLY_KEYS, REQUEST_KEYS, SAVED_STATE_KEYS, Node, is_trace
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import first


def read(builder: RunBuilder, node: Node) -> None:
    request = next((node[key] for key in ("messages", *REQUEST_KEYS) if is_trace(node.get(key))), None)
    reply = _reply(node)
    if request is None and reply is None:
        request = next((node[key] for key in SAVED_STATE_KEYS if is_trace(node.get(key))), None)
    counted = len(builder.usage)
    if reply is None and "messages" not in node:
        refuse_calls([node.get(key) for key in REPLY_KEYS], "the reply")
    # A graph's output starts with its input.
    if not _opens_conversation(reply):
        if request is None:
            builder.say("user", prompt_in(node))
        else:
            read_history(builder, request)
        # A list of messages may already end with the reply.
        if "messages" in node and (
            builder.role == "assistant" or (isinstance(reply, list) and _repeats_last_call(builder, reply))
        ):
            reply = None
    if reply is not None:
        builder.role = None
        formats.read(builder, reply)
    if node.get("object") == "response" and node.get("status") == "failed":
        builder.run.error = as_text(node.get("error")) or "the response failed"
    if len(builder.usage) == counted:
        builder.account(node)


def read_history(builder: RunBuilder, history: Any) -> None:
    """In a log of model calls or of a graph's states, each entry tells the story so far again, or the end of it."""
    dropped = []
    if builder.calls and _opens_conversation(history):
        formats.read(retold := Excerpt(), history)
        known, told = _signatures(builder), _signatures(retold)
        start = next((start for start in range(len(known)) if known[start:] == told[: len(known) - start]), None)
        if start is not None:
            dropped = builder.calls[:start]
            builder.forget_conversation()
    formats.read(builder, history)
    builder.calls[:0] = dropped


def _signatures(builder: RunBuilder) -> list[tuple[Any, ...]]:
    return [(call.name, call_id or call.arguments) for call_id, call in builder.calls if call.name]


def prompt_in(node: Node) -> str | None:
    """What the user asked, going by the request alone."""
    request = first(node, *REQUEST_KEYS)
    if is_trace(request):
        formats.read(asked := Excerpt(), request)
        return asked.finish().input
    prompt = first(request, "input", "prompt") if isinstance(request, dict) else request
    return prompt if isinstance(prompt, str) else None


def _reply(node: Node) -> Any:
    if isinstance(choices := node.get("choices"), list) and choices and "message" in choices[0]:
        return {"role": "assistant", **choices[0]["message"]}  # further choices are alternatives, not turns
    return next((node[key] for key in (*REPLY_KEYS, "message") if is_trace(node.get(key))), None)


def _opens_conversation(trace: Any) -> bool:
    messages = first(trace, "messages", "input", "contents") if isinstance(trace, dict) else trace
    if not isinstance(messages, list) or not messages or not isinstance(opening := messages[0], dict):
        return False
    speaker = first(opening.get("kwargs", opening), "role", "type", "kind")
    return speaker in ("user", "human", "system", "developer", "request")


def _repeats_last_call(builder: RunBuilder, trace: Any) -> bool:
    return bool(builder.calls and builder.calls[-1][0]) and f'"{builder.calls[-1][0]}"' in as_text(trace)
