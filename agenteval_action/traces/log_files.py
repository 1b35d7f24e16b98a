"""From a file to runs. Its values may be whole runs, the messages of one run, or spans of many traces."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agenteval_action import limits
from agenteval_action.errors import LimitExceeded, Location, UnreadableTrace
from agenteval_action.files.disk import shown
from agenteval_action.files.json_text import read_records
from agenteval_action.model.run import Run
from agenteval_action.traces import formats, spans
from agenteval_action.traces.fields import Fields
from agenteval_action.traces.native import OWN_KEYS
from agenteval_action.traces.records import is_own_form, read_run

_MESSAGES_PER_RUN = 10 * limits.CALLS_PER_RUN


def read_runs(path: Path, fields: Fields | None = None) -> Iterator[Run]:
    """Stream a file's runs. If it holds only one, and that names no case, the file's stem does."""
    runs = _runs(path, fields or {})
    first = next(runs, None)
    if first is None:
        raise UnreadableTrace("the file holds no runs", "Record the runs again.", Location(shown(path)))
    second = next(runs, None)
    if second is None:
        first.case = first.case or (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem
    yield first
    if second is not None:
        yield second
        yield from runs


def _runs(path: Path, fields: Fields) -> Iterator[Run]:
    # A path that starts with an index is a path into the file's array, which is then one run.
    array_is_run = fields.get("messages", "").partition(".")[0].removeprefix("-").isdecimal()
    pieces: list[Any] = []
    pieces_start = traces = None
    has_runs = False
    for record, location, in_array in read_records(path):
        if in_array and array_is_run and not isinstance(record, list):
            pieces.append(record)
            pieces_start = pieces_start or location
        elif "messages" in fields or _is_plainly_a_run(record):
            has_runs = True
            yield read_run(record, location, fields)
        elif _is_loose_spans(record):
            if traces is None:
                from agenteval_action.traces.spans.grouping import Traces

                traces = Traces(path, fields)
            yield from traces.add(record, location)
        elif not fields and formats.is_piece(record):
            pieces.append(record)
            pieces_start = pieces_start or location
        else:
            has_runs = True
            yield read_run(record, location, fields)
        if pieces:
            _check_pieces(len(pieces), has_runs or traces is not None, pieces_start)
    if traces is not None:
        yield from traces.finish(may_be_empty=has_runs)
    if pieces_start is not None:
        yield read_run(pieces, pieces_start, fields)


def _is_plainly_a_run(record: Any) -> bool:
    return isinstance(record, dict) and ("messages" in record or "case" in record or is_own_form(record))


def _is_loose_spans(record: Any) -> bool:
    """Spans in a wrapper with keys of ours are one run, however many traces they make."""
    if not spans.holds_spans(record):
        return False
    return isinstance(record, list) or spans.is_span(record) or OWN_KEYS.isdisjoint(record)


def _check_pieces(count: int, beside_runs: bool, start: Location | None) -> None:
    remedy = 'Put each run\'s messages in one value: {"case": ..., "messages": [...]}.'
    if beside_runs:
        raise UnreadableTrace("this value is not a whole run, as others in the file are", remedy, start)
    if count > _MESSAGES_PER_RUN:
        raise LimitExceeded(f"the file is one run of more than {_MESSAGES_PER_RUN:,} messages", remedy, start)
