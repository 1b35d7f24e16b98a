"""What `run` and `merge` share: where the baseline comes from, and where the results go."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from agenteval_action.files.disk import shown
from agenteval_action.memory import leave_to_the_system
from agenteval_action.model.results import EXIT_CODES, Results
from agenteval_action.pipeline import write_reports
from agenteval_action.reports.terminal import render_terminal
from agenteval_action.reports.text import plain


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="a baseline.json or results.json to compare with")
    parser.add_argument(
        "--out", type=Path, default=Path("agenteval-results"), metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--template", type=Path, metavar="FILE", help="a Jinja template for summary.md")


def results_file(name: str) -> Path:
    return Path(name, "results.json") if Path(name).is_dir() else Path(name)


def report(results: Results, args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    leave_to_the_system(results)
    write_reports(results, args.out, args.template)
    sys.stdout.write(render_terminal(results, color=sys.stdout.isatty() and not environ.get("NO_COLOR")))
    print(plain(f"Reports are in {shown(args.out)}/"))
    return EXIT_CODES[results.verdict]
