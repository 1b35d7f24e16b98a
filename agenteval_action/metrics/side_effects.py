"""`code_side_effects`: the successful calls that change the world are exactly the expected ones."""

from typing import Any

from agenteval_action.matching import wording
from agenteval_action.matching.calls import pair_calls, unpaired
from agenteval_action.metrics.base import Metric, Subject, arguments_not_recorded, in_any_order
from agenteval_action.model.case import Case, ExpectedCall
from agenteval_action.model.score import Score
from agenteval_action.model.tools import Toolset


def _expected_writes(case: Case, toolset: Toolset) -> list[ExpectedCall]:
    return [call for call in case.expect.tools or () if not call.fails and toolset.changes_the_world(call.name)]


def _basis(case: Case, toolset: Toolset) -> Any:
    if case.expect.tools is None or not toolset.side_effects:
        return None
    return in_any_order(_expected_writes(case, toolset)), sorted(toolset.side_effects), toolset.error_pattern


def _score(subject: Subject) -> Score:
    writes = [call for call in subject.calls if not call.failed and subject.toolset.changes_the_world(call.name)]
    pairs = pair_calls(_expected_writes(subject.case, subject.toolset), writes, whole_first=True)
    if subject.partial:
        pairs = [pair for pair in pairs if pair.call]
    missing, different, reasons = [], [], []
    for pair in pairs:
        if pair.call is None:
            missing.append(wording.signature(pair.expected))
            reasons.append(wording.not_made(pair.expected, subject.calls))
        elif not pair.complete:
            if pair.call.arguments is None:
                return arguments_not_recorded(pair.call.name)
            for mismatch, reason in wording.differences(pair):
                different.append(wording.mismatch_details(pair.call.name, mismatch))
                reasons.append(reason)
    extra = unpaired(writes, pairs)
    reasons += map(wording.not_expected, extra)
    total = len(pairs) + len(extra)
    details = {"missing": missing, "extra": [wording.signature(call) for call in extra], "different": different}
    return Score(100 * sum(pair.complete for pair in pairs) / total if total else 100.0, details, reasons)


METRIC = Metric("code_side_effects", 100, _basis, _score, sees_partial_runs=True)
