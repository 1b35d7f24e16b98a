"""`code_tool_arguments`: the share of argument checks met: expected values, required arguments and schemas."""

from typing import Any

from agenteval_action.matching import wording
from agenteval_action.matching.arguments import MISSING, Mismatch
from agenteval_action.metrics.base import Metric, Subject, arguments_not_recorded, in_any_order
from agenteval_action.model.case import Case
from agenteval_action.model.run import ToolCall
from agenteval_action.model.score import Reason, Score, share, ticked
from agenteval_action.model.tools import Toolset, is_named


class _Checks:
    def __init__(self) -> None:
        self.met = self.total = 0
        self.tools: dict[str, None] = {}
        self.unrecorded: str | None = None
        self.missing: list[str] = []
        self.errors: list[dict[str, Any]] = []
        self.reasons: list[Reason] = []

    def count(self, call: ToolCall, met: int, total: int) -> None:
        self.met += met
        self.total += total
        self.tools[call.name] = None
        if call.arguments is None:
            self.unrecorded = call.name

    def mismatch(self, tool: str, mismatch: Mismatch, reason: Reason) -> None:
        details = wording.mismatch_details(tool, mismatch)
        if mismatch.actual is MISSING:
            self.missing.append(f"{tool}.{details['argument']}")
        self.errors.append(details)
        self.reasons.append(reason)


def _basis(case: Case, toolset: Toolset) -> Any:
    calls = in_any_order([call for call in case.expect.tools or () if call.arguments])
    # The schemas themselves are left out: they are the agent's own, and change with it.
    return calls, case.expect.required_arguments, bool(toolset.schemas) or None


def _score(subject: Subject) -> Score:
    checks = _Checks()
    _check_expected_values(subject, checks)
    required, schemas = subject.expect.required_arguments or {}, subject.toolset.schemas
    for call in subject.calls:
        if isinstance(call.arguments, str):
            checks.count(call, 0, 1)
            checks.mismatch(call.name, Mismatch((), "a JSON object", call.arguments), wording.malformed(call))
            continue
        if required and (names := _required_of(call.name, required)):
            _check_required(call, names, checks)
        if call.name in schemas:
            _check_schema(call, schemas[call.name], checks)
    if checks.unrecorded:
        return arguments_not_recorded(checks.unrecorded)
    details = {
        "tools_checked": list(checks.tools),
        "missing_arguments": checks.missing,
        "argument_errors": checks.errors,
    }
    return Score(share(checks.met, checks.total), details, checks.reasons)


def _check_expected_values(subject: Subject, checks: _Checks) -> None:
    for pair in subject.pairs:
        expected = pair.expected
        if not expected.arguments:
            continue
        if pair.call:
            checks.count(pair.call, pair.met, len(expected.arguments))
            if pair.met < len(expected.arguments) and isinstance(pair.call.arguments, dict):
                for mismatch, reason in wording.differences(pair):
                    checks.mismatch(expected.name, mismatch, reason)
        elif not subject.partial:
            checks.total += len(expected.arguments)
            checks.missing += [f"{expected.name}.{key}" for key in expected.arguments]
            checks.reasons.append(wording.not_made(expected, subject.calls))


def _required_of(tool: str, required: dict[str, list[str]]) -> list[str]:
    """Several globs may cover one tool."""
    return list(dict.fromkeys(name for glob, names in required.items() if is_named(tool, [glob]) for name in names))


def _check_required(call: ToolCall, names: list[str], checks: _Checks) -> None:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    absent = [name for name in names if arguments.get(name) is None]
    checks.count(call, len(names) - len(absent), len(names))
    for name in absent:
        checks.missing.append(f"{call.name}.{name}")
        text = f"`{call.name}` argument `{name}`: required, but {ticked(wording.signature(call))} gives it no value."
        checks.reasons.append(Reason(f"`{call.name}` lacks `{name}`", text))


def _check_schema(call: ToolCall, schema: dict[str, Any], checks: _Checks) -> None:
    from agenteval_action.matching.json_schemas import schema_errors

    faults = schema_errors(schema, call.arguments)
    checks.count(call, not faults, 1)
    for path, fault in faults:
        checks.errors.append({"tool": call.name, "argument": path, "schema": fault})
        place = f"argument `{path}`" if path else "arguments"
        checks.reasons.append(Reason(f"`{call.name}` broke its schema", f"`{call.name}` {place}: {fault}."))


METRIC = Metric("code_tool_arguments", 100, _basis, _score, sees_partial_runs=True, plain_details=True)
