"""How a difference between expected and actual calls is put into words.

Several metrics can see one fault. They word it here, alike, so that a report shows it once.
"""

import json
from collections.abc import Iterable
from typing import Any

from agenteval_action.files.validation import dotted
from agenteval_action.matching.arguments import MISSING, Mismatch, matcher_name, mismatches
from agenteval_action.matching.calls import Pair
from agenteval_action.model.case import ExpectedCall
from agenteval_action.model.run import ToolCall
from agenteval_action.model.score import Reason, ticked

_KINDS = {type(None): "null", bool: "boolean", int: "number", str: "string", list: "list", dict: "object"}
_PHRASES = {
    "$any": "any value",
    "$absent": "no value",
    "$regex": "a match for `{}`",
    "$contains": "something that contains `{}`",
    "$icase": "`{}` in any letter case",
    "$one_of": "one of `{}`",
    "$range": "a number within `{}`",
    "$unordered": "`{}` in any order",
    "$exact": "exactly `{}`",
}

as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def signature(call: ToolCall | ExpectedCall) -> str:
    if isinstance(call.arguments, dict):
        return f"{call.name}({', '.join(f'{key}={as_json(value)}' for key, value in call.arguments.items())})"
    return f"{call.name}({'...' if call.arguments is None else call.arguments})"


def failure_text(call: ToolCall) -> str:
    return call.error or call.result_text or "no error text"


def not_made(expected: ExpectedCall, calls: Iterable[ToolCall]) -> Reason:
    """An expected call for which no call is left."""
    attempts = [call for call in calls if call.name == expected.name]
    tool, wanted = f"`{expected.name}`", f"Expected {ticked(signature(expected))}"
    if not attempts:
        return Reason(f"{tool} was not called", f"{wanted}, but {tool} was never called.")
    if expected.fails:
        return Reason(f"{tool} did not fail as expected", f"{wanted} to fail, but no such call failed.")
    if all(call.failed for call in attempts):
        return Reason(f"{tool} failed", f"{wanted} to succeed, but it failed: {ticked(failure_text(attempts[-1]))}")
    return Reason(f"{tool} was called too few times", f"{wanted}, but only other calls of {tool} were made.")


def not_expected(call: ToolCall) -> Reason:
    return Reason(f"`{call.name}` was called unexpectedly", f"{ticked(signature(call))} was not expected.")


def malformed(call: ToolCall) -> Reason:
    return Reason(
        f"`{call.name}` got malformed arguments",
        f"`{call.name}`: expected a JSON object of arguments, got {ticked(str(call.arguments))}.",
    )


def differences(pair: Pair) -> list[tuple[Mismatch, Reason]]:
    """Each argument of a paired call that is not as expected."""
    assert pair.call is not None
    if isinstance(pair.call.arguments, str):
        return [(Mismatch((), pair.expected.arguments, pair.call.arguments), malformed(pair.call))]
    found = mismatches(pair.expected.arguments, pair.call.arguments)
    return [(mismatch, wrong_argument(pair.call.name, mismatch)) for mismatch in found]


def wrong_argument(tool: str, mismatch: Mismatch) -> Reason:
    path, expected, actual = mismatch
    name = matcher_name(expected) if isinstance(expected, dict) else None
    wanted = _PHRASES[name].format(as_json(expected[name])) if name else ticked(as_json(expected))
    got = "but it is missing" if actual is MISSING else f"got {ticked(as_json(actual))}"
    if actual is not MISSING and _kind(expected) != _kind(actual) and not name:
        wanted, got = f"{wanted} ({_kind(expected)})", f"{got} ({_kind(actual)})"
    if not path:
        return Reason(f"`{tool}` got wrong arguments", f"`{tool}` arguments: expected {wanted}, {got}.")
    cause = f"`{tool}` lacks" if actual is MISSING and len(path) == 1 else f"`{tool}` got a wrong"
    return Reason(f"{cause} `{path[0]}`", f"`{tool}` argument `{dotted(path)}`: expected {wanted}, {got}.")


def mismatch_details(tool: str, mismatch: Mismatch) -> dict[str, Any]:
    details = {"tool": tool, "argument": dotted(mismatch.path), "expected": mismatch.expected}
    return details | ({"missing": True} if mismatch.actual is MISSING else {"actual": mismatch.actual})


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "number" if isinstance(value, float) else type(value).__name__)
