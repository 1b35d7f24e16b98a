"""`baseline.json`. It is published on releases, so it holds no input, argument, result or answer."""

from dataclasses import dataclass, field
from typing import Literal

from agenteval_action.model.rules import Scores

BASELINE_FORMAT = 1

# Scores are compared within one section only. Recorded runs count as live; `sample` holds production traces.
Section = Literal["live", "script", "replay", "sample"]


@dataclass(slots=True)
class Provenance:
    version: str = ""
    created: str = ""
    commit: str | None = None
    models: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Totals:
    runs: int = 0
    cost_usd: float | None = None  # None unless every run states it, as with tokens
    tokens: int | None = None
    median_duration_ms: float | None = None
    p95_duration_ms: float | None = None


@dataclass(slots=True)
class BaselineScore:
    trials: Scores
    fingerprint: str


@dataclass(slots=True)
class BaselineCase:
    metrics: dict[str, BaselineScore]
    tools: list[str]


@dataclass(slots=True)
class BaselineSection:
    provenance: Provenance
    totals: Totals
    cases: dict[str, BaselineCase]


@dataclass(slots=True)
class Baseline:
    format: int
    suite: str
    sections: dict[Section, BaselineSection]
