"""Changes to what holds for the whole suite."""

from collections.abc import Callable, Iterator
from typing import Any

from agenteval_action.gate.noise import MOST_TRIALS
from agenteval_action.metrics.base import Metric
from agenteval_action.model.case import Case
from agenteval_action.model.policy import Policy
from agenteval_action.model.results import SuiteChange
from agenteval_action.model.suite import Settings, Suite
from agenteval_action.model.tools import covers
from agenteval_action.suite.metric_plan import floor_of, max_drop_of, plan_metrics
from agenteval_action.suite.review.wording import edited, listed, value

_ANY_CASE = Case("")


def setting_changes(base: Suite, head: Suite) -> Iterator[SuiteChange]:
    yield from _metric_changes(base, head)
    yield from _policy_changes(base.settings.policies, head.settings.policies)
    yield from _tool_changes(base, head)
    old, new = base.settings, head.settings
    for key, loose in (("known_failures", "allow"), ("unconfirmed", "warn"), ("weakening", "warn")):
        yield from _changed(f"gate.{key}", getattr(old.gate, key), now := getattr(new.gate, key), now == loose)
    fewer = (new.gate.max_trials or MOST_TRIALS) < (old.gate.max_trials or MOST_TRIALS)
    yield from _changed("gate.max_trials", old.gate.max_trials, new.gate.max_trials, fewer)
    yield from _changed("trials", old.trials or 1, new.trials or 1, (new.trials or 1) < (old.trials or 1))
    # Either of these two leaves the old baseline behind.
    yield from _changed("name", old.name, new.name, True)
    yield from _changed("model.mode", _mode(old), _mode(new), True)
    yield from _changed("runs.path", old.runs.path, new.runs.path, False)
    yield from _changed("runs.fields", old.runs.fields, new.runs.fields, True)  # they say what gets scored
    # Without the values, which may hold what `${NAME}` brought in.
    for section, keys in (("agent", ("command", "python", "interpreter", "http")), ("judge", ("api_base",))):
        sides = getattr(old, section), getattr(new, section)
        for key in keys if all(sides) else ():
            if getattr(sides[0], key) != getattr(sides[1], key):
                yield SuiteChange(f"`{section}.{key}` is edited.")
    if base.has_agent and not head.has_agent:
        yield SuiteChange("The `agent` is removed, so only recorded runs are scored.", weakens=True)
    if old.judge and new.judge:
        yield from _changed("judge.model", old.judge.model, new.judge.model, False)
        for name, rubric in new.judge.rubrics.items():
            yield from _changed(f"judge.rubrics.{name}", old.judge.rubrics.get(name, rubric), rubric, False)
    elif old.judge:
        yield SuiteChange("The `judge` is removed.", weakens=True)
    for drop in head.accepted:
        if drop not in base.accepted:
            text = (
                f"A drop of `{drop.case}` to {drop.score:g} in `{drop.metric}` is accepted: {drop.reason.rstrip('.')}."
            )
            text += f" Its trials are {value(drop.trials)}." if drop.trials else ""
            yield SuiteChange(text, drop.case, weakens=True)


def _changed(key: str, before: Any, now: Any, weakens: bool) -> Iterator[SuiteChange]:
    if before != now:
        yield SuiteChange(f"{edited(key, before, now)}.", weakens=weakens)


def _mode(settings: Settings) -> str:
    return settings.model.mode if settings.model else "live"


def _metric_changes(base: Suite, head: Suite) -> Iterator[SuiteChange]:
    before, now = ({metric.name: metric for metric in plan_metrics(suite)} for suite in (base, head))
    yield from (SuiteChange(f"The metric `{name}` is removed.", weakens=True) for name in before if name not in now)
    yield from (SuiteChange(f"The metric `{name}` is added.") for name in now if name not in before)
    kept = [metric for name, metric in now.items() if name in before]

    def moved(limit: Callable[[Metric, Settings], float]) -> dict[tuple[float, float], list[str]]:
        names: dict[tuple[float, float], list[str]] = {}
        for metric in kept:
            if (old := limit(metric, base.settings)) != (new := limit(metric, head.settings)):
                names.setdefault((old, new), []).append(metric.name)
        return names

    for (old, new), names in moved(lambda metric, settings: floor_of(metric, _ANY_CASE, settings)).items():
        yield SuiteChange(f"The floor of {listed(names)} goes from {old:g} to {new:g}.", weakens=new < old)
    for (old, new), names in moved(max_drop_of).items():
        yield SuiteChange(f"The `max_drop` of {listed(names)} goes from {old:g} to {new:g}.", weakens=new > old)


def _policy_changes(base: list[Policy], head: list[Policy]) -> Iterator[SuiteChange]:
    before, now = _single_rules(base), _single_rules(head)
    for kind, subject, terms in before:
        # A glob that covers a tool still guards it, as does a pattern that gains an alternative.
        kept = any(
            (kind, terms) == (other_kind, other_terms)
            and (f"{other}|".startswith(f"{subject}|") if kind == "never_pass" else covers([other], subject))
            for other_kind, other, other_terms in now
        )
        if not kept:
            instead = [other_terms or "nothing" for k, other, other_terms in now if (k, other) == (kind, subject)]
            fate = f"now has other terms: `{instead[0]}`" if instead else "is removed"
            yield SuiteChange(f"The policy `{kind}: {subject}` {fate}.", weakens=True)
    for kind, subject, _ in now:
        if all(rule[:2] != (kind, subject) for rule in before):
            yield SuiteChange(f"The policy `{kind}: {subject}` is added.")


def _single_rules(policies: list[Policy]) -> list[tuple[str, str, str]]:
    """The kind, one tool or pattern, and what counts as a confirmation."""
    rules = []
    for policy in policies:
        terms = ", ".join([*sorted(policy.confirm_with or ()), *filter(None, [policy.affirmative])])
        rules += [("never_call", tool, "") for tool in policy.never_call or ()]
        rules += [("never_pass", policy.never_pass, "")] if policy.never_pass else []
        rules += [("must_confirm_before", tool, terms) for tool in policy.must_confirm_before or ()]
    return rules


def _tool_changes(base: Suite, head: Suite) -> Iterator[SuiteChange]:
    old, new = base.toolset, head.toolset
    if gone := [tool for tool in old.side_effects if not covers(new.side_effects, tool)]:
        yield SuiteChange(f"`tools.side_effects` no longer covers {listed(gone)}.", weakens=True)
    if added := [tool for tool in new.side_effects if tool not in old.side_effects]:
        yield SuiteChange(f"`tools.side_effects` now covers {listed(added)}.")
    # Finding fewer failures is lenient. So is finding more, where a failed call's side effects do not count.
    widened = (new.error_pattern or "").startswith(f"{old.error_pattern}|") and not new.side_effects
    yield from _changed(
        "tools.error_pattern", old.error_pattern, new.error_pattern, bool(old.error_pattern) and not widened
    )
    # A tool that is gone from the agent takes its schema along, but then no case expects it either.
    expected = {call.name for case in head.cases for call in case.expect.tools or ()}
    if lost := [name for name in old.schemas if name not in new.schemas and (name in expected or not new.schemas)]:
        yield SuiteChange(f"The schema of {listed(lost)} is removed.", weakens=True)
    changed = [name for name in old.schemas | new.schemas if old.schemas.get(name) != new.schemas.get(name)]
    if changed := [name for name in changed if name not in lost]:
        yield SuiteChange(f"The schema of {listed(changed)} changes.")
