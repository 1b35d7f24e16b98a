"""Request and response bodies of any provider, alone or logged side by side."""

from typing import Any

from agenteval_action.traces import formats
from agenteval_action.traces.builder import Excerpt, RunBuilder
from agenteval_action.traces.formats.recognition import REPLY_KEYS, REQUEST_KEYS, Node, is_trace
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import as_text, first


def read(builder: RunBuilder, node: Node) -> None:
    request = next((node[key] for key in ("messages", *REQUEST_KEYS) if is_trace(node.get(key))), None)
    reply = _reply(node)
    counted = len(builder.usage)
    if reply is None and "messages" not in node:
        refuse_calls([node.get(key) for key in REPLY_KEYS], "the reply")
    # A graph's output starts with its input.
    if not _opens_conversation(reply):
        if request is None:
            builder.say("user", prompt_in(node))
        else:
            if reply is not None and _opens_conversation(request) and _repeats_last_call(builder, request):
                builder.forget_conversation()
            formats.read(builder, request)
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
