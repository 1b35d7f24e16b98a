"""What a change did to the suite, and which of that weakens the gate. The base suite is read as data only."""

from pathlib import Path

from agenteval_action.model.results import SuiteReview
from agenteval_action.model.suite import Suite
from agenteval_action.suite.loader import load_suite
from agenteval_action.suite.review.case_changes import case_changes
from agenteval_action.suite.review.setting_changes import setting_changes


def compare_suites(base_path: Path, head: Suite, warnings: list[str] | None = None) -> SuiteReview:
    """A change's text holds its values, so that an approval does not cover a later, larger one."""
    base = load_suite(base_path, need_cases=bool(head.cases))
    changes = [*setting_changes(base, head), *case_changes(base, head)]
    shared = {case.location.file for case in base.cases} & {case.location.file for case in head.cases}
    if shared and warnings is not None:
        warnings.append(
            f"The base suite reads the same `{min(shared)}`, so changes to its cases cannot be seen. "
            "Check the base branch out in a folder of its own, as with `git worktree add`."
        )
    return SuiteReview(changes, blocking=base.settings.gate.weakening == "block")
