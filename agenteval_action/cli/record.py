"""`agenteval record`: runs each case once against the real model, and stores the traffic for `mode: replay`."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from agenteval_action.errors import InvalidValue
from agenteval_action.files.disk import shown
from agenteval_action.masking import Masker
from agenteval_action.model.figures import plural
from agenteval_action.model.results import EXIT_CODES
from agenteval_action.pipeline.interrupts import interruptible
from agenteval_action.pipeline.live import start_agent
from agenteval_action.pipeline.selection import select_cases
from agenteval_action.reports.text import plain
from agenteval_action.stand_in.recordings import recording_path
from agenteval_action.suite import load_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", nargs="?", type=Path, default=Path("agenteval.yml"), help="default: %(default)s")
    add("--case", action="append", default=[], metavar="GLOB", help="record only these cases; repeatable")
    add("--tag", action="append", default=[], help="record only cases with this tag; repeatable")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    suite = load_suite(args.suite, environ=environ)
    if suite.settings.model is None:
        remedy = "Add `model: {mode: replay}` to the suite."
        raise InvalidValue("the suite has no stand-in model to record for", remedy, suite.locate([]))
    folder = suite.root / suite.settings.model.recordings
    cases, masker = select_cases(suite, args.case, args.tag), Masker.for_suite(suite, environ)
    recorded = 0
    with interruptible(), start_agent(suite, cases, "live", environ, masker, record=True) as runner:
        for made in runner.run([(case, 0) for case in cases], "Recording"):
            if made.error:
                line = f"Not recorded: {made.case}: {made.error}"
            else:
                recorded += 1
                tools = ", ".join(call.name for call in made.tool_calls) or "no tool calls"
                line = "; ".join((f"Wrote {shown(recording_path(folder, made.case or ''))}: {tools}", *made.warnings))
            print(plain(masker.excerpt(line, 3000)))
    advice = " Check them with `agenteval run`, read them, and commit them." if recorded else ""
    print(f"Recorded {recorded} of {plural(len(cases), 'case')}.{advice}")
    return EXIT_CODES["pass" if recorded == len(cases) else "inconclusive"]
