"""What a metric is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agenteval_action import patterns
from agenteval_action.files.digests import canonical
from agenteval_action.matching.calls import Pair, pair_calls
from agenteval_action.model.case import Case, ExpectedCall
from agenteval_action.model.run import Run
from agenteval_action.model.score import Score
from agenteval_action.model.tools import Toolset


class Subject:
    """One run of one case, with the work that several metrics share done once."""

    __slots__ = ("_pairs", "calls", "case", "expect", "partial", "run", "toolset")

    def __init__(self, case: Case, run: Run, toolset: Toolset) -> None:
        self.case, self.expect, self.toolset = case, case.expect, toolset
        self.run, self.calls = run, run.tool_calls
        self.partial = run.stale is not None  # the run was cut short, so what is missing is no fault yet
        self._pairs: list[Pair] | None = None
        apply_error_pattern(run, toolset.error_pattern)

    @property
    def pairs(self) -> list[Pair]:
        if self._pairs is None:
            self._pairs = pair_calls(self.expect.tools or (), self.calls)
        return self._pairs


@dataclass(slots=True)
class Metric:
    name: str
    floor: float
    # Everything in the suite that the score depends on, for the fingerprint. None: it cannot apply to the case.
    basis: Callable[[Case, Toolset], Any]
    score: Callable[[Subject], Score] | None = None  # None: a judge gives the score
    listed_only: bool = False  # it runs only where the suite's `metrics` names it
    sees_partial_runs: bool = False
    plain_details: bool = False  # with no point lost, they hold only counts and names of tools, and need no masking
    rule: int = 1  # raise it when the same run would get another score, so that old scores are not compared


def apply_error_pattern(run: Run, pattern: str | None) -> None:
    """Decide, in place, the calls that the trace does not flag as failed or successful."""
    if pattern:
        for call in run.tool_calls:
            if call.success is None and not call.error:
                call.success = patterns.search(pattern, call.result_text) is None


def in_any_order(calls: list[ExpectedCall]) -> list[ExpectedCall]:
    """For a basis: the same list however the calls are listed."""
    if len({call.name for call in calls}) == len(calls):
        return sorted(calls, key=lambda call: call.name)
    return sorted(calls, key=canonical)


def arguments_not_recorded(tool: str) -> Score:
    return Score(
        error=f"The trace does not record the arguments of `{tool}`, so they cannot be checked. "
        "Turn on content capture in the tracing, or stop expecting arguments."
    )
