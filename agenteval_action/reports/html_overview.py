"""What the HTML report says about the run as a whole."""

from typing import Any

from agenteval_action.gate.suite_rules import APPROVAL_LABEL
from agenteval_action.model.figures import figure, plural
from agenteval_action.model.results import Results, SuiteChange, TrendPoint
from agenteval_action.reports import overview
from agenteval_action.reports.links import Links


def run_view(results: Results, links: Links) -> dict[str, Any]:
    baseline, failed = results.baseline, overview.failed_checks(results)
    return {
        "suite": results.suite,
        "commit": (links.commit or results.provenance.commit or "")[:7],
        "provenance": results.provenance,
        "shard": results.shard and f"{results.shard.index}/{results.shard.count}",
        "runUrl": links.run_url,
        "baseline": {"state": baseline.state, "label": baseline.label, "url": links.if_ours(baseline.url)},
        "counts": overview.case_counts(results) + [plural(failed, "failed check")] * bool(failed),
        "spending": overview.spending(results),
        "statusWords": _status_words(results),
        "statusCounts": results.counts,
        "violations": [violation.message for violation in results.violations if violation.kind == "suite"],
        "labelNeeded": overview.needs_label(results) and APPROVAL_LABEL,
        "undecided": [item.message for item in results.undecided if item.case is None],
        "changes": list(map(_change, overview.suite_changes(results))),
        "notes": overview.notes(results),
        "removed": results.removed,
        "columns": list(results.metrics),
        "metrics": [line._asdict() for line in overview.metric_lines(results)],
        "trend": list(map(_point, results.trend)),
    }


def _status_words(results: Results) -> dict[str, str]:
    known = "under a floor" if results.section == "sample" else "known failure"
    return overview.status_words(results) | {"known_failure": known}


def _change(change: SuiteChange) -> tuple[str, str]:
    """A label and the change."""
    return ("Weakens the gate" + " (approved)" * change.approved if change.weakens else ""), change.text


def _point(point: TrendPoint) -> dict[str, Any]:
    return {
        "created": point.created,
        "commit": (point.commit or "")[:7],
        "verdict": point.verdict,
        "outcome": overview.VERDICT_WORDS[point.verdict],
        "means": {name: (mean, figure(mean), point.basis.get(name)) for name, mean in point.means.items()},
    }
