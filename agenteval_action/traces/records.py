"""From a file or an agent's reply to runs: unwraps `fields` and applies our own keys."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, LimitExceeded, Location, UnreadableTrace
from agenteval_action.files.disk import shown
from agenteval_action.files.json_text import read_records
from agenteval_action.model.run import Run
from agenteval_action.traces.formats import read_trace
from agenteval_action.traces.native import apply_own_keys
from agenteval_action.traces.unknown import UnknownFormat

Fields = Mapping[Any, str]


def read_runs(path: Path, fields: Fields | None = None) -> Iterator[Run]:
    """Stream a file's runs. If it holds only one, and that names no case, the file's stem does."""
    runs = (read_run(record, location, fields) for record, location in _records(path))
    first = next(runs, None)
    if first is None:
        raise UnreadableTrace("the file holds no runs", "Record the runs again.", Location(shown(path)))
    second = next(runs, None)
    if second is None:
        first.case = first.case or Path(path.name.removesuffix(".gz")).stem
    yield first
    if second is not None:
        yield second
        yield from runs


def read_run(record: Any, location: Location, fields: Fields | None = None) -> Run:
    """One run from parsed JSON in any supported format."""
    try:
        own = dict(record) if isinstance(record, dict) else {"messages": record}
        for name, path in (fields or {}).items():
            own[name] = follow(record, path)
        if own.get("messages") == []:
            run = Run(error="the run has no messages")
        elif own.get("messages") is not None:
            run = read_trace(own["messages"])
        elif own.get("error") or own.get("output") is not None or own.get("tool_calls") is not None:
            run = Run()
        else:
            raise UnknownFormat(
                f"the run is in no known format; its keys are {', '.join(list(own)[:12])}",
                "Give `messages`, or `output` and `tool_calls`. Map your own keys to those with `runs.fields`.",
            )
        apply_own_keys(own, run, location).location = location
    except AgentEvalError as error:
        raise error.at(location) from None
    if len(run.tool_calls) > limits.CALLS_PER_RUN:
        raise LimitExceeded(f"the run has more than the limit of {limits.CALLS_PER_RUN:,} calls", "Split it.", location)
    return run


def follow(value: Any, path: str) -> Any:
    """The value at a dotted path such as `0.output.messages`, or None."""
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        value = value[int(step)]
    elif isinstance(value, dict) and step in value:
        value = value[step]
    else:
        return None
    return follow(value, rest) if rest else value


def _records(path: Path) -> Iterator[tuple[Any, Location]]:
    messages = []
    for record, location, _ in read_records(path):
        if isinstance(record, dict) and "role" in record and "messages" not in record:
            messages.append(record)
        else:
            yield record, location
    if messages:
        yield messages, Location(shown(path), 1)
