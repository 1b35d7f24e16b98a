"""`agenteval run`."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from agenteval_action.cli.common import add_report_arguments, report
from agenteval_action.memory import leave_to_the_system
from agenteval_action.model.stand_in import Mode
from agenteval_action.pipeline import Reference, RunOptions, evaluate, prepare_output
from agenteval_action.suite import load_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", nargs="?", type=Path, default=Path("agenteval.yml"), help="default: %(default)s")
    add("--runs", action="append", default=[], metavar="PATH", help="recorded runs: a file, folder or glob; repeatable")
    add_report_arguments(parser)
    add("--base-suite", type=Path, metavar="FILE", help="the suite before this change; weakening it is a violation")
    add("--llm", action="store_true", help="run the judge metrics too")
    add("--mode", choices=get_args(Mode), help="in place of the suite's model mode")
    add("--trials", type=int, metavar="N", help="how often the agent runs each case")
    add("--case", action="append", default=[], metavar="GLOB", help="only these cases; repeatable")
    add("--tag", action="append", default=[], help="only cases with this tag; repeatable")
    add("--shard", metavar="I/N", help="only the I-th of N parts; `merge` joins them")
    add("--sample", type=float, metavar="RATE", help="score this share of production traces, with no cases")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    baseline = prepare_output(args.out, args.baseline)
    suite = load_suite(args.suite, need_cases=args.sample is None, environ=environ)
    reference = Reference.from_file(baseline) if baseline else Reference()
    options = RunOptions(
        out=args.out,
        runs=args.runs,
        base_suite=args.base_suite,
        llm=args.llm,
        mode=args.mode,
        trials=args.trials,
        cases=args.case,
        tags=args.tag,
        shard=args.shard,
        sample=args.sample,
        commit=environ.get("GITHUB_SHA"),
    )
    leave_to_the_system(suite, reference)
    return report(evaluate(suite, options, reference, environ), args, environ)
