"""`agenteval merge`."""

import argparse
from collections.abc import Mapping

from agenteval_action.baseline import load_results
from agenteval_action.cli.common import add_report_arguments, report, results_file
from agenteval_action.pipeline import Reference, merge, prepare_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", type=results_file, help="each shard's results.json, or its folder")
    add_report_arguments(parser)


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    baseline = prepare_output(args.out, args.baseline, keep=args.results)
    reference = Reference.from_file(baseline) if baseline else None
    return report(merge(list(map(load_results, args.results)), reference), args, environ)
