"""`results.json` and `baseline.json`, read back."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from agenteval_action import limits
from agenteval_action.baseline.writing import NOT_APPLICABLE, build_baseline
from agenteval_action.errors import InvalidValue, LimitExceeded, Location, UnreadableFile
from agenteval_action.files.disk import read_bytes, read_lines, shown
from agenteval_action.files.json_text import parse_document, parse_json, refuse_too_many_values
from agenteval_action.files.validation import validate
from agenteval_action.model.baseline import BASELINE_FORMAT, Baseline
from agenteval_action.model.results import RESULTS_FORMAT, CaseResult, Results

T = TypeVar("T")

_READ_WHOLE_BYTES = 32 * limits.MB
_CASE_LINE = b'{"id":'  # as `dump_results` writes them
_REMEDY = "Use a whole baseline.json or results.json, as `agenteval run` writes them."


def load_baseline(path: Path) -> Baseline:
    """From either file."""
    data, cases = _read(path)
    if "verdict" in data:
        baseline = build_baseline([_results_from(data, cases, path)])
    else:
        baseline = _build(Baseline, BASELINE_FORMAT, data, path)
    if not any(section.cases for section in baseline.sections.values()):
        raise InvalidValue("the baseline holds no scores", "Record it from a run that finished.", Location(shown(path)))
    return baseline


def load_results(path: Path) -> Results:
    return _results_from(*_read(path), path)


def _read(path: Path) -> tuple[dict[str, Any], Iterable[tuple[Any, Location]]]:
    """The document, and the cases that were left out of it to be read one at a time."""
    location = Location(shown(path))
    if not _is_large_results(path):
        return _parse(read_bytes(path, limits.RESULTS_BYTES), location), ()
    rest = bytearray()
    for line, _ in read_lines(path):
        rest += b"" if line.startswith(_CASE_LINE) else line
        if len(rest) > limits.RESULTS_BYTES:
            raise _too_large(limits.RESULTS_BYTES, location)
    lines = ((line.rstrip(b",\r\n"), place) for line, place in read_lines(path) if line.startswith(_CASE_LINE))
    return _parse(bytes(rest), location), ((parse_document(line, place), place) for line, place in lines)


def _is_large_results(path: Path) -> bool:
    with suppress(OSError, ValueError):  # reading it will name the fault
        if (size := path.stat().st_size) > limits.RESULTS_BY_LINE_BYTES:
            raise _too_large(limits.RESULTS_BY_LINE_BYTES, Location(shown(path)))
        if size > _READ_WHOLE_BYTES:
            with path.open("rb") as file:
                return file.readline(3).rstrip() == b"{"
    return False


def _too_large(limit: int, location: Location) -> LimitExceeded:
    return LimitExceeded(f"the file is over the limit of {limit // limits.MB} MB", _REMEDY, location)


def _parse(content: bytes, location: Location) -> dict[str, Any]:
    refuse_too_many_values(content, location)
    try:
        data = parse_json(content, "all")
    except ValueError as error:
        raise UnreadableFile(f"the file is cut off or is not JSON: {error}", _REMEDY, location) from None
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise InvalidValue("the file is not a baseline or results: it has no `format`", _REMEDY, location)
    return data


def _results_from(data: dict[str, Any], more_cases: Iterable[tuple[Any, Location]], path: Path) -> Results:
    if data["format"] <= RESULTS_FORMAT and not {"verdict", "cases"} <= data.keys():
        raise InvalidValue("the file holds no results", "Use the results.json of a run.", Location(shown(path)))
    if isinstance(data.get("cases"), list):
        data["cases"] = list(map(_applicable_only, data["cases"]))
    results = _build(Results, RESULTS_FORMAT, data, path)
    results.cases += (_checked(CaseResult, _applicable_only(case), place) for case, place in more_cases)
    return results


def _applicable_only(case: Any) -> Any:
    if isinstance(case, dict) and isinstance(metrics := case.get("metrics"), dict):
        case["metrics"] = {name: metric for name, metric in metrics.items() if metric != NOT_APPLICABLE}
    return case


def _build(cls: type[T], newest_format: int, data: dict[str, Any], path: Path) -> T:
    location = Location(shown(path))
    if not 1 <= data["format"] <= newest_format:
        cause = f"the file has format {data['format']}, and the newest that this version reads is {newest_format}"
        raise InvalidValue(cause, "Upgrade agenteval-action to the newer version that wrote it.", location)
    return _checked(cls, data, location)


def _checked(cls: type[T], data: Any, location: Location) -> T:
    try:
        return validate(cls, data, lambda _: location, ignore_unknown=True)
    except InvalidValue as error:
        raise InvalidValue(f"the file is damaged: {error.cause}", _REMEDY, location) from None
