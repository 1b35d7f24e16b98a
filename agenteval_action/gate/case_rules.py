"""Floor and delta, for one case and one metric."""

from typing import Literal, NamedTuple

from agenteval_action.gate import noise
from agenteval_action.model.figures import mean, scored, under
from agenteval_action.model.results import CaseResult, GateRules, MetricResult, Status

Broken = tuple[Literal["floor", "delta"], ...]


class Ruling(NamedTuple):
    status: Status
    broken: Broken = ()
    note: str | None = None
    dropped: bool = False  # and nothing excuses it, so more trials have something to settle


_UNCHANGED, _NEW = Ruling("unchanged"), Ruling("new")


def rule_on(case: CaseResult, metric: MetricResult, rules: GateRules) -> Ruling:
    score, before = metric.score, metric.baseline
    if score is None:
        if metric.status == "not_run":
            return Ruling("not_run")
        return Ruling("errored" if metric.error or case.errors else "not_applicable")
    earlier = mean(before) if before else None
    if score == 100 and earlier in (100, None) and not metric.baseline_changed:
        return _UNCHANGED if before else _NEW
    if case.partial and earlier is not None and earlier < 100:
        return Ruling("errored")  # part of a run cannot be set against a whole one that had faults of its own
    low = under(score, metric.floor)
    met_floor = earlier is not None and not under(earlier, metric.floor)
    waiver = _waiver(case, earlier, met_floor, rules) if low else None
    floor: Broken = ("floor",) if low and not waiver else ()
    delta: Broken = ("delta",) if earlier is not None and under(score, earlier - metric.max_drop) else ()
    if not floor and not delta:
        return Ruling(_change(metric, score, earlier), note=waiver)
    if excuse := _excuse(metric, score, rules):
        return excuse
    if not delta and not met_floor:
        return Ruling("failing", floor)
    assert before and earlier is not None
    if rules.noisy:
        back_at = max(earlier - metric.max_drop, metric.floor if met_floor and not waiver else 0)
        now = scored(metric.trials)
        standing = noise.standing(before, now, back_at, rules)
        if standing != "confirmed" and not (case.steady and noise.trials_to_confirm(before, now, rules)):
            if floor and not met_floor:  # noise can explain a fall, but this score was under its floor all along
                return Ruling("failing", floor)
            return Ruling("unconfirmed" if standing == "suspect" else "flaky", dropped=True)
    return Ruling("regressed", floor + delta, dropped=True)


def _waiver(case: CaseResult, earlier: float | None, met_floor: bool, rules: GateRules) -> str | None:
    if case.known_failure:
        return f"known failure: {case.known_failure}"
    if rules.known_failures == "allow" and earlier is not None and not met_floor:
        return "known failure: it was under its floor in the baseline too"
    if rules.known_failures == "allow" and rules.first_baseline:
        return "known failure: it goes into the first baseline"
    return None


def _excuse(metric: MetricResult, score: float, rules: GateRules) -> Ruling | None:
    if metric.accepted and _no_worse(metric, score, metric.accepted, metric.max_drop, rules):
        return Ruling("accepted", note=f"accepted: {metric.accepted_because}")
    if metric.main and _no_worse(metric, score, metric.main, 0, rules):
        return Ruling("inherited", note="the default branch already has it, and it still blocks a release")
    return None


def _no_worse(metric: MetricResult, score: float, excused: list[float], margin: float, rules: GateRules) -> bool:
    """The excused trials stand in for the baseline's, under the same rules for noise."""
    level = mean(excused) - margin
    if not under(score, level):
        return True
    return rules.noisy and noise.standing(excused, scored(metric.trials), level, rules) in ("cleared", "ordinary")


def _change(metric: MetricResult, score: float, earlier: float | None) -> Status:
    if earlier is None:
        return "changed" if metric.baseline_changed else "new"
    rose = under(earlier + metric.max_drop, score) or (under(earlier, metric.floor) and not under(score, metric.floor))
    # A score that the baseline's own trials reached is luck, unless the trials now are as many and bear it out.
    lucky = not under(max(metric.baseline or ()), score) and len(metric.trials) < len(metric.baseline or ())
    return "improved" if rose and not lucky else "unchanged"
