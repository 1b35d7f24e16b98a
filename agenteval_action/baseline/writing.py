"""`results.json` and `baseline.json`, written."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic_core import SchemaSerializer, to_json

from agenteval_action.files.core_schemas import schema_for
from agenteval_action.model.baseline import BASELINE_FORMAT, Baseline, BaselineCase, BaselineScore, BaselineSection
from agenteval_action.model.figures import scored
from agenteval_action.model.results import CaseResult, Results

NOT_APPLICABLE: dict[str, Any] = {"score": None, "trials": [], "details": {}, "status": "not_applicable"}


def build_baseline(runs: Iterable[Results]) -> Baseline:
    """One section for each of the results. Re-runs are left out, since only unlucky cases have them."""
    baseline = Baseline(BASELINE_FORMAT, "", {})
    for results in runs:
        cases = {case.id: entry for case in results.cases if (entry := _baseline_case(case)).metrics}
        baseline.suite = results.suite
        baseline.sections[results.section] = BaselineSection(results.provenance, results.totals, cases)
    return baseline


def dump_baseline(baseline: Baseline) -> bytes:
    return SchemaSerializer(schema_for(Baseline)).to_json(baseline) + b"\n"


def dump_results(results: Results) -> Iterator[bytes]:
    """A case a line, so that a large file is never whole in memory."""
    opening, _, _ = to_json(replace(results, cases=[]), indent=1, inf_nan_mode="null").rpartition(b"]")
    yield opening
    dump_case = SchemaSerializer(schema_for(CaseResult)).to_json

    @cache
    def ending(*present: str) -> bytes:
        """Lists the metrics that the case lacks as not applicable, and closes its `metrics` and the case."""
        others = to_json({name: NOT_APPLICABLE for name in results.metrics if name not in present})[1:]
        return b"," * (bool(present) and others != b"}") + others + b"}"

    for index, case in enumerate(results.cases):
        yield b"".join((b",\n" if index else b"\n", dump_case(case)[:-2], ending(*case.metrics)))
    yield b"\n]}\n"


def _baseline_case(case: CaseResult) -> BaselineCase:
    metrics = {
        name: BaselineScore(trials, metric.fingerprint)
        for name, metric in case.metrics.items()
        if not case.partial and (trials := scored(metric.trials[: case.first_round]))
    }
    return BaselineCase(metrics, case.tools)
