"""Is a candidate, such as a cheaper model, good enough beside the first results?"""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from agenteval_action.baseline import build_baseline
from agenteval_action.errors import UsageError
from agenteval_action.gate.advice import lapsed_scores
from agenteval_action.model.figures import figure, mean, plural, scored, under
from agenteval_action.model.results import BaselineInfo, Results
from agenteval_action.pipeline.merging import merge
from agenteval_action.pipeline.options import Reference

Decision = Literal["good enough", "worse", "undecided"]

_FEWEST_CASES = 5
_Z = 1.959964  # 95%, two-sided


@dataclass(slots=True)
class MetricChange:
    metric: str
    cases: int
    before: float
    now: float
    interval: tuple[float, float] | None  # of the change, at 95%
    margin: float
    decision: Decision


@dataclass(slots=True)
class MovedCase:
    case: str
    metric: str
    before: float
    now: float
    confirmed: bool  # repeated trials bear the drop out


@dataclass(slots=True)
class Comparison:
    decision: Decision
    reason: str
    metrics: list[MetricChange]
    moved: list[MovedCase]  # worst first
    not_compared: list[str]


def compare(first: Results, candidate: Results) -> Comparison:
    """The gate lines the candidate up against the first results, and so finds the cases that broke."""
    candidate.accepted, candidate.review, candidate.shard = [], None, None
    first_ids = [case.id for case in first.cases]
    gated = merge([candidate], Reference(build_baseline([first]), BaselineInfo("found")))
    pairs: dict[str, list[tuple[float, float, float]]] = {}
    moved, compared = [], set()
    for case in gated.cases:
        for name, metric in case.metrics.items():
            if metric.baseline and (trials := scored(metric.trials[: case.first_round])):
                before, now = mean(metric.baseline), mean(trials)
                pairs.setdefault(name, []).append((before, now, metric.max_drop))
                compared.add(case.id)
                if under(metric.max_drop, abs(now - before)):
                    confirmed = metric.status == "regressed" and len(metric.trials) > 1
                    moved.append(MovedCase(case.id, name, before, now, confirmed))
    if not pairs:
        raise UsageError("the results have no comparable score", "Make them all with one suite, model mode and judge.")
    moved.sort(key=lambda move: (not move.confirmed, move.now - move.before))
    changes = [_change(name, scores, min(first.totals.runs, gated.totals.runs)) for name, scores in pairs.items()]
    skipped = [name for name in dict.fromkeys([*first_ids, *(case.id for case in gated.cases)]) if name not in compared]
    return Comparison(*_decision(first, gated, changes, moved, skipped), changes, moved, skipped)


def _change(name: str, scores: list[tuple[float, float, float]], runs: int) -> MetricChange:
    before, now, margins = zip(*scores, strict=True)
    change = MetricChange(name, len(scores), mean(before), mean(now), None, min(margins), "undecided")
    if len(scores) >= _FEWEST_CASES:
        differences = [new - old for old, new, _ in scores]
        reach = _t_quantile(len(scores) - 1) * statistics.stdev(differences) / math.sqrt(len(scores))
        unseen = 100 * 3 / runs  # the rule of three (Hanley and Lippman-Hand 1983): so many failures can go unseen
        middle = mean(differences)
        low = max(-100.0, middle - max(reach, unseen))
        high = middle + (reach if any(differences) else unseen)
        change.interval = (low, high)
        change.decision = "good enough" if not under(low, -change.margin) else "worse" if high < 0 else "undecided"
    return change


def _decision(
    first: Results, gated: Results, changes: list[MetricChange], moved: list[MovedCase], skipped: list[str]
) -> tuple[Decision, str]:
    fell = gated.declined_metrics
    for change in changes:
        if change.decision == "undecided" and change.metric in fell:
            change.decision = "worse"
    if worse := [change for change in changes if change.decision == "worse"]:
        return "worse", "; ".join(f"`{c.metric}` fell from {figure(c.before)} to {figure(c.now)}" for c in worse)
    if broke := {move.case for move in moved if move.confirmed}:
        return "worse", f"the means hold, but {plural(len(broke), 'case')} broke"
    if breaching := {c.id for c in gated.cases if c.breaches} - {c.id for c in first.cases if c.breaches}:
        return "worse", f"{plural(len(breaching), 'more case')} broke a policy"
    if unsure := [change for change in changes if change.decision == "undecided"]:
        text = f"a loss of more than {unsure[0].margin:g} points in `{unsure[0].metric}` is not ruled out"
        return "undecided", f"{text}; more cases or trials narrow the interval"
    if gone := [name for name in lapsed_scores(gated) if not gated.metrics[name].cases]:
        return "undecided", f"`{gone[0]}` no longer applies to any case, as the calls that it checks are not made"
    if open_cases := {item.case for item in gated.undecided} | set(skipped):
        return (
            "undecided",
            f"the means hold, but {plural(len(open_cases), 'case')} errored, dropped or could not be compared",
        )
    return "good enough", "no metric lost more than its `max_drop`, at 95% confidence"


def _t_quantile(degrees: int) -> float:
    """Student's t at 97.5%, by the series in Abramowitz and Stegun 26.7.5: within 0.2% from four degrees up."""
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _Z + math.fsum(term / degrees**power for power, term in enumerate(terms, 1))
