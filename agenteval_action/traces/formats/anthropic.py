"""Anthropic Messages: the blocks for client, server and MCP tools."""

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import result_of


def read_part(builder: RunBuilder, role: Role, block: Node) -> None:
    if block["type"].endswith("tool_use"):
        builder.call(block.get("name"), block.get("input"), block.get("id"))
        return
    content, is_error = block.get("content"), block.get("is_error")
    if isinstance(content, dict) and str(content.get("type")).endswith("_error"):  # how a server tool fails
        is_error = True
    builder.answer(result_of(content), block.get("tool_use_id"), success=None if is_error is None else not is_error)
