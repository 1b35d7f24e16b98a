"""One metric or one policy on one run. Settings have the suite's names, and are checked as the suite's are."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue, Location, did_you_mean
from agenteval_action.files.validation import validate
from agenteval_action.masking import Masker
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.metrics.base import Subject, apply_error_pattern
from agenteval_action.model.policy import Policy
from agenteval_action.model.run import Run, ToolCall, as_text
from agenteval_action.model.score import Reason, Score
from agenteval_action.model.suite import Settings
from agenteval_action.model.tools import Toolset
from agenteval_action.policies import check_policies
from agenteval_action.suite.case_files import Entry
from agenteval_action.suite.cases import build_cases
from agenteval_action.traces.values import parse_arguments

__tracebackhide__ = True

_PLACE = Location("keyword arguments")


def score_metric(run: Run, metric: str, **settings: Any) -> Score:
    """A free metric's score. The keywords are those of a case's `expect` and of the suite's `tools`."""
    score, masker = unmasked_score(run, metric, **settings), masker_with()
    error = score.error and masker.sentence(score.error)
    return Score(score.value, masker.data(score.details), _masked(score.reasons, masker), error)


def check_policy(run: Run, *, error_pattern: str | None = None, **policy: Any) -> list[Reason]:
    """One reason for each breach. The keywords are those of one entry under `policies`."""
    return _masked(unmasked_breaches(copy_of(run, error_pattern), **policy), masker_with(policy.get("never_pass")))


def assert_no_leak(output: object) -> None:
    """Fail if a tool's result or error holds internals or credentials. The message does not repeat them."""
    text = str(output) if isinstance(output, BaseException) else as_text(output)
    if found := unmasked_score(Run(text), "code_leak").details["leaks"]:
        raise AssertionError(f"The text leaks {' and '.join(leak['kind'] for leak in found)}.")


def unmasked_score(
    run: Run,
    metric: str,
    *,
    side_effects: str | list[str] | None = None,
    error_pattern: str | None = None,
    schemas: dict[str, dict[str, Any]] | None = None,
    **expect: Any,
) -> Score:
    if metric not in FREE_METRICS:
        raise InvalidValue(f"`{metric}` is not a free metric", did_you_mean(metric, FREE_METRICS))
    toolset = Toolset(
        [side_effects] if isinstance(side_effects, str) else list(side_effects or ()), error_pattern, schemas or {}
    )
    [case] = build_cases([Entry({"id": metric, "expect": as_yaml(expect)}, _PLACE)], Settings())
    chosen = FREE_METRICS[metric]
    if chosen.score is None or chosen.basis(case, toolset) is None:
        return Score()
    subject = Subject(case, copy_of(run), toolset)
    return Score(error=problem) if (problem := why_incomplete(run)) else chosen.score(subject)


def unmasked_breaches(run: Run, **policy: Any) -> list[Reason]:
    rule = validate(Policy, as_yaml(policy), lambda _: _PLACE)
    for pattern in filter(None, (rule.never_pass, rule.affirmative)):
        patterns.compile_pattern(pattern)
    return check_policies([rule], run)


def why_incomplete(run: Run) -> str | None:
    """Nothing can be said to hold for a run that did not finish."""
    return f"The run crashed: {run.error}" if run.error else run.failure or run.stale


def copy_of(run: Run, error_pattern: str | None = None) -> Run:
    """The error pattern marks calls as failed, which must not change the caller's run."""
    if not isinstance(run, Run):
        raise TypeError(f"expected a Run, got {type(run).__name__}; `read_run` makes one from a trace")
    copy = replace(run, output=as_text(run.output), tool_calls=list(map(_copy_of_call, run.tool_calls)))
    apply_error_pattern(copy, error_pattern)
    return copy


def _copy_of_call(call: ToolCall) -> ToolCall:
    """A test builds calls from what it has to hand: a provider's JSON text, a caught exception."""
    if not isinstance(call, ToolCall):
        raise TypeError(f"expected a ToolCall in `tool_calls`, got {type(call).__name__}; `read_run` takes plain data")
    error = (str(call.error) or type(call.error).__name__) if call.error else None
    return replace(call, arguments=parse_arguments(call.arguments), error=error)


def masker_with(*never_pass: str | None) -> Masker:
    return Masker.from_environment(os.environ, user_patterns=filter(None, never_pass))


def _masked(reasons: Iterable[Reason], masker: Masker) -> list[Reason]:
    return [Reason(masker.sentence(reason.cause), masker.sentence(reason.text)) for reason in reasons]


def as_yaml(value: Any) -> Any:
    """Tuples become lists, which is all that a suite has."""
    if isinstance(value, dict):
        return {key: as_yaml(item) for key, item in value.items()}
    return list(map(as_yaml, value)) if isinstance(value, list | tuple) else value
