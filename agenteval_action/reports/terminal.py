"""The report for a terminal or a CI log."""

from collections.abc import Iterator, Sequence

from agenteval_action.model.results import CaseResult, Results
from agenteval_action.reports import findings, overview
from agenteval_action.reports.text import plain

_CASES_SHOWN, _OTHERS_SHOWN, _REASONS_SHOWN = 20, 5, 4
_COLOURS = {"pass": "1;32", "fail": "1;31", "inconclusive": "1;33"}


def render_terminal(results: Results, color: bool = False) -> str:
    verdict = plain(overview.headline(results))
    lines = [*map(plain, _body(results)), f"\x1b[{_COLOURS[results.verdict]}m{verdict}\x1b[0m" if color else verdict]
    return "\n".join(lines) + "\n"


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set left and the others right. Those that only the heading fills are dropped."""
    kept = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in kept]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in zip(*kept, strict=True)
    ]


def _body(results: Results) -> Iterator[str]:
    baseline = results.baseline
    against = {"found": f"against {baseline.label}", "none": "no baseline", "unavailable": "baseline unavailable"}
    shard = f", shard {results.shard.index}/{results.shard.count}" if results.shard else ""
    yield f"Suite {results.suite}{shard}: {', '.join(overview.spending(results))}, {against[baseline.state]}"
    yield ""
    if metrics := overview.metric_lines(results):
        yield from (f"  {line}" for line in columns([("Metric", "Mean", "Change", "Passing", "pass^k"), *metrics]))
        yield ""
    yield from _cases(findings.worst_first(results, findings.BLOCKING), _CASES_SHOWN)
    yield from _cases(findings.worst_first(results, findings.TOLERATED), _OTHERS_SHOWN)
    if results.section == "sample":
        yield from _cases(findings.known_failures(results), _OTHERS_SHOWN, "low")
    for violation in [v for v in results.violations if v.kind in ("suite", "weakening")][:_CASES_SHOWN]:
        yield f"{violation.kind.upper()}  {violation.message}"
    if review := results.review:
        not_blocking = [change for change in review.changes if not (change.weakens and review.blocking)]
        for change in not_blocking[:_CASES_SHOWN]:
            yield f"Suite change{' that weakens the gate' * change.weakens}: {change.text}"
    yield from (f"UNDECIDED  {item.message}" for item in results.undecided if item.case is None)
    yield from (f"Note: {note}" for note in overview.notes(results))
    yield f"Cases: {', '.join(overview.case_counts(results))}"


def _cases(cases: list[CaseResult], room: int, label: str | None = None) -> Iterator[str]:
    for case in cases[:room]:
        yield f"{(label or case.status).upper()}  {case.id}  ({case.file}{f':{case.line}' if case.line else ''})"
        for row in findings.rows_of(case):
            if row.metric:
                trials = f"; {row.trials}" if case.runs > 1 and row.trials else ""
                limit = f" ({row.limit}{trials})" if row.limit else ""
                yield f"    {row.metric}: {f'{row.baseline} -> ' if row.baseline else ''}{row.now}{limit}"
        for reason in findings.reasons_of(case)[:_REASONS_SHOWN]:
            first, *rest = reason.text.splitlines()[:30] or [""]
            yield f"    - {first}"
            yield from (f"      | {line}" for line in rest)
        yield ""
    if len(cases) > room:
        yield f"... and {len(cases) - room:,} more in results.json"
        yield ""
