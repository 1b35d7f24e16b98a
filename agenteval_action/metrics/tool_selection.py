"""`code_tool_selection`: the share of expected calls made, in the order asked for."""

from typing import Any

from agenteval_action.matching import wording
from agenteval_action.matching.calls import unpaired
from agenteval_action.matching.order import made_in_order
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.case import Case
from agenteval_action.model.score import Reason, Score, ticked
from agenteval_action.model.tools import Toolset, is_named


def _basis(case: Case, toolset: Toolset) -> Any:
    expect = case.expect
    if expect.tools is None and not expect.forbidden_tools:
        return None
    calls: Any = expect.tools
    if calls and expect.order == "any":
        calls = sorted([(call.name, call.fails) for call in calls])
    error_pattern = toolset.error_pattern if any(call.fails for call in expect.tools or ()) else None
    return calls, expect.order, expect.extra_calls, sorted(expect.forbidden_tools or ()), error_pattern


def _score(subject: Subject) -> Score:
    expect, calls = subject.expect, subject.calls
    forbidden = expect.forbidden_tools or []
    called = [call.name for call in calls]
    offending = [call for call in calls if is_named(call.name, forbidden)] if forbidden else []
    reasons = [
        Reason(
            f"the forbidden tool `{call.name}` was called",
            f"{ticked(wording.signature(call))} is forbidden in this case.",
        )
        for call in offending
    ]
    pairs = [pair for pair in subject.pairs if pair.call] if subject.partial else subject.pairs
    missing = [pair.expected for pair in pairs if pair.call is None]
    reasons += [wording.not_made(expected, calls) for expected in missing]
    made, total = len(pairs) - len(missing), len(pairs)
    details = {
        "expected_tools": [pair.expected.name for pair in subject.pairs],
        "forbidden_tools": forbidden,
        "called_tools": called,
        "missing_tools": [expected.name for expected in missing],
        "violation_tools": list(dict.fromkeys([call.name for call in offending])),
    }
    if expect.order != "any" and len(in_order := made_in_order(pairs, calls)) < made:
        made = len(in_order)
        misplaced = [pair.expected for index, pair in enumerate(pairs) if pair.call and index not in in_order]
        details["out_of_order"] = [expected.name for expected in misplaced]
        text = (
            f"{ticked(wording.signature(misplaced[0]))} is out of order: "
            f"expected `{', '.join(details['expected_tools'])}`, got `{', '.join(called)}`."
        )
        reasons.append(Reason("calls were made in the wrong order", text))
    if expect.tools == [] or (expect.tools and (expect.extra_calls == "forbid" or expect.order == "exact")):
        extra = unpaired(calls, pairs)
        details["extra_tools"] = [call.name for call in extra]
        reasons += map(wording.not_expected, extra)
        total = max(total, len(calls))
    return Score(0.0 if offending else 100 * made / total if total else 100.0, details, reasons)


METRIC = Metric("code_tool_selection", 100, _basis, _score, sees_partial_runs=True, plain_details=True)
