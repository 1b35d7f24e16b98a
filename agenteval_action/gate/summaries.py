"""Figures for the whole run. They inform; no verdict rests on a mean."""

import math
from collections import Counter

from agenteval_action.model.baseline import Totals
from agenteval_action.model.figures import mean, passes, scored, under
from agenteval_action.model.results import CaseResult, MetricSummary, Results


def summarise_metrics(results: Results) -> None:
    for name, summary in results.metrics.items():
        rounds = [
            (trials, metric)
            for case in results.cases
            if (metric := case.metrics.get(name)) and (trials := scored(metric.trials[: case.first_round]))
        ]
        means = [mean(trials) for trials, _ in rounds]
        changes = [now - mean(m.baseline) for now, (_, m) in zip(means, rounds, strict=True) if m.baseline]
        summary.cases, summary.p_value = len(rounds), None
        summary.mean = mean(means) if means else None
        summary.change = mean(changes) if changes else None
        summary.passed = sum(not under(now, metric.floor) for now, (_, metric) in zip(means, rounds, strict=True))
        _add_pass_k(summary, [(passes(trials, metric.floor), len(trials)) for trials, metric in rounds])


def count_cases(results: Results) -> dict[str, int]:
    counts: Counter[str] = Counter(case.status for case in results.cases)
    counts["known_failure"] = sum(map(is_known_failure, results.cases))
    counts["removed"] = (
        0 if results.shard else len(results.removed)
    )  # a shard cannot tell those from other shards' cases
    return dict(+counts)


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


def _add_pass_k(summary: MetricSummary, counts: list[tuple[int, int]]) -> None:
    """The unbiased estimate of Yao et al. (2024), at the largest k for which every case has trials."""
    k = summary.k = min((trials for _, trials in counts), default=1)
    summary.pass_k = (
        mean([math.comb(passed, k) / math.comb(trials, k) for passed, trials in counts]) if counts else None
    )
