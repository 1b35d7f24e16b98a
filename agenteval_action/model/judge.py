"""The suite's `judge` settings."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from agenteval_action.model.rules import Amount, Bounds, Count, Name, Positive, Seconds


@dataclass(slots=True)
class Prices:
    """Dollars for a million tokens."""

    input: Amount
    output: Amount

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


@dataclass(slots=True)
class JudgeSettings:
    model: Name
    api_base: Name | None = None
    api_key: Name | None = None
    budget_usd: Amount | None = None
    max_calls: Count | None = None
    prices: Prices | None = None
    concurrency: Annotated[int, Bounds(ge=1, le=256)] = 8
    requests_per_minute: Positive | None = None
    timeout: Seconds = 40
    temperature: Annotated[float, Bounds(ge=0, le=2)] = 0
    max_tokens: Positive = 1024
    max_trace_characters: Annotated[int, Bounds(ge=1000)] = 100_000
    rubrics: dict[str, Name] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.rubrics:
            if not re.fullmatch(r"llm_[\w-]+", name):
                raise ValueError(
                    f"a rubric cannot be named `{name}`",
                    "Start its name with `llm_`, followed by letters, digits, `_` or `-`.",
                )
