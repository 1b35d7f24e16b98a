"""`agenteval init`."""

import argparse
import shlex
from collections.abc import Mapping
from pathlib import Path

from agenteval_action.authoring import project
from agenteval_action.authoring.drafting import draft_cases
from agenteval_action.cli.cases import add_trace_arguments, next_steps, say, summary, traces_from
from agenteval_action.errors import UsageError
from agenteval_action.files.disk import shown
from agenteval_action.masking import Masker
from agenteval_action.model.tools import Toolset

_RUN = "Score the suite: agenteval run"
_CONNECT = f"Set `agent` in {project.SUITE}, so that each pull request runs your agent."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_trace_arguments(parser)


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    sources = [*args.traces, *args.runs]
    if not sources and (args.thumbs_down or args.ticket or args.field):
        raise UsageError("the options are about traces, and none were given", "Name them: `agenteval init logs/`.")
    if project.exists(project.SUITE):
        say([f"Kept {project.SUITE}, which is already there."])
        steps = [f"Add cases to it: agenteval cases {shlex.join(sources)}", _RUN] if sources else [_RUN]
    elif sources:
        steps = _from_traces(args, sources, environ)
    else:
        steps = _from_nothing()
    written = project.write_workflows()
    say(f"{'Wrote' if path in written else 'Kept'} {shown(path)}" for path in project.WORKFLOWS)
    if written:
        steps.append("In the workflows, replace OWNER and add the steps that install your agent. Then commit.")
    next_steps(steps)
    return 0


def _from_nothing() -> list[str]:
    drafted = bool(project.existing_cases(project.SUITE))
    written = [] if drafted else project.write_sample()
    project.write_suite(
        Toolset(error_pattern=r"^Error\b"),
        source="copies" if drafted else "sample",
        runs=[project.RUNS.as_posix()],
        fields={},
        other_tools=[],
        imperfect=drafted,
    )
    say(f"Wrote {shown(path)}" for path in [project.SUITE, *written])
    if drafted:
        return [_RUN, _CONNECT]
    own_cases = f"Replace {shown(project.SAMPLE_CASES)} with your own cases, or draft some: agenteval cases TRACES"
    return ["Score the sample: agenteval run", _CONNECT, own_cases]


def _from_traces(args: argparse.Namespace, sources: list[str], environ: Mapping[str, str]) -> list[str]:
    traces, existing = traces_from(args), project.existing_cases(project.SUITE)
    drafting = draft_cases(traces, args.count, [], Toolset(), Masker.from_environment(environ))
    stem, steps = project.free_name(Path()), [_RUN]
    as_they_are = all(draft.finds_its_runs for draft in drafting.drafts)
    written = [project.SUITE]
    if existing:  # from `agenteval cases`, which left copies of their runs
        same_cases = {draft.case["id"] for draft in drafting.drafts} == {case.id for case in existing}
        as_they_are = (as_they_are and same_cases) or not project.exists(project.RUNS)
        say([f"Kept the cases in {shown(project.CASES)}/"])
    else:
        project.write_cases(cases := project.CASES / f"{stem}.yml", drafting.drafts)
        written.append(cases)
        say(summary(drafting))
        steps.append(f"Read {shown(cases)}, and correct what it expects. Names and addresses are not masked.")
        if not as_they_are:
            project.write_runs(copy := project.RUNS / f"{stem}.jsonl", drafting.drafts, traces.fields)
            written.append(copy)
    project.write_suite(
        drafting.toolset,
        source="traces" if as_they_are else "copies",
        runs=[project.from_folder(Path(name), Path()) for name in sources]
        if as_they_are
        else [project.RUNS.as_posix()],
        fields=traces.fields,
        other_tools=drafting.other_tools,
        imperfect=any("known_failure" in draft.case for draft in drafting.drafts),
    )
    say(f"Wrote {shown(path)}" for path in written)
    steps.append(f"Check `tools.side_effects` in {project.SUITE}, which is guessed from the tools' names.")
    return [*steps, f"{_CONNECT} Until then the gate scores the same recorded runs every time."]
