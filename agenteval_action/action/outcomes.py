"""Words a run's results, or the error that stopped it, for a comment."""

from pathlib import Path

from agenteval_action import gate
from agenteval_action.action.event import Event
from agenteval_action.action.job import Outcome
from agenteval_action.files.digests import digest
from agenteval_action.model.results import Results, SuiteChange
from agenteval_action.reports import Links
from agenteval_action.reports.markdown import COMMENT_LIMIT, render_summary

REMEMBERED_APPROVALS = 2_000  # past that, a push needs the label again
_QUIET = {"unchanged", "not_run", "not_applicable"}


def change_id(change: SuiteChange) -> str:
    return digest(change.case, change.text)


def outcome_of(results: Results, template: Path | None, links: Links) -> Outcome:
    changes = results.review.changes if results.review else []
    approved = sorted({change_id(change) for change in changes if change.approved})[:REMEMBERED_APPROVALS]
    body = render_summary(results, template, links, COMMENT_LIMIT - len(",".join(approved)))
    moved = any(count for status, count in results.counts.items() if status not in _QUIET)
    changed = results.verdict != "pass" or moved or bool(changes)
    fluke = results.verdict == "fail" and not gate.failed_again(results)
    return Outcome(results.verdict, body, changed, approved if results.review else None, fluke)


def outcome_of_error(summary: str, event: Event) -> Outcome:
    return Outcome(None, f"{summary}\nAt `{event.commit[:7]}`. See [the run]({event.run_url()}).\n")
