"""The Vercel AI SDK, versions 4 and later: model messages, UI messages, and the steps of a result."""

from typing import Any

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.parts import read_content
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.unknown import unknown_format
from agenteval_action.traces.values import first, model_in, result_of

_RESULT_TYPES = {"text": None, "json": None, "content": None, "error-text": False, "error-json": False}
_FAILED_STATES = ("output-error", "output-denied")


def read(builder: RunBuilder, result: Node) -> None:
    """Only the steps are read: `response.messages` and the top level repeat them."""
    for step in result.get("steps") or [result]:
        builder.begin("assistant")
        if isinstance(step.get("content"), list):
            read_content(builder, "assistant", step["content"])
        else:
            builder.say("assistant", step.get("text"))
            for kind, key in (("tool-call", "toolCalls"), ("tool-result", "toolResults")):
                for part in step.get(key) or ():
                    read_part(builder, "assistant", {**part, "type": kind})
        builder.account(step.get("response") or {})
        builder.account(step)
    builder.run.model = builder.run.model or model_in(result.get("response") or {})


def read_part(builder: RunBuilder, role: Role, part: Node) -> None:
    kind, call_id, name = part["type"], part.get("toolCallId"), part.get("toolName")
    if kind == "step-start":
        builder.begin(role)
    elif kind == "tool-invocation":
        read_invocation(builder, part["toolInvocation"])
    elif "state" in part:
        read_invocation(builder, {"toolName": kind.removeprefix("tool-"), **part})
    elif kind == "tool-call":
        builder.call(name, first(part, "input", "args"), call_id)
    elif kind == "tool-result":
        result, success = _unwrapped(first(part, "output", "result"))
        builder.answer(result, call_id, name, False if part.get("isError") else success)
    elif kind == "tool-error":
        builder.answer(part.get("error"), call_id, name, success=False)
    elif not kind.startswith("tool-approval-"):
        raise unknown_format({"tool_calls": [part]}, f"the content part `{kind}`")


def read_invocation(builder: RunBuilder, invocation: Node) -> None:
    """A UI message keeps a call and its result in one part."""
    call = builder.call(invocation.get("toolName"), first(invocation, "input", "args", "rawInput"))
    call.result = first(invocation, "output", "result", "errorText")
    if invocation.get("state") in _FAILED_STATES:
        call.success = False
    builder.begin("assistant", same_turn=True)  # what is said next does not continue what was said before


def _unwrapped(output: Any) -> tuple[Any, bool | None]:
    if isinstance(output, dict) and output.get("type") == "execution-denied":
        return output.get("reason"), False
    if isinstance(output, dict) and "value" in output and str(output.get("type")) in _RESULT_TYPES:
        return result_of(output["value"]), _RESULT_TYPES[output["type"]]
    return output, None
