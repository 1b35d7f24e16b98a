"""Rules about the suite as a whole: a broad decline, a fall in a sample's pass rate, and a weakened gate."""

from collections.abc import Iterator

from agenteval_action.gate.statistics import Stratum, fisher, stratified_permutation
from agenteval_action.model.figures import figure, mean, plural, scored, under
from agenteval_action.model.results import Results, Undecided, Violation

SUITE_ALPHA = 0.01  # shared by the metrics
APPROVAL_LABEL = "agenteval-approved"


def broad_declines(results: Results) -> Iterator[Violation]:
    strata = _strata(results)
    with_delta = {violation.metric for violation in results.violations if violation.kind == "delta"}
    repeated = any(case.runs > 1 for case in results.cases)
    for name, cases in strata.items():
        changes = [mean(now) - mean(before) for before, now in cases]
        if not under(sum(changes), 0):
            continue
        p_value = results.metrics[name].p_value = stratified_permutation(cases)
        # With no sign of noise the plain rules decide. Single trials cannot show that, so there it adds its evidence.
        counts = results.rules.noisy or (name in with_delta and not repeated)
        if counts and p_value <= SUITE_ALPHA / len(strata):
            before, now = (mean([mean(case[side]) for case in cases]) for side in (0, 1))
            fell, rose = sum(under(change, 0) for change in changes), sum(under(0, change) for change in changes)
            message = (
                f"`{name}` fell across the suite, from {figure(before, now)} to {figure(now, before)}: "
                f"{plural(fell, 'case')} went down and {rose:,} up, which is more than noise explains ({_p(p_value)})."
            )
            yield Violation("suite", None, name, message)


def sample_declines(results: Results) -> Iterator[Violation]:
    compared = {name: summary for name, summary in results.metrics.items() if summary.baseline_cases and summary.cases}
    for name, summary in compared.items():
        passed_before, before = summary.baseline_passed or 0, summary.baseline_cases or 0
        rate_before, rate = 100 * passed_before / before, 100 * summary.passed / summary.cases
        summary.p_value = fisher(passed_before, before, summary.passed, summary.cases)
        if summary.p_value <= SUITE_ALPHA / len(compared):
            message = (
                f"The pass rate of `{name}` fell from {figure(rate_before, rate)}% of {plural(before, 'trace')} to "
                f"{figure(rate, rate_before)}% of {summary.cases:,}, more than chance explains ({_p(summary.p_value)})."
            )
            yield Violation("suite", None, name, message)


def lapsed_in_sample(results: Results) -> Iterator[Undecided]:
    """A metric that used to apply and now never does, as when the traces lose their calls."""
    earlier = results.baseline.totals.runs if results.baseline.totals else 0
    for name, summary in results.metrics.items():
        had = summary.baseline_cases or 0
        if 0 < had <= earlier and not summary.cases and fisher(had, earlier, 0, len(results.cases)) <= SUITE_ALPHA:
            cause = f"`{name}` scored {plural(had, 'trace')} of the previous sample, and applies to none of this one."
            yield Undecided("error", None, None, cause)


def weakenings(results: Results) -> Iterator[Violation]:
    if results.review and results.review.blocking:
        for change in results.review.changes:
            if change.weakens and not change.approved:
                message = f"{change.text} That weakens the gate, so it needs the `{APPROVAL_LABEL}` label."
                yield Violation("weakening", change.case, None, message)


def _strata(results: Results) -> dict[str, list[Stratum]]:
    """Per metric, each comparable case's first round. What was accepted, or lost on the default branch, is left out."""
    strata: dict[str, list[Stratum]] = {}
    for case in results.cases:
        for name, metric in case.metrics.items():
            before = metric.baseline and (metric.accepted or metric.main or metric.baseline)
            exempt = case.partial or metric.max_drop >= 100
            if before and not exempt and (now := scored(metric.trials[: case.first_round])):
                strata.setdefault(name, []).append((before, now))
    return strata


def _p(value: float) -> str:
    return "p below 0.0001" if value < 0.0001 else f"p = {value:.2g}"
