"""The provider-neutral call parts of OpenTelemetry's GenAI messages and of LangChain's standard content blocks."""

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import first, result_of


def read_part(builder: RunBuilder, role: Role, part: Node) -> None:
    if part["type"].endswith("tool_call"):
        builder.call(part.get("name"), first(part, "arguments", "args", "server_tool_call"), part.get("id"))
    else:
        result = result_of(first(part, "response", "result", "output", "server_tool_call_response"))
        success = False if part.get("status") == "error" else None
        builder.answer(result, first(part, "tool_call_id", "id"), part.get("name"), success)
