"""Whole suites and trace files, from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agenteval_action import traces
from agenteval_action.errors import Location
from agenteval_action.files.disk import find_files
from agenteval_action.files.json_text import JSON_KINDS
from agenteval_action.memory import collecting_rarely
from agenteval_action.model.results import Results
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import Mode
from agenteval_action.pipeline import Reference, RunOptions, evaluate, prepare_output, write_reports
from agenteval_action.suite import load_suite
from agenteval_action.traces.framework_objects import to_plain

AnyPath = str | os.PathLike[str]


@collecting_rarely()
def evaluate_suite(
    suite: AnyPath = "agenteval.yml",
    *,
    runs: AnyPath | Iterable[AnyPath] = (),
    baseline: AnyPath | None = None,
    out: AnyPath = "agenteval-results",
    llm: bool = False,
    mode: Mode | None = None,
    trials: int | None = None,
    cases: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
) -> Results:
    """What `agenteval run` does. Where that would exit with 2, this raises an AgentEvalError."""
    options = RunOptions(
        Path(out), _listed(runs), llm=llm, mode=mode, trials=trials, cases=_listed(cases), tags=_listed(tags)
    )
    against = prepare_output(options.out, Path(baseline) if baseline else None)
    reference = Reference.from_file(against) if against else Reference()
    results = evaluate(load_suite(Path(suite)), options, reference, os.environ)
    write_reports(results, options.out)
    if results.interrupted:
        raise KeyboardInterrupt
    return results


@collecting_rarely()
def read_runs(path: AnyPath, fields: Mapping[str, str] | None = None) -> list[Run]:
    """The runs in a file, folder or glob, in any supported format."""
    return [run for file in find_files(os.fspath(path), Path(), JSON_KINDS) for run in traces.read_runs(file, fields)]


def read_run(trace: Any) -> Run:
    """One run from messages or spans in any supported format, or from a framework's result object."""
    return traces.read_run(to_plain(trace), Location("read_run"))


def _listed(values: AnyPath | Iterable[AnyPath]) -> list[str]:
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]
