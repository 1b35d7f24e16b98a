"""The suite's `judge` settings."""

from dataclasses import dataclass, field

from agenteval_action.model.rules import Amount, Name


@dataclass(slots=True)
class JudgeSettings:
    model: Name
    api_base: Name | None = None
    budget_usd: Amount | None = None
    rubrics: dict[str, Name] = field(default_factory=dict)
