"""What the suite knows about the agent's tools."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any


def is_named(tool: str, patterns: Iterable[str]) -> bool:
    """Whether a list of names and globs, such as `cancel_*`, covers the tool."""
    return any(tool == pattern or fnmatchcase(tool, pattern) for pattern in patterns)


def covers(patterns: Iterable[str], entry: str) -> bool:
    """Whether the list is sure to cover all that one name or glob does."""
    if not set("*?[") & set(entry):
        return is_named(entry, patterns)
    return any(p == entry or (p.endswith("*") and "[" not in p and entry.startswith(p[:-1])) for p in patterns)


@dataclass(slots=True)
class Toolset:
    side_effects: list[str] = field(default_factory=list)
    error_pattern: str | None = None
    schemas: dict[str, dict[str, Any]] = field(default_factory=dict)
    schemas_digest: str | None = None  # of what they demand, leaving out descriptions
    _known: dict[str, bool] = field(default_factory=dict)

    def changes_the_world(self, tool: str) -> bool:
        if tool not in self._known:
            self._known[tool] = is_named(tool, self.side_effects)
        return self._known[tool]
