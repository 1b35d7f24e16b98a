"""Marks the cases that block at their lines in the suite."""

from agenteval_action.action.runner import ANNOTATIONS, Level, annotate
from agenteval_action.errors import Location
from agenteval_action.model.results import CaseResult, Results, Undecided, Violation


def annotate_results(results: Results) -> None:
    cases = {case.id: case for case in results.cases}
    _annotate("error", results.violations, cases, results.suite_file)
    _annotate("warning", results.undecided, cases, results.suite_file)


def _annotate(
    level: Level, findings: list[Violation] | list[Undecided], cases: dict[str, CaseResult], suite_file: str
) -> None:
    """One annotation a case, since there is room for few."""
    by_case: dict[str | None, list[str]] = {}
    for finding in findings:
        by_case.setdefault(finding.case, []).append(finding.message)
    listed = list(by_case.items())
    shown = listed if len(listed) <= ANNOTATIONS else listed[: ANNOTATIONS - 1]
    for case_id, lines in shown:
        location = Location(cases[case_id].file, cases[case_id].line) if case_id in cases else Location(suite_file)
        title = f"AgentEval: {case_id}" if case_id else "AgentEval"
        annotate(level, "\n".join(dict.fromkeys(lines))[:4000], location, title)
    if len(shown) < len(listed):
        annotate(level, f"And {len(listed) - len(shown):,} more cases. The job summary lists them.")
