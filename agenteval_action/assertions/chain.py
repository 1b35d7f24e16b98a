"""`should(run)`, and the links of its chain that narrow down one tool's calls."""

from collections.abc import Callable
from typing import Any

from agenteval_action.assertions.checks import as_yaml, copy_of
from agenteval_action.assertions.run_checks import Because, RunChecks
from agenteval_action.errors import InvalidValue
from agenteval_action.matching import wording
from agenteval_action.matching.arguments import find_bad_matcher
from agenteval_action.matching.calls import pair_calls
from agenteval_action.metrics.base import arguments_not_recorded
from agenteval_action.model.case import ExpectedCall
from agenteval_action.model.figures import plural
from agenteval_action.model.run import Run, ToolCall

__tracebackhide__ = True


def should(run: Run, *, error_pattern: str | None = None) -> "RunChain":
    """Start a chain of assertions. `error_pattern` is as the suite's `tools.error_pattern`."""
    return RunChain(copy_of(run, error_pattern), [])


class RunChain(RunChecks):
    def have_called_tool(self, tool: str, because: Because = None, *, times: int | None = None) -> "CallChain":
        if times is not None and times < 1:
            raise InvalidValue(f"`times` cannot be `{times}`", "For no call, use `not_have_called_tool`.")
        calls = [call for call in self._run.tool_calls if call.name == tool]
        if not calls:
            self._hold([wording.not_made(ExpectedCall(tool), ()).text], because)
        miscounts = []
        if times is not None and times != len(calls):
            miscounts.append(f"Expected {plural(times, 'call')} of `{tool}`, got {len(calls)}.")
        self._hold(miscounts, because)
        return CallChain(self, calls, because)


class CallChain(RunChain):
    """Each link keeps the calls that meet it, so the chain holds only if one call meets them all."""

    def __init__(self, chain: RunChain, calls: list[ToolCall], because: Because) -> None:
        super().__init__(chain._run, chain._banned)
        self._calls, self._because = calls, because

    def before_tool(self, tool: str, because: Because = None) -> "CallChain":
        return self._ordered("before", tool, because)

    def after_tool(self, tool: str, because: Because = None) -> "CallChain":
        return self._ordered("after", tool, because)

    def with_argument(self, name: str, value: Any, because: Because = None) -> "CallChain":
        return self.with_arguments({name: value}, because)

    def without_argument(self, name: str, because: Because = None) -> "CallChain":
        return self.with_arguments({name: {"$absent": True}}, because)

    def with_arguments(self, arguments: dict[str, Any], because: Because = None) -> "CallChain":
        arguments = as_yaml(arguments)
        if bad := find_bad_matcher(arguments):
            raise bad[1]

        def faults(call: ToolCall) -> list[str]:
            if call.arguments is None:
                return [arguments_not_recorded(call.name).error or ""]
            [pair] = pair_calls([ExpectedCall(call.name, arguments)], [call])
            return [] if pair.complete else [reason.text for _, reason in wording.differences(pair)]

        return self._narrow(faults, because)

    def with_result_containing(self, text: str, because: Because = None) -> "CallChain":
        return self._where(
            lambda call: text.casefold() in call.result_text.casefold(),
            lambda call: f"to give a result that contains `{text}`, got `{call.result_text or 'nothing'}`",
            because,
        )

    def with_success(self, because: Because = None) -> "CallChain":
        return self._where(
            lambda call: not call.failed,
            lambda call: f"to succeed, but it failed: `{wording.failure_text(call)}`",
            because,
        )

    def with_error(self, containing: str = "", because: Because = None) -> "CallChain":
        return self._where(
            lambda call: call.failed and containing.casefold() in wording.failure_text(call).casefold(),
            lambda call: (
                f"to fail with `{containing}`, got `{wording.failure_text(call)}`"
                if call.failed
                else "to fail, but it succeeded."
            ),
            because,
        )

    def with_duration_under(self, seconds: float, because: Because = None) -> "CallChain":
        return self._where(
            lambda call: call.duration_ms is not None and call.duration_ms <= seconds * 1000,
            lambda call: (
                f"to take at most {seconds * 1000:.10g} ms, "
                + ("but its duration is unknown." if call.duration_ms is None else f"got {call.duration_ms:.10g}.")
            ),
            because,
        )

    def _ordered(self, side: str, tool: str, because: Because) -> "CallChain":
        places = {id(call): place for place, call in enumerate(self._run.tool_calls)}
        others = [call for call in self._run.tool_calls if call.name == tool]

        def in_order(call: ToolCall, other: ToolCall) -> bool:
            same_turn = call.turn is not None and call.turn == other.turn  # then they have no order to get wrong
            return call is not other and (same_turn or (places[id(call)] < places[id(other)]) == (side == "before"))

        why = "it is out of order" if others else f"`{tool}` was never called"
        return self._where(
            lambda call: any(in_order(call, other) for other in others),
            lambda _: f"{side} `{tool}`, but {why}.",
            because,
        )

    def _where(
        self, holds: Callable[[ToolCall], bool], wanted: Callable[[ToolCall], str], because: Because
    ) -> "CallChain":
        return self._narrow(
            lambda call: [] if holds(call) else [f"Expected `{wording.signature(call)}` {wanted(call)}"], because
        )

    def _narrow(self, faults_of: Callable[[ToolCall], list[str]], because: Because) -> "CallChain":
        faults = [faults_of(call) for call in self._calls]
        kept = [call for call, found in zip(self._calls, faults, strict=True) if not found]
        if not kept:
            tool = self._calls[0].name
            made = sum(call.name == tool for call in self._run.tool_calls)
            lead = [f"None of the {made} calls of `{tool}` meets the whole chain."] * (made > 1)
            self._hold([*lead, *(fault for found in faults for fault in found)], because or self._because)
        return CallChain(self, kept, self._because)
