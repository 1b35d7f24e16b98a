"""Works out `runs.fields` for logs that wrap a run in keys of their own."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from agenteval_action.errors import AgentEvalError, Location
from agenteval_action.files.json_text import read_records
from agenteval_action.model.run import Run
from agenteval_action.traces import read_run, read_runs

_CASE_KEYS = ("case_id", "caseId", "task_id", "taskId", "test_id", "test_case", "scenario_id", "example_id", "eval_id")
_OTHER_NAMES = {
    "input": ("question", "query", "prompt", "user_input", "user_message", "request"),
    "output": ("answer", "final_answer", "response", "reply", "completion", "actual_output"),
    "tool_calls": ("toolCalls", "tools_called", "calls"),
}
_RECORDS_TRIED = 20
_DEPTH = 4
_PLACES_TRIED = 200


def guess_fields(file: Path, given: dict[str, str]) -> dict[str, str]:
    """What the user gave, and what else it takes to read the file's first records."""
    records = [(record, at) for record, at, _ in islice(read_records(file), _RECORDS_TRIED) if isinstance(record, dict)]
    if not records:
        return given

    def shared(names: tuple[str, ...]) -> str | None:
        return next((name for name in names if all(record.get(name) is not None for record, _ in records)), None)

    fields: dict[str, str] = {}
    as_it_is = _first_runs(file, given)
    if not any(run.conversation or run.tool_calls for run in as_it_is):
        if "messages" not in given and (path := _messages_path(records)):
            fields["messages"] = path
        else:
            found = {name: shared(others) for name, others in _OTHER_NAMES.items() if not shared((name,))}
            fields = {name: key for name, key in found.items() if key}
    elif not any(run.input for run in as_it_is) and (key := shared(_OTHER_NAMES["input"])):
        fields["input"] = key
    if not any("case" in record for record, _ in records) and (key := shared(_CASE_KEYS)):
        fields = {"case": key} | fields
    # If the guess does not read either, the error should be about the file as it is.
    return fields | given if fields and _first_runs(file, fields | given) else given


def _first_runs(file: Path, fields: dict[str, str]) -> list[Run]:
    try:
        return list(islice(read_runs(file, fields), _RECORDS_TRIED))
    except AgentEvalError:
        return []


def _messages_path(records: list[tuple[dict[str, Any], Location]]) -> str | None:
    """The place that holds the most of a conversation."""

    def size(path: str) -> int:
        total = 0
        for record, location in records:
            try:
                run = read_run(record, location, {"messages": path})
            except AgentEvalError:
                continue
            total += len(run.conversation) + len(run.tool_calls)
        return total

    places = dict.fromkeys(path for record, _ in records for path in islice(_places(record, _DEPTH), _PLACES_TRIED))
    best = max(islice(places, _PLACES_TRIED), key=size, default=None)
    return best if best and size(best) else None


def _places(record: dict[str, Any], depth: int) -> Iterator[str]:
    for key, value in record.items():
        if value and isinstance(value, list | dict):
            yield key
        if isinstance(value, dict) and depth > 1:
            yield from (f"{key}.{path}" for path in _places(value, depth - 1))
