"""Sets results beside what came before them: the baseline, the default branch and the score history."""

from agenteval_action.baseline.comparison import attach_baseline, attach_main
from agenteval_action.files.digests import digest
from agenteval_action.model.results import Results, TrendPoint
from agenteval_action.pipeline.options import Reference

_TREND_POINTS = 90


def compare_with(results: Results, reference: Reference) -> None:
    attach_baseline(results, reference.baseline, reference.info)
    results.rules.first_baseline = reference.first_baseline
    if reference.main:
        attach_main(results, reference.main)
    if reference.baseline and reference.baseline.suite != results.suite:
        results.warnings.append(f"The baseline is of the suite `{reference.baseline.suite}`, not `{results.suite}`.")


def extend_trend(results: Results, reference: Reference) -> None:
    if reference.history is None:
        return
    means = {name: summary.mean for name, summary in results.metrics.items() if summary.mean is not None}
    basis = {name: _basis(results, name) for name in means}
    point = TrendPoint(results.provenance.created, results.provenance.commit, results.verdict, means, basis)
    results.trend = [*reference.history, point][-_TREND_POINTS:]


def _basis(results: Results, name: str) -> str:
    entries = [(case.id, case.metrics[name]) for case in results.cases if name in case.metrics]
    if results.section == "sample":  # other traces each time is the point, and no break
        return digest(sorted({metric.fingerprint for _, metric in entries if metric.score is not None}))
    return digest(results.section, sorted((case_id, metric.fingerprint) for case_id, metric in entries))
