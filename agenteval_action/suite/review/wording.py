"""Phrases for the changes to a suite."""

from collections.abc import Iterable
from typing import Any

from agenteval_action.files.digests import digest
from agenteval_action.masking import shorten
from agenteval_action.matching.wording import as_json

_VALUE_CHARACTERS = 160


def value(data: Any) -> str:
    """Shortened, with a digest of the whole so that two long values never read alike."""
    text = data if isinstance(data, str) else f"{data:g}" if isinstance(data, float) else as_json(data)
    return (
        f"`{text}`" if len(text) <= _VALUE_CHARACTERS else f"`{shorten(text, _VALUE_CHARACTERS)}` ({digest(text)[:8]})"
    )


def listed(items: Iterable[Any]) -> str:
    return ", ".join(map(value, items))


def edited(key: str, before: Any, now: Any) -> str:
    if before is None or now is None:
        return f"`{key}` is set to {value(now)}" if before is None else f"`{key}` is removed"
    return f"`{key}` goes from {value(before)} to {value(now)}"
