"""Dotted paths into a user's own wrapper."""

from collections.abc import Mapping
from typing import Any

from agenteval_action.errors import UnreadableTrace

Fields = Mapping[Any, str]


def follow(value: Any, path: str) -> Any:
    """The value at a dotted path such as `0.output.messages`, or None. A key may itself hold dots."""
    if isinstance(value, list):
        step, _, rest = path.partition(".")
        if not step.removeprefix("-").isdecimal() or not -len(value) <= int(step) < len(value):
            return None
        return follow(value[int(step)], rest) if rest else value[int(step)]
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    end = len(path)
    while (end := path.rfind(".", 0, end)) > 0:
        if path[:end] in value:
            return follow(value[path[:end]], path[end + 1 :])
    return None


def mapped(record: Any, fields: Fields) -> dict[str, Any]:
    """Our keys with the values that `fields` points to. A miss that would change the verdict unseen is an error."""
    values = {name: follow(record, path) for name, path in fields.items()}
    if None not in values.values():
        return values
    crashed = follow(record, fields.get("error", "error"))
    for name, value in values.items():
        may_be_null = name in ("tool_calls", "output") and _exists(record, fields[name])
        vital = name == "case" or (name in ("messages", "tool_calls", "output") and not crashed)
        if value is None and vital and not may_be_null:
            keys = f" Its keys are {', '.join(list(record)[:12])}." if isinstance(record, dict) else ""
            raise UnreadableTrace(
                f"the run has nothing at `{fields[name]}`, the path given for `{name}`",
                f"Correct the path in `runs.fields` or `--messages`.{keys}",
            )
    return values


def _exists(record: Any, path: str) -> bool:
    parent, _, key = path.rpartition(".")
    holder = follow(record, parent) if parent else record
    return isinstance(holder, dict) and key in holder
