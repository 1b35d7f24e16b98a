"""Recovers what particular instrumentations drop from their messages, or write in a way of their own."""

import ast
import re
from typing import Any

from agenteval_action.model.run import as_text
from agenteval_action.traces.formats.recognition import is_trace
from agenteval_action.traces.spans.containers import Span
from agenteval_action.traces.spans.encodings import Attributes
from agenteval_action.traces.values import parsed

PRINTED_CALL = "ResponseFunctionToolCall("
_FAILURE_FLAG = re.compile(r'"(?:is_error": ?true|status": ?"error")')


def request_with_failure(span: Span) -> Any:
    """OpenInference's messages drop a result's failure flag, which is still in the request as it was sent."""
    sent = span.attributes.get("input.value")
    if isinstance(sent, str) and _FAILURE_FLAG.search(sent) and is_trace(request := parsed(sent)):
        return request
    return None


def any_agent_reply(output: Any) -> Attributes:
    listed = parsed(output)
    if isinstance(listed, list) and listed and all(isinstance(call, dict) and "tool.name" in call for call in listed):
        calls = [{"name": call["tool.name"], "arguments": call.get("tool.args")} for call in listed]
        return {"role": "assistant", "tool_calls": calls}
    return {"role": "assistant", "content": as_text(output)}


def with_printed_calls(messages: list[Attributes]) -> list[Attributes]:
    """The instrumentation of the OpenAI Agents SDK writes a call as text, the way that Python prints it."""
    return [message | {"parts": list(map(_call_or_part, message["parts"]))} for message in messages]


def _call_or_part(part: Attributes) -> Attributes:
    text = part.get("content")
    if not isinstance(text, str) or not text.startswith(PRINTED_CALL):
        return part
    try:
        keywords = ast.parse(text, mode="eval").body.keywords  # type: ignore[attr-defined]
    except (SyntaxError, MemoryError):  # cut off; its tool's span still tells of it
        return part
    call = {keyword.arg: getattr(keyword.value, "value", None) for keyword in keywords}
    return {"type": "tool_call", "id": call["call_id"], "name": call["name"], "arguments": call["arguments"]}
