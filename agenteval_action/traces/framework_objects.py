"""Turns an agent framework's result object into JSON data that the readers know.

This file is loaded by path into the user's interpreter, so it runs on Python 3.9 and imports only the standard
library. Objects are told by their attributes: no framework is imported.
"""

from __future__ import annotations

import enum
import math
from collections import deque
from collections.abc import Iterator, Mapping

TYPE_CHECKING = False  # each worker would pay for importing `typing`
if TYPE_CHECKING:
    from typing import Any


def to_plain(value: Any) -> Any:
    """JSON data for whatever an agent returned. What has no structure that we can see becomes its text."""
    if isinstance(value, enum.Enum):
        return to_plain(value.value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (bytes, bytearray)):
        return f"<{len(value)} bytes>"
    if hasattr(type(value), "isoformat"):  # a date or a time
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(to_plain(key)): to_plain(item) for key, item in value.items()}
    opened = _opened(value)
    if opened is not value:
        return to_plain(opened)
    if isinstance(value, (list, tuple, set, frozenset, deque, Iterator)):
        return [to_plain(item) for item in value]
    return str(value)


def _strands_messages(metrics: Any) -> dict[str, Any]:
    """A Strands result has only the last message. The others are in its metrics, which span the agent's whole life."""
    latest = metrics.agent_invocations[-1]
    cycles = metrics.traces[len(metrics.traces) - len(latest.cycles) :]
    messages = [step.message for cycle in cycles for step in cycle.children if step.message]
    return {"messages": messages, "usage": latest.usage}


def _opened(value: Any) -> Any:
    """One level of an object as plain containers, or the object itself."""

    def has(*names: str) -> bool:
        return all(hasattr(value, name) for name in names)

    if isinstance(value, type):
        return value
    if has("new_messages", "output"):  # Pydantic AI
        return {"messages": value.new_messages(), "output": value.output}
    if has("to_input_list", "final_output"):  # OpenAI Agents
        usage = value.context_wrapper.usage
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        return {"messages": value.to_input_list(), "output": value.final_output, "usage": tokens}
    if has("interrupts", "value"):  # LangGraph's output
        return value.value
    if has("interrupts", "values", "next"):  # LangGraph's state snapshot
        return value.values
    if has("message", "metrics") and hasattr(value.metrics, "agent_invocations"):
        return _strands_messages(value.metrics)
    if has("model_dump"):
        # A dump would cut each message down to the field's declared class, which has no calls.
        return dict(value) if has("messages") else value.model_dump()
    if has("to_dict"):  # Agent Framework
        return value.to_dict()
    if hasattr(type(value), "__dataclass_fields__"):
        from dataclasses import fields

        return {field.name: getattr(value, field.name) for field in fields(value)}
    if has("_asdict"):
        return value._asdict()
    if has("__dict__") and (has("messages") or has("tool_calls")):
        return {name: item for name, item in vars(value).items() if not name.startswith("_")}
    return value
