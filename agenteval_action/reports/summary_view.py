"""What the Markdown template is given. All the sorting, counting and cutting happens here."""

from dataclasses import dataclass
from typing import Any

from agenteval_action.model.results import CaseResult, Results
from agenteval_action.reports import findings, overview
from agenteval_action.reports.findings import Row
from agenteval_action.reports.links import Links
from agenteval_action.reports.trend import trend_lines

_ROWS_IN_VIEW = 7
_CAUSES_IN_VIEW = 5
_REASONS_A_CASE = 5


@dataclass(slots=True)
class CaseView:
    id: str
    url: str | None
    status: str
    rows: list[Row]
    repeated: bool  # it has several trials on one side
    cause: str
    reasons: list[str]
    more_reasons: int
    diff: str | None


@dataclass(slots=True)
class Listing:
    total: int
    cases: list[CaseView]

    @property
    def left_out(self) -> int:
        return self.total - len(self.cases)


def summary_view(results: Results, links: Links, blocking_room: int, other_room: int) -> dict[str, Any]:
    """The rooms are how many cases each list may hold."""

    def listing(cases: list[CaseResult], room: int) -> Listing:
        return Listing(len(cases), [_case_view(case, links) for case in cases[:room]])

    declining = findings.behind_a_decline(results)
    blocking_cases = findings.worst_first(results, findings.BLOCKING) + declining
    declining_ids = {case.id for case in declining}
    flaky = [case for case in findings.worst_first(results, ("flaky",)) if case.id not in declining_ids]
    blocking = listing(blocking_cases, blocking_room)
    causes: dict[str, list[CaseView]] = {}
    for view in blocking.cases:
        view.status = "dropped" if view.id in declining_ids else view.status
        causes.setdefault(view.cause, []).append(view)
    # What blocks comes before what is undecided, and among equals the cause that explains the most.
    groups = sorted(
        causes.items(),
        key=lambda group: (group[1][0].status not in ("regressed", "failing", "dropped"), -len(group[1])),
    )
    worst = next(iter(blocking_cases), None)
    one_case = worst if worst and worst.id not in declining_ids else None
    reproducible = results.undecided or any(violation.kind != "weakening" for violation in results.violations)
    changes = overview.suite_changes(results)
    alerts = [v.message for v in results.violations if v.kind == "suite"]
    alerts += [item.message for item in results.undecided if item.case is None]
    return {
        "results": results,
        "headline": overview.headline(results),
        "commit": (links.commit or results.provenance.commit or "")[:7],
        "baseline_url": links.if_ours(results.baseline.url),
        "run_url": links.run_url,
        "counts": overview.case_counts(results),
        "failed_checks": overview.failed_checks(results),
        "alerts": alerts[:20],
        "notes": [*results.warnings, *results.advice][:20],
        "blocking": blocking,
        "top_cases": blocking.cases[:_ROWS_IN_VIEW],
        "other_cases": blocking.cases[_ROWS_IN_VIEW:],
        "top_causes": groups[:_CAUSES_IN_VIEW],
        "other_causes": groups[_CAUSES_IN_VIEW:],
        "flaky": listing(flaky, other_room),
        "tolerated": listing(findings.worst_first(results, ("inherited", "accepted")), max(other_room, 5)),
        "improved": listing(findings.worst_first(results, ("improved",)), other_room),
        "known": listing(findings.known_failures(results), other_room),
        "uncompared": _uncompared(results, other_room),
        "suite_changes": changes[:blocking_room],
        "suite_changes_left_out": len(changes[blocking_room:]),
        "needs_label": overview.needs_label(results),
        "metrics": overview.metric_lines(results)[:50],
        "spending": overview.spending(results),
        "trend": trend_lines(results.trend)[:50],
        "reproduce": findings.reproduce_commands(results, one_case) if reproducible else [],
        "accept": findings.accept_command(results, worst),
    }


def _case_view(case: CaseResult, links: Links) -> CaseView:
    reasons = findings.reasons_of(case)
    return CaseView(
        id=case.id,
        url=links.to_line(case.file, case.line),
        status=case.status,
        rows=findings.rows_of(case),
        repeated=any(len(m.trials) > 1 or len(m.baseline or ()) > 1 for m in case.metrics.values()),
        cause=reasons[0].cause if reasons else "",
        reasons=[reason.text for reason in reasons[:_REASONS_A_CASE]],
        more_reasons=len(reasons[_REASONS_A_CASE:]),
        diff=findings.tool_diff(case) if case.status in (*findings.BLOCKING, "flaky") else None,
    )


def _uncompared(results: Results, room: int) -> list[tuple[str, list[str], int]]:
    """A label, some ids and how many more there are."""
    if results.baseline.state != "found" or results.section == "sample":
        return []
    kinds = {
        "New": [case.id for case in results.cases if case.baseline_tools is None and case.status != "not_run"],
        "Changed, so not compared": [case.id for case in results.cases if case.changed_since_baseline],
        "Removed": [] if results.shard else results.removed,
    }
    return [(label, ids[:room], len(ids[room:])) for label, ids in kinds.items() if ids]
