"""Pydantic AI's model requests and responses."""

from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import first

_STRUCTURED_ANSWER = "Final result processed."


def read(builder: RunBuilder, message: Node) -> None:
    if message.get("kind") == "response":
        builder.begin("assistant")
        builder.account(message)
        builder.spend((message.get("usage") or {}).get("cost"))
    for part in message["parts"]:
        _read_part(builder, part)


def _read_part(builder: RunBuilder, part: Node) -> None:
    kind, content = part["part_kind"], part.get("content")
    call_id, name = part.get("tool_call_id"), part.get("tool_name")
    if kind == "text":
        builder.say("assistant", content)
    elif kind == "system-prompt":
        builder.say("system", content)
    elif kind == "user-prompt":
        builder.begin("user")
        for item in content if isinstance(content, list) else [content]:
            builder.say("user", item.get("content") if isinstance(item, dict) else item)
    elif kind == "speech":
        builder.say("user" if part["speaker"] == "user" else "assistant", part.get("transcript"))
    elif kind.endswith("tool-call"):
        arguments = part.get("args") or {}
        if isinstance(arguments, dict) and arguments.keys() in ({"args_json"}, {"args_dict"}):  # early versions
            arguments = first(arguments, "args_json", "args_dict")
        builder.call(name, arguments, call_id)
    elif kind.endswith("tool-return"):
        # `success` is only the default of `outcome`, which old and new logs must not differ by.
        call = builder.answer(content, call_id, name, None if part.get("outcome") in (None, "success") else False)
        if content == _STRUCTURED_ANSWER:
            builder.take_as_answer(call)
    elif kind == "retry-prompt":
        if name:  # without one, it is the answer that was sent back
            builder.answer(content, call_id, name, success=False)
    elif not kind.endswith("-delta"):
        refuse_calls(part, f"the part `{kind}`")
