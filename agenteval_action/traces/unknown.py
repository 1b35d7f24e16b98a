"""Tells a value that is no trace from one that holds calls which we cannot read."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from agenteval_action.errors import UnreadableTrace

# What a reader raises when a value has the wrong shape. Checking each access would double the readers.
DAMAGE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)

_CALLS_KEY = (
    r"(?i)^((tool|function)s?[-_ ]?(calls?|called|uses?|used|invocations?)|(called|used)[-_ ]?tools)$|\.tool\.name$"
)
_CALL_TYPE = r"(?i)(tool|function|mcp)[-_ .]?(call|use|invocation|request|result|response)|^tool$|tool\.name$"
_NOT_WHAT_HAPPENED = r"(?i)expect|reference|gold|ground|target|available|allowed|forbidden|defin|schema|choice|config"
_TYPE_KEYS = ("type", "$type", "kind", "role", "event", "part_kind", "run_type", "key")
_TOOL_KEYS = frozenset({"tool", "tool_name", "toolName", "function_name", "functionName"})
_ARGUMENT_KEYS = frozenset({"arguments", "args", "tool_input", "toolInput", "tool_args"})
_VAGUE_ARGUMENT_KEYS = _ARGUMENT_KEYS | {"input", "params", "parameters", "kwargs"}


class UnknownFormat(UnreadableTrace):
    """The value is no trace at all. From a live agent, it is an answer that happens to be JSON."""


def damaged(error: Exception) -> UnreadableTrace:
    cause = f"the key {error} is missing" if isinstance(error, KeyError) else f"a value has the wrong shape ({error})"
    return UnreadableTrace(f"the trace is damaged: {cause}", "Log each message or span whole, as its producer gave it.")


def unknown_format(value: Any, subject: str = "the run") -> UnreadableTrace:
    sample = value[0] if isinstance(value, list) and value else value
    keys = f"; its keys are {', '.join(list(sample)[:12])}" if isinstance(sample, dict) and sample else ""
    remedy = "Give `messages`, or `output` and `tool_calls`. Map your own keys with `runs.fields` or `--messages`."
    if holds_calls(value):
        return UnreadableTrace(f"{subject} holds tool calls in no known format{keys}", remedy)
    return UnknownFormat(f"{subject} is in no known format{keys}", remedy)


def refuse_calls(value: Any, subject: str) -> None:
    """Guards whatever a reader is about to pass over."""
    if holds_calls(value):
        raise unknown_format(value, subject)


def holds_calls(value: Any) -> bool:
    if isinstance(value, list):
        return any(holds_calls(item) for item in value)
    if not isinstance(value, dict):
        return False
    for key in value.keys() & _TYPE_KEYS:
        if isinstance(kind := value[key], str) and _matches(_CALL_TYPE, kind[:60]):
            return True
    if "name" in value and not _ARGUMENT_KEYS.isdisjoint(value):
        return True
    if not _TOOL_KEYS.isdisjoint(value) and not _VAGUE_ARGUMENT_KEYS.isdisjoint(value):
        return True
    return key_with_calls(value) is not None


def key_with_calls(holder: Mapping[str, Any], *, deep: bool = True) -> str | None:
    for key, value in holder.items():
        if not value or not isinstance(value, list | dict | str):
            continue
        if _matches(_CALLS_KEY, key) or (
            deep and type(value) is not str and tells_what_happened(key) and holds_calls(value)
        ):
            return key
    return None


def tells_what_happened(key: str) -> bool:
    """Wrappers also carry expected calls and tool definitions, which look like calls."""
    return not _matches(_NOT_WHAT_HAPPENED, key)


@lru_cache(maxsize=1024)
def _matches(pattern: str, word: str) -> bool:
    return re.search(pattern, word) is not None
