"""The suite's `model` settings and a case's `script`."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from agenteval_action.model.rules import Bounds, Many, Name, Text, under_key

Mode = Literal["live", "script", "replay"]


@dataclass(slots=True)
class ScriptCall:
    name: Name
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ScriptTurn:
    content: Text | None = None
    tool_calls: list[Annotated[ScriptCall, under_key("name")]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.content is None and not self.tool_calls:
            raise ValueError("the turn is empty", "Give it `content`, `tool_calls` or both.")


Script = list[Annotated[ScriptTurn, under_key("content")]]


@dataclass(slots=True)
class ModelSettings:
    mode: Mode
    nightly: Mode | None = None  # the mode for scheduled runs; a release fills the baseline for both
    recordings: Name = "recordings"  # a folder under the suite's
    ignore: Many[Name] = field(default_factory=list)  # patterns for text that may differ from a recording
    upstream: dict[Literal["openai", "anthropic"], Name] = field(default_factory=dict)  # base URLs, as the SDKs take
    # A fixed address, http://127.0.0.1:PORT/TOKEN/v1, for an `http` agent, which is running before we are.
    port: Annotated[int, Bounds(ge=1, le=65535)] | None = None
    token: Name | None = None

    def __post_init__(self) -> None:
        if (self.port is None) != (self.token is None):
            raise ValueError("`port` and `token` go together", "Give both: they make the stand-in's address.")
