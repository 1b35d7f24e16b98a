"""What the gate wants a reader to know beside the verdict."""

from collections.abc import Iterator

from agenteval_action.gate import messages, noise
from agenteval_action.model.figures import plural, under
from agenteval_action.model.results import CaseResult, Results

_ENOUGH_BASELINE_TRIALS = 5
_NAMED_CASES = 5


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
    low = {(violation.case, violation.metric) for violation in results.violations if violation.kind == "floor"}
    remedies = (
        messages.floor_remedy(metric, results)
        for case in results.cases
        if case.status in ("failing", "regressed")
        for name, metric in case.metrics.items()
        if (case.id, name) in low
    )
    yield from dict.fromkeys(filter(None, remedies))


def _single_trials_disagree(results: Results) -> bool:
    return bool(results.counts.get("improved")) and results.totals.runs == len(results.cases)


def _passes_now(case: CaseResult) -> bool:
    scores = [(metric.score, metric.floor) for metric in case.metrics.values() if metric.score is not None]
    lucky = any(noise.disagree(metric.baseline or ()) for metric in case.metrics.values()) and case.runs == 1
    return bool(scores) and not lucky and not case.errors and not any(under(score, floor) for score, floor in scores)


def _named(ids: list[str]) -> str:
    rest = f" and {len(ids) - _NAMED_CASES} more" if len(ids) > _NAMED_CASES else ""
    return ", ".join(f"`{case_id}`" for case_id in ids[:_NAMED_CASES]) + rest
