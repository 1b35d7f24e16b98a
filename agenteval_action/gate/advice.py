"""What the gate wants a reader to know beside the verdict."""

from collections.abc import Iterator

from agenteval_action.gate import messages, noise
from agenteval_action.model.figures import plural, under
from agenteval_action.model.results import CaseResult, Results

_ENOUGH_BASELINE_TRIALS = 5
_NAMED_CASES = 5
_BLOCKED = ("regressed", "failing")


def advise(results: Results) -> Iterator[str]:
    metrics = [metric for case in results.cases for metric in case.metrics.values() if metric.score is not None]
    trial_counts = sorted(len(metric.baseline) for metric in metrics if metric.baseline)
    if results.baseline.state == "found" and metrics and not trial_counts and results.section != "sample":
        yield "No score is comparable with the baseline, since the cases or their expectations changed. Floors apply."
    if trial_counts:
        usual = trial_counts[len(trial_counts) // 2]
        if results.rules.noisy and usual < _ENOUGH_BASELINE_TRIALS:
            yield (
                f"The agent is noisy and the baseline has only {plural(usual, 'trial')} a case, which is too few to "
                f"tell a broken case from an unlucky one. {messages.RECORD_MORE_TRIALS}"
            )
        elif usual == 1 and results.counts.get("regressed") and _single_trials_disagree(results):
            yield (
                "With one trial a side, noise cannot be told from change, and cases moved both ways. If the agent is "
                "not deterministic, record five or more trials of each case."
            )
    if fixed := [case.id for case in results.cases if case.known_failure and _passes_now(case)]:
        yield f"Marked `known_failure` but passing now, so the mark can go: {_named(fixed)}."
    yield from _lapses(results)
    low = {(violation.case, violation.metric) for violation in results.violations if violation.kind == "floor"}
    remedies = (
        messages.floor_remedy(metric, results)
        for case in results.cases
        if case.status in _BLOCKED
        for name, metric in case.metrics.items()
        if (case.id, name) in low
    )
    yield from dict.fromkeys(filter(None, remedies))


def lapsed_scores(results: Results) -> dict[str, list[str]]:
    """Per metric, the cases that it scored in the baseline and does not apply to now."""
    lapsed: dict[str, list[str]] = {}
    for case in results.cases if results.baseline.state == "found" else ():
        for name, metric in case.metrics.items():
            if metric.baseline and metric.status == "not_applicable":
                lapsed.setdefault(name, []).append(case.id)
    return lapsed


def _lapses(results: Results) -> Iterator[str]:
    for name, ids in lapsed_scores(results).items():
        yield f"`{name}` was scored in the baseline, but the calls that it checks were not made now: {_named(ids)}."
    accepted = {(drop.case, drop.metric) for drop in results.accepted if drop.section == results.section}
    void = [
        case.id
        for case in (results.cases if accepted else ())
        if any(
            (case.id, name) in accepted and m.status in _BLOCKED and not m.accepted for name, m in case.metrics.items()
        )
    ]
    if void:
        yield f"A drop was accepted against another baseline or other expectations, and does not hold: {_named(void)}."


def _single_trials_disagree(results: Results) -> bool:
    return bool(results.counts.get("improved")) and results.totals.runs == len(results.cases)


def _passes_now(case: CaseResult) -> bool:
    scores = [(metric.score, metric.floor) for metric in case.metrics.values() if metric.score is not None]
    lucky = any(noise.disagree(metric.baseline or ()) for metric in case.metrics.values()) and case.runs == 1
    return bool(scores) and not lucky and not case.errors and not any(under(score, floor) for score, floor in scores)


def _named(ids: list[str]) -> str:
    rest = f" and {len(ids) - _NAMED_CASES} more" if len(ids) > _NAMED_CASES else ""
    return ", ".join(f"`{case_id}`" for case_id in ids[:_NAMED_CASES]) + rest
