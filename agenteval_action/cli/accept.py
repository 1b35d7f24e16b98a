"""`agenteval accept`."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from agenteval_action.baseline import load_results
from agenteval_action.cli.common import results_file
from agenteval_action.errors import UsageError, did_you_mean
from agenteval_action.files.disk import shown
from agenteval_action.gate.suite_rules import APPROVAL_LABEL
from agenteval_action.model.figures import figure, mean, scored, under
from agenteval_action.model.results import AcceptedDrop, CaseResult, Results
from agenteval_action.model.tools import is_named
from agenteval_action.reports.text import plain
from agenteval_action.suite.accepted import accepted_path, load_accepted, save_accepted

_ACCEPTABLE = ("regressed", "failing", "unconfirmed", "inherited", "accepted")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", nargs="+", metavar="CASE", help="an id or a glob")
    add("--reason", required=True, help="why the lower score is intended; reviewers see it")
    add("--metric", action="append", default=[], help="only this metric; repeatable")
    add("--results", "--out", type=results_file, default="agenteval-results", metavar="PATH", help="the run to accept")
    add("--suite", type=Path, metavar="FILE", help="default: the one that the results name")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    if not args.reason.strip():
        raise UsageError("the reason is empty", "Say why the lower score is intended.")
    if not args.results.is_file():
        raise UsageError(
            f"there are no results at `{shown(args.results)}`", "Use `agenteval run` first, or `--results`."
        )
    results = load_results(args.results)
    suite_path = args.suite or Path(results.suite_file)
    if not suite_path.is_file():
        raise UsageError(f"there is no suite at `{shown(suite_path)}`", "Give its path with `--suite`.")
    if results.baseline.state == "unavailable":
        raise UsageError("that run could not read its baseline", "Run it again, and accept the new results.")
    baseline = results.baseline.reference
    drops = {
        (case.id, name): _entry(case, name, args.reason.strip(), results)
        for glob in args.cases
        for case, name in _to_accept(results, glob, args.metric)
    }
    kept, lapsed = [], []
    for drop in load_accepted(suite_path):
        if drop.section == results.section and drop.baseline != baseline and results.baseline.id:
            lapsed.append(drop)
        elif (drop.section, drop.baseline) != (results.section, baseline) or (drop.case, drop.metric) not in drops:
            kept.append(drop)
    save_accepted(suite_path, [*kept, *drops.values()])
    for drop in lapsed:
        print(plain(f"Removed {drop.case}: {drop.metric}, which was accepted against another baseline"))
    for drop in drops.values():
        print(plain(f"Accepted {drop.case}: {drop.metric} at {figure(drop.score)}"))
    print(plain(f"Commit {shown(accepted_path(suite_path))}. On a PR it needs the `{APPROVAL_LABEL}` label."))
    if not results.baseline.id:
        print("That run had no baseline, so this holds only where there is none. Run with `--baseline` if there is.")
    if results.rules.known_failures == "block" and _stays_under_a_floor(results, drops):
        print("It lapses with the next baseline. To stay under the floor after that, give the case a `known_failure`.")
    return 0


def _entry(case: CaseResult, name: str, reason: str, results: Results) -> AcceptedDrop:
    metric, baseline = case.metrics[name], results.baseline.reference
    trials = scored(metric.trials) if len(metric.trials) > 1 else []
    return AcceptedDrop(case.id, name, metric.score or 0, reason, baseline, metric.fingerprint, results.section, trials)


def _to_accept(results: Results, glob: str, metrics: list[str]) -> list[tuple[CaseResult, str]]:
    cases = [case for case in results.cases if is_named(case.id, [glob])]
    if not cases:
        raise UsageError(f"the results have no case `{glob}`", did_you_mean(glob, (case.id for case in results.cases)))
    declined = results.declined_metrics
    drops = [
        (case, name)
        for case in cases
        for name, metric in case.metrics.items()
        if metric.score is not None and name in (metrics or [name])
        if metric.status in _ACCEPTABLE or (name in declined and under(metric.score, mean(metric.baseline or [0])))
    ]
    if not drops and any(case.breaches for case in cases):
        raise UsageError(f"`{glob}` broke a policy, which cannot be accepted", "Fix the agent, or change the policy.")
    if not drops:
        raise UsageError(f"no score of `{glob}` blocks in those results", "There is nothing to accept.")
    return drops


def _stays_under_a_floor(results: Results, drops: dict[tuple[str, str], AcceptedDrop]) -> bool:
    return any(
        under(drop.score, metric.floor)
        for case in results.cases
        for name, metric in case.metrics.items()
        if (drop := drops.get((case.id, name))) and not case.known_failure
    )
