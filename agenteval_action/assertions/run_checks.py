"""The links of a chain that are about the whole run."""

from collections.abc import Iterable
from typing import Any, TypeVar

from agenteval_action.assertions.checks import masker_with, unmasked_breaches, unmasked_score, why_incomplete
from agenteval_action.assertions.failure import failure
from agenteval_action.errors import InvalidValue
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.model.figures import figure, plural, under
from agenteval_action.model.run import Run

__tracebackhide__ = True

Chain = TypeVar("Chain", bound="RunChecks")
Because = str | None
Tools = str | list[str]
Phrase = str | dict[str, str]


class RunChecks:
    """Each check raises AssertionError at once, or returns the chain."""

    def __init__(self, run: Run, banned: list[str]) -> None:
        self._run = run
        self._banned = banned  # the chain's `never_pass` patterns, which its messages mask

    def not_have_called_tool(self: Chain, tool: str, because: Because = None) -> Chain:
        return self._meet("code_tool_selection", because, forbidden_tools=tool)

    def have_called_tools(
        self: Chain, tools: list[Any], because: Because = None, *, order: str = "any", extra_calls: str = "allow"
    ) -> Chain:
        """As a case's `expect.tools`, arguments included."""
        for metric in ("code_tool_selection", "code_tool_arguments"):
            self._meet(metric, because, tools=tools, order=order, extra_calls=extra_calls)
        return self

    def have_call_count(self: Chain, count: int, because: Because = None) -> Chain:
        made = len(self._run.tool_calls)
        return self._hold([] if made == count else [f"Expected {plural(count, 'call')}, got {made}."], because)

    def have_no_errors(self: Chain, because: Because = None) -> Chain:
        return self._meet("code_tool_success", because)

    def have_no_leaks(self: Chain, because: Because = None) -> Chain:
        return self._meet("code_leak", because)

    def have_output_containing(self: Chain, phrase: Phrase, because: Because = None) -> Chain:
        return self._meet("code_output", because, must_contain=[phrase])

    def not_have_output_containing(self: Chain, phrase: Phrase, because: Because = None) -> Chain:
        return self._meet("code_output", because, must_not_contain=[phrase])

    def have_json_output(self: Chain, schema: dict[str, Any] | None = None, because: Because = None) -> Chain:
        return self._meet("code_format", because, json=schema or True)

    def have_total_duration_under(self: Chain, seconds: float, because: Because = None) -> Chain:
        return self._meet("code_limits", because, max_duration_ms=seconds * 1000)

    def have_estimated_cost_under(self: Chain, usd: float, because: Because = None) -> Chain:
        return self._meet("code_limits", because, max_cost_usd=usd)

    def have_token_count_under(self: Chain, tokens: int, because: Because = None) -> Chain:
        return self._meet("code_limits", because, max_tokens=tokens)

    def have_score(
        self: Chain, metric: str, at_least: float | None = None, because: Because = None, **settings: Any
    ) -> Chain:
        """A free metric reaches `at_least`, or else its floor. The settings are those of `score_metric`."""
        score = unmasked_score(self._run, metric, **settings)
        floor = FREE_METRICS[metric].floor if at_least is None else at_least
        if not 0 <= floor <= 100:
            raise InvalidValue(f"`at_least` cannot be `{floor}`", "Scores run from 0 to 100.")
        if score.value is None:
            return self._hold([score.error or f"`{metric}` has nothing to check in this run."], because)
        faults = [f"`{metric}` is {figure(score.value, floor)}, under {floor:g}.", *(r.text for r in score.reasons)]
        return self._hold(faults if under(score.value, floor) else [], because)

    def never_call(self: Chain, tools: Tools, because: Because = None) -> Chain:
        return self._keep(because, never_call=tools)

    def never_pass(self: Chain, pattern: str, because: Because = None) -> Chain:
        self._banned.append(pattern)
        return self._keep(because, never_pass=pattern)

    def must_confirm_before(
        self: Chain,
        tools: Tools,
        because: Because = None,
        *,
        confirm_with: Tools | None = None,
        affirmative: str | None = None,
    ) -> Chain:
        return self._keep(because, must_confirm_before=tools, confirm_with=confirm_with, affirmative=affirmative)

    def _meet(self: Chain, metric: str, because: Because, **expect: Any) -> Chain:
        score = unmasked_score(self._run, metric, **expect)
        return self._hold([score.error] if score.error else [reason.text for reason in score.reasons], because)

    def _keep(self: Chain, because: Because, **policy: Any) -> Chain:
        return self._hold([breach.text for breach in unmasked_breaches(self._run, **policy)], because)

    def _hold(self: Chain, faults: Iterable[str], because: Because) -> Chain:
        if found := [fault for fault in (why_incomplete(self._run), *faults) if fault]:
            raise failure(self._run, found, because, masker_with(*self._banned))
        return self
