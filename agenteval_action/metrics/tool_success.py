"""`code_tool_success`: successful calls over all calls, leaving out those that were expected to fail."""

from typing import Any

from agenteval_action.matching import wording
from agenteval_action.matching.calls import unpaired
from agenteval_action.metrics.base import Metric, Subject, in_any_order
from agenteval_action.model.case import Case
from agenteval_action.model.score import Reason, Score, share, ticked
from agenteval_action.model.tools import Toolset


def _basis(case: Case, toolset: Toolset) -> Any:
    to_fail = [call for call in case.expect.tools or () if call.fails]
    return toolset.error_pattern, to_fail and in_any_order(to_fail)


def _score(subject: Subject) -> Score:
    calls = subject.calls
    failed = [call for call in calls if call.failed]
    recovered = 0
    if failed:
        calls = unpaired(calls, [pair for pair in subject.pairs if pair.expected.fails])
        failed = [call for call in calls if call.failed]
        last_success = {call.name: index for index, call in enumerate(calls) if not call.failed}
        recovered = sum(call.failed and index < last_success.get(call.name, -1) for index, call in enumerate(calls))
    details = {
        "total_calls": len(calls),
        "successful_calls": len(calls) - len(failed),
        "failed_calls": len(failed),
        "error_summary": [f"{call.name}: {wording.failure_text(call)}" for call in failed],
        "recovered_calls": recovered,
    }
    reasons = [
        Reason(
            f"`{call.name}` failed", f"{ticked(wording.signature(call))} failed: {ticked(wording.failure_text(call))}"
        )
        for call in failed
    ]
    return Score(share(len(calls) - len(failed), len(calls)), details, reasons)


METRIC = Metric("code_tool_success", 100, _basis, _score, sees_partial_runs=True, plain_details=True)
