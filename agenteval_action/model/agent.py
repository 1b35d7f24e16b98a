"""The suite's `agent` settings."""

from dataclasses import dataclass, field
from typing import Annotated

from agenteval_action.model.rules import Name, Positive, Seconds, Text, under_key


@dataclass(slots=True)
class HttpSettings:
    url: Name
    headers: dict[str, Text] = field(default_factory=dict)


@dataclass(slots=True)
class AgentSettings:
    command: Name | list[Text] | None = None
    python: Name | None = None
    http: Annotated[HttpSettings, under_key("url")] | None = None
    timeout: Seconds = 60
    concurrency: Positive = 8
