"""What an agent did, whichever format it was logged in."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from agenteval_action.errors import Location
from agenteval_action.model.rules import Count


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


@dataclass(slots=True)
class ToolCall:
    name: str
    # None: the trace did not record them. A string: what the model sent, which is not a JSON object.
    arguments: dict[str, Any] | str | None = field(default_factory=dict)
    result: Any = None
    success: bool | None = None  # None: the trace has no flag, so `error` and the suite's error pattern decide
    error: str | None = None
    duration_ms: float | None = None
    turn: int | None = None  # place in the run, shared with Message.turn; calls of one turn have no order

    @property
    def failed(self) -> bool:
        return bool(self.error) if self.success is None else not self.success

    @property
    def result_text(self) -> str:
        return as_text(self.result)


@dataclass(slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    turn: int  # an assistant message shares its turn with the calls that came with it


@dataclass(slots=True)
class Tokens:
    input: Count = 0
    output: Count = 0

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(slots=True)
class Run:
    """One trial of one case. Unknown cost, duration and tokens are None, never zero."""

    output: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    case: str | None = None
    trial: int | None = None
    input: str | None = None
    conversation: list[Message] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    duration_ms: float | None = None
    cost_usd: float | None = None
    tokens: Tokens | None = None
    model: str | None = None
    error: str | None = None  # the run crashed, so nothing about it is scored
    metadata: dict[str, Any] = field(default_factory=dict)
    location: Location | None = None
    # What the stand-in model saw:
    mode: Literal["live", "script", "replay"] = "live"
    failure: str | None = None  # the agent is at fault and the case fails, as when it loops until its script runs dry
    stale: str | None = None  # the recording stopped fitting here; only faults in the calls so far count
    warnings: list[str] = field(default_factory=list)
    # What a saved run remembers:
    rerun: bool = False  # made because its case had dropped
    unmasked_scores: dict[str, float | None] | None = None  # by scoring rule, if masking changed what was saved
