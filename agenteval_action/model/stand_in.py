"""The suite's `model` settings and a case's `script`."""

from dataclasses import dataclass, field
from typing import Any, Literal

from agenteval_action.model.rules import Name, Text

Mode = Literal["live", "script", "replay"]


@dataclass(slots=True)
class ScriptCall:
    name: Name
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ScriptTurn:
    content: Text | None = None
    tool_calls: list[ScriptCall] = field(default_factory=list)


@dataclass(slots=True)
class ModelSettings:
    mode: Mode
    nightly: Mode | None = None  # the mode for scheduled runs; a release fills the baseline for both
