"""Gathers the spans of each trace from all over a file, holding only the traces that are not yet whole."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agenteval_action.errors import AgentEvalError, Location, UnreadableTrace
from agenteval_action.files.disk import kind_of, read_lines, shown
from agenteval_action.files.json_text import LINE_KINDS
from agenteval_action.model.run import Run
from agenteval_action.traces.fields import Fields
from agenteval_action.traces.spans import NO_AGENT_SPANS
from agenteval_action.traces.spans.containers import LogEvent, Span, spans_in
from agenteval_action.traces.spans.timeline import read_trace
from agenteval_action.traces.unknown import DAMAGE, damaged

_TRACE_ID = rb'trace(?:Id|ID|_id)"\s*:\s*"?([^",}\s]*)'


class Traces:
    def __init__(self, path: Path, fields: Fields) -> None:
        self._path, self._fields = path, fields
        self._open: dict[str, tuple[Location, list[Span | LogEvent]]] = {}
        self._found = False
        # No span says that its trace is complete, since a child may outlive the root. A first pass finds out.
        self._last_lines = _last_lines(path) if kind_of(path) in LINE_KINDS else {}

    def add(self, record: Any, location: Location) -> Iterator[Run]:
        """Take a record's spans, and give the runs that they complete."""
        try:
            spans = spans_in(record)
        except DAMAGE as error:
            raise damaged(error).at(location) from None
        touched = {}
        for span in spans:
            if span.trace_id not in touched:
                touched[span.trace_id] = self._open.setdefault(span.trace_id, (location, []))[1]
            touched[span.trace_id].append(span)
        for trace_id in touched:
            if self._last_lines.get(trace_id, 0) == location.line:
                yield from self._close(trace_id)

    def finish(self, *, may_be_empty: bool) -> Iterator[Run]:
        for trace_id in list(self._open):
            yield from self._close(trace_id)
        if not self._found and not may_be_empty:
            raise UnreadableTrace(*NO_AGENT_SPANS, Location(shown(self._path)))

    def _close(self, trace_id: str) -> Iterator[Run]:
        location, spans = self._open.pop(trace_id)
        try:
            run = read_trace(spans, location, self._fields)
        except AgentEvalError as error:
            raise error.at(location) from None
        except DAMAGE as error:
            raise damaged(error).at(location) from None
        if run is not None:  # an export also has traces of health checks and the like
            self._found = True
            yield run


def _last_lines(path: Path) -> dict[str, int | None]:
    """Searched, not parsed. A trace whose id is missed, or is quoted further on, just stays open to the end."""
    lines: dict[str, int | None] = {}
    for line, location in read_lines(path):
        for trace_id in set(re.findall(_TRACE_ID, line)):
            lines[trace_id.decode(errors="replace")] = location.line
    return lines
