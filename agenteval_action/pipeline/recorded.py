"""Streams recorded runs and finds the case of each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from agenteval_action.errors import InvalidValue, Location, UnreadableFile
from agenteval_action.files.disk import find_files, shown
from agenteval_action.files.json_text import JSON_KINDS
from agenteval_action.model.case import Case
from agenteval_action.model.figures import plural
from agenteval_action.model.run import Run
from agenteval_action.model.suite import Suite
from agenteval_action.traces import read_runs

_NAMED_STRAYS = 3


def run_files(suite: Suite, overrides: Sequence[str] = ()) -> list[Path]:
    """The files of `--runs`, or else of the suite's `runs`."""
    names, root = (overrides, Path()) if overrides else (suite.settings.runs.path, suite.root)
    try:
        found = [file for name in names for file in find_files(name, root, JSON_KINDS)]
    except UnreadableFile as error:
        raise error if overrides else error.at(suite.locate(["runs"])) from None
    return list({file.resolve(): file for file in found}.values())


def stream_runs(suite: Suite, files: Sequence[Path]) -> Iterator[Run]:
    for file in files:
        yield from read_runs(file, suite.settings.runs.fields)


def match_runs(suite: Suite, files: Sequence[Path], warnings: list[str]) -> Iterator[tuple[Case, Run]]:
    """By id or, where a run gives none, by its input. Runs of no case end up in `warnings`."""
    by_id = {case.id: case for case in suite.cases}
    by_input: dict[str, Case | None] | None = None
    strays: Counter[str | None] = Counter()
    matched = False
    for run in stream_runs(suite, files):
        case = by_id.get(run.case or "")
        if case is None and run.input and _names_no_case(run):
            by_input = _index_inputs(suite.cases) if by_input is None else by_input
            case = by_input.get(_normal(run.input))
        if case:
            matched = True
            yield case, run
        else:
            strays[run.case] += 1
    if not matched and set(strays) == {None}:
        raise InvalidValue(
            "no run names its case, and none has the input of exactly one case",
            "Give each run a `case`, or name the key that holds it: `runs: {path: ..., fields: {case: KEY}}`.",
            Location(shown(files[0])),
        )
    if strays:
        names = [f"`{name}`" if name else "unnamed" for name in list(strays)[:_NAMED_STRAYS]]
        more = " and others" if len(strays) > _NAMED_STRAYS else ""
        warnings.append(f"Left out {plural(strays.total(), 'run')} of no case in the suite: {', '.join(names)}{more}.")


def _names_no_case(run: Run) -> bool:
    """A file's stem stands in for a missing id, and is only a guess."""
    return run.case is None or bool(run.location and Path(run.location.file).name.startswith(f"{run.case}."))


def _index_inputs(cases: list[Case]) -> dict[str, Case | None]:
    """None marks an input that several cases share."""
    index: dict[str, Case | None] = {}
    for case in cases:
        if isinstance(opening := case.turns[0] if case.turns else case.input, str):
            index[_normal(opening)] = None if _normal(opening) in index else case
    return index


def _normal(text: str) -> str:
    return " ".join(text.casefold().split())
