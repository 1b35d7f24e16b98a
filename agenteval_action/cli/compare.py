"""`agenteval compare`."""

import argparse
from collections.abc import Iterator, Mapping

from pydantic_core import to_json

from agenteval_action.baseline import load_results
from agenteval_action.cli.common import results_file
from agenteval_action.files.disk import shown
from agenteval_action.model.figures import figure, plural
from agenteval_action.model.results import Results
from agenteval_action.pipeline.comparing import Comparison, compare
from agenteval_action.reports.overview import dollars, duration, signed
from agenteval_action.reports.terminal import columns
from agenteval_action.reports.text import plain

_CASES_SHOWN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=results_file, help="the results.json, or its folder, to measure the others by")
    parser.add_argument("candidates", nargs="+", type=results_file, metavar="candidate")
    parser.add_argument("--json", action="store_true", help="print everything, for a script")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    paths = [args.first, *args.candidates]
    names = [shown(path).removesuffix("/results.json") for path in paths]
    first, *candidates = everything = list(map(load_results, paths))
    comparisons = [compare(first, candidate) for candidate in candidates]
    if args.json:
        entries = [
            {"name": name, "models": results.provenance.models, "totals": results.totals, "comparison": comparison}
            for name, results, comparison in zip(names, everything, [None, *comparisons], strict=True)
        ]
        print(to_json(entries, indent=1).decode())
        return 0
    lines = _side_by_side(names, everything)
    for name, comparison in zip(names[1:], comparisons, strict=True):
        lines += ["", f"{name} against {names[0]}", *(f"  {line}" for line in _details(comparison))]
    lines += [
        "",
        *(f"{name}: {c.decision.upper()}, as {c.reason}." for name, c in zip(names[1:], comparisons, strict=True)),
    ]
    print("\n".join(map(plain, lines)))
    return 0


def _side_by_side(names: list[str], everything: list[Results]) -> list[str]:
    metrics = dict.fromkeys(name for results in everything for name, s in results.metrics.items() if s.cases)
    table = [["", "Model", "Runs", *metrics, "Cost a run", "Tokens a run", "Median latency", "p95 latency"]]
    for name, results in zip(names, everything, strict=True):
        totals = results.totals
        runs = max(1, totals.runs)
        table.append([
            name,
            ", ".join(results.provenance.models),
            f"{totals.runs:,}",
            *(figure(results.metrics[metric].mean if metric in results.metrics else None) for metric in metrics),
            "unknown" if totals.cost_usd is None else dollars(totals.cost_usd / runs),
            "" if totals.tokens is None else f"{totals.tokens / runs:,.0f}",
            "unknown" if totals.median_duration_ms is None else duration(totals.median_duration_ms),
            "" if totals.p95_duration_ms is None else duration(totals.p95_duration_ms),
        ])  # fmt: skip
    return columns([row for row in zip(*table, strict=True) if any(row[1:])])


def _details(comparison: Comparison) -> Iterator[str]:
    rows = [("Metric", "Cases", "Change", "95% interval", "Decision")]
    for change in comparison.metrics:
        interval = "{:+.1f} to {:+.1f}".format(*change.interval) if change.interval else "too few cases"
        rows.append(
            (change.metric, f"{change.cases:,}", f"{change.now - change.before:+.1f}", interval, change.decision)
        )
    yield from columns(rows)
    down = [move for move in comparison.moved if move.now < move.before]
    up = [move for move in reversed(comparison.moved) if move.now > move.before]
    for label, moves in (("down", down), ("up", up)):
        if moves:
            yield f"{plural(len({move.case for move in moves}), 'case')} went {label}:"
        for move in moves[:_CASES_SHOWN]:
            scores = f"{figure(move.before)} -> {figure(move.now)} ({signed(move.now - move.before)})"
            yield f"  {move.case}  {move.metric}  {scores}{', confirmed' * move.confirmed}"
        if moves[_CASES_SHOWN:]:
            yield f"  ... and {len(moves) - _CASES_SHOWN:,} more; --json lists them all"
    if comparison.not_compared:
        yield f"{plural(len(comparison.not_compared), 'case')} could not be compared."
