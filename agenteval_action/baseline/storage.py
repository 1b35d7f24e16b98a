"""`results.json` and `baseline.json`, written and read back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import to_json

from agenteval_action import limits
from agenteval_action.errors import InvalidValue, Location, UnreadableFile
from agenteval_action.files.disk import read_bytes, shown
from agenteval_action.files.json_text import parse_json, refuse_too_many_values
from agenteval_action.files.validation import validate
from agenteval_action.model.baseline import BASELINE_FORMAT, Baseline, BaselineCase, BaselineScore, BaselineSection
from agenteval_action.model.figures import scored
from agenteval_action.model.results import RESULTS_FORMAT, CaseResult, Results

T = TypeVar("T")

_NOT_APPLICABLE: dict[str, Any] = {"score": None, "trials": [], "details": {}, "status": "not_applicable"}
_REMEDY = "Use a whole baseline.json or results.json, as `agenteval run` writes them."


def build_baseline(runs: Iterable[Results]) -> Baseline:
    """One section for each of the results. Re-runs are left out, since only unlucky cases have them."""
    baseline = Baseline(BASELINE_FORMAT, "", {})
    for results in runs:
        cases = {case.id: entry for case in results.cases if (entry := _baseline_case(case)).metrics}
        baseline.suite = results.suite
        baseline.sections[results.section] = BaselineSection(results.provenance, results.totals, cases)
    return baseline


def dump_baseline(baseline: Baseline) -> bytes:
    return to_json(baseline) + b"\n"


def dump_results(results: Results) -> Iterator[bytes]:
    """A case a line, so that a large file is never whole in memory."""
    opening, _, _ = to_json(replace(results, cases=[]), indent=1, inf_nan_mode="null").rpartition(b"]")
    yield opening
    not_applicable: dict[str, Any] = dict.fromkeys(results.metrics, _NOT_APPLICABLE)
    for index, case in enumerate(results.cases):
        entry = {name: getattr(case, name) for name in CaseResult.__slots__}
        entry["metrics"] = not_applicable | case.metrics
        yield (b",\n" if index else b"\n") + to_json(entry, inf_nan_mode="null")
    yield b"\n]}\n"


def load_baseline(path: Path) -> Baseline:
    """From either file."""
    data = _read(path)
    if "verdict" in data:
        baseline = build_baseline([_results_from(data, path)])
    else:
        baseline = _build(Baseline, BASELINE_FORMAT, data, path)
    if not any(section.cases for section in baseline.sections.values()):
        raise InvalidValue("the baseline holds no scores", "Record it from a run that finished.", Location(shown(path)))
    return baseline


def load_results(path: Path) -> Results:
    return _results_from(_read(path), path)


def _baseline_case(case: CaseResult) -> BaselineCase:
    metrics = {
        name: BaselineScore(trials, metric.fingerprint)
        for name, metric in case.metrics.items()
        if not case.partial and (trials := scored(metric.trials[: case.first_round]))
    }
    return BaselineCase(metrics, case.tools)


def _read(path: Path) -> dict[str, Any]:
    content = read_bytes(path, limits.RESULTS_BYTES)
    refuse_too_many_values(content, Location(shown(path)))
    try:
        data = parse_json(content)
    except ValueError as error:
        raise UnreadableFile(f"the file is cut off or is not JSON: {error}", _REMEDY, Location(shown(path))) from None
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise InvalidValue("the file is not a baseline or results: it has no `format`", _REMEDY, Location(shown(path)))
    return data


def _results_from(data: dict[str, Any], path: Path) -> Results:
    if data["format"] <= RESULTS_FORMAT and not {"verdict", "cases"} <= data.keys():
        raise InvalidValue("the file holds no results", "Use the results.json of a run.", Location(shown(path)))
    for case in data["cases"] if isinstance(data.get("cases"), list) else ():
        if isinstance(case, dict) and isinstance(metrics := case.get("metrics"), dict):
            case["metrics"] = {name: metric for name, metric in metrics.items() if metric != _NOT_APPLICABLE}
    return _build(Results, RESULTS_FORMAT, data, path)


def _build(cls: type[T], newest_format: int, data: dict[str, Any], path: Path) -> T:
    location = Location(shown(path))
    if not 1 <= data["format"] <= newest_format:
        cause = f"the file has format {data['format']}, and the newest that this version reads is {newest_format}"
        raise InvalidValue(cause, "Upgrade agenteval-action to the newer version that wrote it.", location)
    try:
        return validate(cls, data, lambda _: location, ignore_unknown=True)
    except InvalidValue as error:
        raise InvalidValue(f"the file is damaged: {error.cause}", _REMEDY, location) from None
