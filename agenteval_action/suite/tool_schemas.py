"""Reads `tools.schemas`: tool definitions in the shape of OpenAI, Anthropic or MCP."""

from pathlib import Path
from typing import Any

from agenteval_action.errors import InvalidValue, Location
from agenteval_action.files.digests import digest
from agenteval_action.files.disk import shown
from agenteval_action.files.json_text import read_records
from agenteval_action.matching.json_schemas import check_schema

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def read_tool_schemas(path: Path) -> dict[str, dict[str, Any]]:
    schemas = {}
    for record, location, _ in read_records(path, unique_keys=True):
        for tool in _unwrapped(record):
            if not isinstance(tool, dict) or not (tool.get("name") or tool.get("type")):
                raise InvalidValue("a tool has no `name`", "List tools as OpenAI, Anthropic or MCP do.", location)
            tool = tool["function"] if isinstance(tool.get("function"), dict) else tool
            schema = next((tool[key] for key in _SCHEMA_KEYS if key in tool), None)
            if schema is None:  # a provider's own tool, or one with no arguments
                continue
            schema = schema if isinstance(schema, dict) else {"allOf": [schema]}
            try:
                check_schema(schema)
            except InvalidValue as error:
                raise InvalidValue(f"tool `{tool.get('name')}`: {error.cause}", error.remedy, location) from None
            schemas[str(tool.get("name"))] = schema
    if not schemas:
        remedy = f"Give each tool one of: {', '.join(_SCHEMA_KEYS)}."
        raise InvalidValue("the file holds no tool schemas", remedy, Location(shown(path)))
    return schemas


def demands_digest(schemas: dict[str, dict[str, Any]]) -> str:
    def without_prose(value: Any) -> Any:
        if not isinstance(value, dict):
            return list(map(without_prose, value)) if isinstance(value, list) else value
        prose = [key for key in ("description", "title") if isinstance(value.get(key), str)]
        return {key: without_prose(item) for key, item in value.items() if key not in prose}

    return digest(without_prose(schemas))


def _unwrapped(record: Any) -> list[Any]:
    """A request body and MCP's `tools/list` reply hold their tools further down."""
    for key in ("result", "tools"):
        if isinstance(record, dict) and key in record:
            record = record[key]
    return record if isinstance(record, list) else [record]
