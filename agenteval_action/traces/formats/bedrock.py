"""Amazon Bedrock Converse content blocks."""

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.parts import read_content
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import result_of


def read_part(builder: RunBuilder, role: Role, block: Node) -> None:
    if (use := block.get("toolUse")) is not None:
        builder.call(use.get("name"), use.get("input"), use.get("toolUseId"))
    elif (result := block.get("toolResult")) is not None:
        success = {"success": True, "error": False}.get(result.get("status"))
        builder.answer(result_of(result.get("content")), result.get("toolUseId"), success=success)
    elif cited := block.get("citationsContent"):
        read_content(builder, role, cited.get("content"))
    else:
        read_content(builder, role, block["guardContent"].get("text"))
