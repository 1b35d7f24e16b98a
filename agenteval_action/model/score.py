"""What one check says about one run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Reason:
    """Why points were lost. Both texts may put names and values between backticks."""

    cause: str  # short and free of values, so that cases with one cause can be grouped
    text: str  # expected against observed


@dataclass(slots=True)
class Score:
    """From 0 to 100. With no value it is in error if `error` says so, and otherwise not applicable."""

    value: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)
    error: str | None = None
    scorer: str = ""  # joins the fingerprint, where it is known only afterwards who scored: the judge that answered


def ticked(value: str) -> str:
    """A value for a Reason. Its own backticks become look-alikes, or they would end it."""
    return f"`{value.replace('`', chr(0x2CB))}`"


def share(met: int, total: int) -> float | None:
    return 100 * met / total if total else None
