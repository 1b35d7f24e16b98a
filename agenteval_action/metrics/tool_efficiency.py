"""`code_tool_efficiency`: optimal calls over actual calls, with the wasted ones named."""

from agenteval_action.files.digests import canonical
from agenteval_action.matching.wording import signature
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.figures import plural
from agenteval_action.model.run import ToolCall
from agenteval_action.model.score import Reason, Score, ticked

_BANDS = ((100, "optimal"), (80, "good"), (50, "fair"), (0, "poor"))


def _score(subject: Subject) -> Score:
    optimal, actual = subject.expect.optimal_calls or 0, len(subject.calls)
    if not actual:
        return Score()
    value = min(100.0, 100 * optimal / actual)
    wasted = _wasted_calls(subject.calls)
    details = {
        "optimal_calls": optimal,
        "actual_calls": actual,
        "redundant_calls": [f"{signature(call)} {why}" for call, why in wasted],
        "efficiency_ratio": value / 100,
        "band": next(band for lowest, band in _BANDS if value >= lowest),
    }
    cause = "more calls than needed"
    reasons = [
        Reason(cause, f"Expected {plural(optimal, 'call')}, got {actual}."),
        *(Reason(cause, f"{ticked(signature(call))} {why}.") for call, why in wasted),
    ]
    return Score(value, details, reasons if value < 100 else [])


def _wasted_calls(calls: list[ToolCall]) -> list[tuple[ToolCall, str]]:
    keys = [(call.name, canonical(call.arguments)) for call in calls]
    last_success = {key: index for index, key in enumerate(keys) if not calls[index].failed}
    last_outcome: dict[tuple[str, str], object] = {}
    wasted = []
    for index, (call, key) in enumerate(zip(calls, keys, strict=True)):
        if call.arguments is None:
            continue
        outcome = (call.failed, call.result, call.error)
        if last_outcome.get(key) == outcome:
            wasted.append((call, "repeated an earlier call and learned nothing new"))
        elif call.failed and last_success.get(key, -1) > index:
            wasted.append((call, "was made before it could succeed"))
        last_outcome[key] = outcome
    return wasted


METRIC = Metric("code_tool_efficiency", 80, lambda case, _: case.expect.optimal_calls, _score, sees_partial_runs=True)
