"""Messages with a role: OpenAI Chat Completions, and the envelope that most other formats put their parts in."""

from typing import Any, cast

from agenteval_action.model.run import as_text
from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats import reader
from agenteval_action.traces.formats.parts import holds_results, read_content
from agenteval_action.traces.formats.recognition import ROLES, Node
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import first, parsed, result_of

_READ_KEYS = frozenset({"role", "content", "parts", "tool_calls", "toolCalls"})


def read(builder: RunBuilder, message: Node) -> None:
    speaker = ROLES[message["role"].lower()]
    content = message.get("parts") or message.get("content")
    if speaker == "tool":
        if holds_results(content):
            read_content(builder, "system", content)
        else:
            _read_result(builder, message, content)
        return
    role = cast(Role, speaker)
    reply_id = message.get("id") if message.get("type") == "message" and "usage" in message else None
    # The Responses API gives a turn as several items, and a log may give one Anthropic reply a block at a time.
    goes_on = reply_id == builder.reply_id if reply_id else message.get("type") == "message"
    builder.begin(role, same_turn=goes_on and role == "assistant")
    builder.reply_id = reply_id
    calls = message.get("tool_calls") or message.get("toolCalls")
    calls = parsed(calls) if calls else [call] if (call := message.get("function_call")) else []
    before = len(builder.calls)
    read_content(builder, role, (_without_repeats(content, calls) if calls else content) or message.get("refusal"))
    for call in calls:
        _read_call(builder, call, role == "user")
    if role != "assistant" or _READ_KEYS.issuperset(message):
        return
    if len(builder.calls) == before:
        for invocation in message.get("toolInvocations") or ():
            reader("vercel_ai").read_invocation(builder, invocation)
    if len(builder.calls) == before:
        refuse_calls({key: value for key, value in message.items() if key not in _READ_KEYS}, "a message")
    builder.account(message, reply_id)
    builder.spend(message.get("cost"))


def _read_call(builder: RunBuilder, call: Node, by_user: bool) -> None:
    function = call.get("function")
    if type(function) is dict:
        builder.call(function.get("name"), function.get("arguments"), call.get("id"), by_user=by_user)
    elif custom := call.get("custom"):
        builder.call(custom.get("name"), {"input": custom["input"]}, call.get("id"))
    else:
        name, arguments = first(call, "name", "toolName", "function"), first(call, "arguments", "args", "input")
        builder.call(name, arguments, first(call, "id", "call_id", "toolCallId"), by_user=by_user)


def _read_result(builder: RunBuilder, message: Node, content: Any) -> None:
    call_id = first(message, "tool_call_id", "toolCallId", "tool_use_id", "call_id")
    if "requestor" in message:  # tau2 keeps the call's id as the message's own
        call_id = call_id or message.get("id")
    elif ids := message.get("tool_call_ids"):
        call_id = ids[0]
    error, status = first(message, "is_error", "isError", "tool_call_error", "error"), message.get("status")
    success = not error if error is not None else {"success": True, "error": False}.get(str(status))
    call = builder.answer(result_of(content), call_id, first(message, "name", "tool_name"), success)
    if error and error is not True:
        call.error = as_text(error)


def _without_repeats(content: Any, calls: list[Node]) -> Any:
    """LangChain and gateways keep a provider's own blocks beside the calls that they made of them."""
    if not isinstance(content, list):
        return content
    names = [(call["function"] if isinstance(call.get("function"), dict) else call).get("name") for call in calls]
    return [part for part in content if not isinstance(part, dict) or part.get("name", ()) not in names]
