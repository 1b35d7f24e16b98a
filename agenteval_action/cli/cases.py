"""`agenteval cases`, and the drafting options that `init` shares with it."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import get_args

from agenteval_action.authoring import project
from agenteval_action.authoring.drafting import Drafting, Traces, draft_cases
from agenteval_action.authoring.faults import Signal
from agenteval_action.authoring.wrappers import guess_fields
from agenteval_action.authoring.yaml_writer import inline
from agenteval_action.errors import AgentEvalError, Location, UsageError, did_you_mean
from agenteval_action.files.disk import find_files, kind_of, shown
from agenteval_action.files.json_text import JSON_KINDS
from agenteval_action.masking import Masker
from agenteval_action.model.figures import plural
from agenteval_action.model.suite import RunField, Suite
from agenteval_action.model.tools import Toolset
from agenteval_action.pipeline.recorded import run_files
from agenteval_action.reports.text import plain
from agenteval_action.suite import load_suite

_MOST_CASES = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_trace_arguments(parser)
    add = parser.add_argument
    add("--suite", type=Path, metavar="FILE", help=f"the suite that the cases are for; default: {project.SUITE}")
    add("--out", type=Path, metavar="FILE", help=f"a new YAML file; default: one in {project.CASES.as_posix()}/")


def add_trace_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("traces", nargs="*", metavar="TRACES", help="files, folders or globs")
    add("--runs", action="append", default=[], metavar="PATH", help="the same as TRACES; repeatable")
    add("--count", type=int, default=30, metavar="N", help="the most cases to draft; default: %(default)s")
    for flag, meaning in (("--thumbs-down", "holds the user's rating"), ("--ticket", "links to a support ticket")):
        add(flag, action="append", default=[], metavar="PATH[=VALUES]", help=f"the dotted path that {meaning}")
    add("--field", action="append", default=[], metavar="NAME=PATH", help="an entry of `runs.fields`; repeatable")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    path = args.suite or project.SUITE
    suite = load_suite(path, need_cases=False, environ=environ) if args.suite or path.exists() else None
    stem = project.free_name(path.parent)
    out = args.out or path.parent / project.CASES / f"{stem}.yml"
    if project.exists(out):
        raise UsageError("the file exists, and is never overwritten", "Give --out a new name.", Location(shown(out)))
    if kind_of(out) not in (".yml", ".yaml"):
        raise UsageError("cases are drafted as YAML", "Give --out a name that ends in .yml.", Location(shown(out)))
    traces = traces_from(args, suite)
    masker = Masker.for_suite(suite, environ) if suite else Masker.from_environment(environ)
    stated = suite.toolset if suite else Toolset()
    drafting = draft_cases(traces, args.count, project.existing_cases(path), stated, masker)
    if not drafting.drafts:
        say([f"Read {plural(drafting.runs_read, 'run')}. Each is like a case that you have, so nothing was written."])
        return 0
    project.write_cases(out, drafting.drafts)
    say([*summary(drafting), f"Wrote {shown(out)}"])
    if suite:
        steps = list(_join_suite(suite, out, traces, drafting, path.parent / project.RUNS / f"{stem}.jsonl"))
    else:
        project.write_runs(copy := project.RUNS / f"{stem}.jsonl", drafting.drafts, traces.fields)
        say([f"Wrote {shown(copy)}, masked copies of their runs"])
        steps = [f"Write a suite for them: agenteval init {shlex.join([*args.traces, *args.runs])}"]
    next_steps([f"Read {shown(out)}, and correct what it expects. Names and addresses are not masked.", *steps])
    return 0


def traces_from(args: argparse.Namespace, suite: Suite | None = None) -> Traces:
    if not 1 <= args.count <= _MOST_CASES:
        raise UsageError(f"cannot draft {args.count} cases", f"Give --count a number from 1 to {_MOST_CASES}.")
    found = [file for name in (*args.traces, *args.runs) for file in find_files(name, Path(), JSON_KINDS)]
    files = list({file.resolve(): file for file in found or (run_files(suite) if suite else ())}.values())
    if not files:
        raise UsageError("no traces were given", "Name them, as in `agenteval cases logs/*.jsonl`.")
    given: dict[str, str] = {name: path for name, path in suite.settings.runs.fields.items()} if suite else {}  # noqa: C416
    for option in args.field:
        name, _, path = option.partition("=")
        if name not in get_args(RunField) or not path:
            raise UsageError(f"--field `{option}` is not NAME=PATH", did_you_mean(name, get_args(RunField)))
        given[name] = path
    signals = [Signal("thumbs-down", option) for option in args.thumbs_down]
    signals += [Signal("ticket", option) for option in args.ticket]
    return Traces(files, guess_fields(files[0], given), signals)


def summary(drafting: Drafting) -> Iterator[str]:
    cases = [draft.case for draft in drafting.drafts]
    tags = ", ".join(f"{n} {tag}" for tag, n in Counter(tag for case in cases for tag in case["tags"]).most_common())
    yield f"Drafted {plural(len(cases), 'case')} from {plural(drafting.runs_read, 'run')}. Tags: {tags}."
    if failing := sum("known_failure" in case for case in cases):
        yield f"Marked {failing} `known_failure`, as their recorded runs fail: these block only when they get worse."
    if drafting.runs_without_input:
        yield f"Left out {plural(drafting.runs_without_input, 'run')} with no input and no case id."


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(plain(line))


def next_steps(steps: Iterable[str]) -> None:
    print("\nNext:")
    for number, step in enumerate(steps, 1):
        print(f"  {number}. {plain(step)}")


def _join_suite(suite: Suite, out: Path, traces: Traces, drafting: Drafting, copy: Path) -> Iterator[str]:
    """Gives the new cases runs if the suite has none for them, and names the edits that the suite needs."""
    name, runs = shown(suite.path), suite.settings.runs
    if not _is_among(out, _case_files(suite)):
        yield f"Add {project.from_folder(out, suite.root)} to `cases` in {name}."
    if not suite.has_agent:
        scored_as_they_are = traces.fields == runs.fields and all(_is_among(f, _run_files(suite)) for f in traces.files)
        if not scored_as_they_are or not all(draft.finds_its_runs for draft in drafting.drafts):
            # A case whose runs the suite already finds would get each of them twice.
            lacking = [draft for draft in drafting.drafts if not (scored_as_they_are and draft.finds_its_runs)]
            project.write_runs(copy, lacking, dict(runs.fields.items()))
            say([f"Wrote {shown(copy)}, masked copies of their runs"])
            if not _is_among(copy, _run_files(suite)):
                yield f"Add {project.from_folder(copy, suite.root)} to `runs` in {name}."
    for key in ("side_effects", "error_pattern"):
        if (guess := getattr(drafting.toolset, key)) and not getattr(suite.toolset, key):
            yield f"Under `tools` in {name}, these traces call for {key}: {inline(guess)}"
    if traces.fields != runs.fields:
        yield f"Under `runs` in {name}, scoring the traces themselves calls for fields: {inline(traces.fields)}"
    if project.exists(sample := suite.root / project.SAMPLE_CASES):
        yield f"Delete the sample: {shown(sample)} and {shown(suite.root / project.SAMPLE_RUNS)}"
    yield "Score them: agenteval run" + ("" if suite.path == project.SUITE else f" {shlex.quote(name)}")


def _case_files(suite: Suite) -> list[Path]:
    with suppress(AgentEvalError):
        return [Path(case.location.file) for case in load_suite(suite.path).cases]
    return []


def _run_files(suite: Suite) -> list[Path]:
    with suppress(AgentEvalError):
        return run_files(suite)
    return []


def _is_among(path: Path, files: Iterable[Path]) -> bool:
    return path.resolve() in {file.resolve() for file in files}
