"""OpenAI Responses items, which the OpenAI Agents SDK keeps too. Its messages are read as chat messages."""

from agenteval_action.model.run import as_text
from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import first, result_of

# The Agents SDK has no flag: it hands the model this text in place of an exception.
_AGENTS_SDK_FAILURE = ("An error occurred while running the tool", "An error occurred while parsing tool arguments")
_HOSTED_ARGUMENTS = ("queries", "code", "operation", "actions", "revised_prompt")


def read(builder: RunBuilder, item: Node) -> None:
    kind, failed = item["type"], item.get("status") == "failed" or bool(first(item, "error", "is_error"))
    call_id = first(item, "call_id", "callId", "id")
    if not kind.endswith("_call"):
        output = first(item, "output", "result")
        result = result_of([output] if isinstance(output, dict) and output.get("type") == "text" else output)
        failed = failed or (isinstance(result, str) and result.startswith(_AGENTS_SDK_FAILURE))
        builder.answer(result, call_id, success=False if failed else None)
    elif kind in ("function_call", "tool_call"):
        builder.call(item.get("name"), first(item, "arguments", "args"), call_id)
    elif kind == "custom_tool_call":
        builder.call(item.get("name"), {"input": item["input"]}, call_id)
    else:
        # A hosted tool is named by its type, and carries its own result.
        arguments = first(item, "arguments", "action") or {key: item[key] for key in _HOSTED_ARGUMENTS if item.get(key)}
        call = builder.call(item.get("name") or kind.removesuffix("_call"), arguments, call_id)
        if "call_id" not in item:
            builder.answer(first(item, "output", "outputs", "results"), call_id, success=False if failed else None)
            call.error = as_text(item.get("error")) or None


def read_part(builder: RunBuilder, role: Role, part: Node) -> None:
    read(builder, part)
