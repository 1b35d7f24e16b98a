"""The suite file, `agenteval.yml`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from agenteval_action.errors import InvalidValue, Location, UsageError
from agenteval_action.model.agent import AgentSettings
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.policy import Policy
from agenteval_action.model.results import AcceptedDrop
from agenteval_action.model.rules import Many, Name, PerMetric, Trials, under_key
from agenteval_action.model.stand_in import Mode, ModelSettings
from agenteval_action.model.tools import Toolset

RunField = Literal[
    "case", "trial", "input", "output", "messages", "tool_calls", "context", "error", "duration_ms", "cost_usd",
    "tokens", "model",
]  # fmt: skip


@dataclass(slots=True)
class RunsSettings:
    path: Many[Name] = field(default_factory=list)
    fields: dict[RunField, Name] = field(default_factory=dict)


@dataclass(slots=True)
class ToolSettings:
    side_effects: Many[Name] = field(default_factory=list)
    error_pattern: Name | None = None
    schemas: Name | None = None


@dataclass(slots=True)
class GateSettings:
    floor: PerMetric | None = None
    max_drop: PerMetric | None = None
    known_failures: Literal["block", "allow"] = "block"
    unconfirmed: Literal["block", "warn"] = "block"
    weakening: Literal["block", "warn"] = "block"
    max_trials: Trials | None = None


@dataclass(slots=True)
class Settings:
    """The file's own keys."""

    name: Name = "default"
    agent: AgentSettings | None = None
    runs: Annotated[RunsSettings, under_key("path", str | list[str])] = field(default_factory=RunsSettings)
    model: ModelSettings | None = None
    trials: Trials | None = None
    tools: ToolSettings = field(default_factory=ToolSettings)
    policies: list[Policy] = field(default_factory=list)
    metrics: Many[Name] = field(default_factory=list)
    skip_metrics: Many[Name] = field(default_factory=list)
    gate: GateSettings = field(default_factory=GateSettings)
    judge: JudgeSettings | None = None
    cases: Many[Name | Case] = field(default_factory=list)


@dataclass(slots=True)
class Suite:
    """The settings with everything that they point to loaded and checked."""

    path: Path
    settings: Settings
    cases: list[Case]
    toolset: Toolset
    locate: Callable[[Sequence[str | int]], Location]  # the line of a key
    accepted: list[AcceptedDrop] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)  # what `${NAME}` brought in
    unset: dict[str, InvalidValue] = field(default_factory=dict)  # by section; raised only if that section is used

    @property
    def root(self) -> Path:
        return self.path.parent

    @property
    def has_agent(self) -> bool:
        """Even one whose variables are unset, and which `settings` therefore leaves out."""
        return self.settings.agent is not None or "agent" in self.unset

    def require_model_for(self, mode: Mode | None) -> None:
        if mode and not self.settings.model:
            raise UsageError("a model mode needs `model` in the suite", "Add `model: {mode: ...}`.")

    def require_variables(self, section: Literal["agent", "model", "judge"]) -> None:
        if section in self.unset:
            raise self.unset[section]
