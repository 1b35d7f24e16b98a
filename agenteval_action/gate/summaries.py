"""Figures for the whole run. They inform; no verdict rests on a mean."""

import math
from collections import Counter
from typing import NamedTuple

from agenteval_action.model.baseline import Totals
from agenteval_action.model.figures import mean, passes, scored, under
from agenteval_action.model.results import CaseResult, MetricSummary, Results


class _Round(NamedTuple):
    trials: list[float]
    floor: float
    before: float | None
    cases: int


def summarise_metrics(results: Results) -> None:
    # Most scores of a large suite are alike, so each kind is weighed once.
    kinds = Counter(
        (name, tuple(m.trials[: case.first_round]), m.floor, mean(m.baseline) if m.baseline else None)
        for case in results.cases
        for name, m in case.metrics.items()
    )
    rounds: dict[str, list[_Round]] = {name: [] for name in results.metrics}
    for (name, first_round, floor, before), cases in kinds.items():
        if name in rounds and (trials := scored(first_round)):
            rounds[name].append(_Round(trials, floor, before, cases))
    for name, summary in results.metrics.items():
        _summarise(summary, rounds[name])


def count_cases(results: Results) -> dict[str, int]:
    counts: Counter[str] = Counter(case.status for case in results.cases)
    counts["known_failure"] = sum(map(is_known_failure, results.cases))
    if not results.shard:  # a shard cannot tell removed cases from other shards' cases
        counts["removed"] = len(results.removed)
    return {status: count for status, count in counts.items() if count}


def is_known_failure(case: CaseResult) -> bool:
    return case.status in ("improved", "changed", "new", "unchanged") and any(m.note for m in case.metrics.values())


def add_up(cases: list[CaseResult]) -> Totals:
    ran = [case for case in cases if case.runs]
    totals = Totals(runs=sum(case.runs for case in ran))
    if ran and all(case.cost_usd is not None for case in ran):
        totals.cost_usd = math.fsum((case.cost_usd or 0) * case.runs for case in ran)
    if ran and all(case.tokens is not None for case in ran):
        totals.tokens = round(math.fsum((case.tokens or 0) * case.runs for case in ran))
    if durations := sorted(case.duration_ms for case in ran if case.duration_ms is not None):
        totals.median_duration_ms = (durations[len(durations) // 2] + durations[(len(durations) - 1) // 2]) / 2
        totals.p95_duration_ms = durations[math.ceil(0.95 * len(durations)) - 1]
    return totals


def _summarise(summary: MetricSummary, rounds: list[_Round]) -> None:
    summary.cases, summary.p_value = sum(r.cases for r in rounds), None
    summary.mean = _weighted([(mean(r.trials), r.cases) for r in rounds])
    summary.change = _weighted([(mean(r.trials) - r.before, r.cases) for r in rounds if r.before is not None])
    summary.passed = sum(r.cases for r in rounds if not under(mean(r.trials), r.floor))
    # The unbiased estimate of Yao et al. (2024), at the largest k for which every case has trials.
    k = summary.k = min((len(r.trials) for r in rounds), default=1)
    summary.pass_k = _weighted(
        [(math.comb(passes(r.trials, r.floor), k) / math.comb(len(r.trials), k), r.cases) for r in rounds]
    )


def _weighted(values: list[tuple[float, int]]) -> float | None:
    return math.fsum(value * cases for value, cases in values) / sum(cases for _, cases in values) if values else None
