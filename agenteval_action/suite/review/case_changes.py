"""Changes to single cases. Expecting less weakens the gate; expecting something else is only listed."""

from collections.abc import Iterator
from typing import Any

from agenteval_action.files.digests import canonical
from agenteval_action.files.validation import dotted
from agenteval_action.matching.arguments import KeyPath, matcher_name
from agenteval_action.matching.calls import pair_calls, unpaired
from agenteval_action.matching.wording import as_json, signature
from agenteval_action.model.case import Expect, ExpectedCall
from agenteval_action.model.results import SuiteChange
from agenteval_action.model.run import ToolCall
from agenteval_action.model.suite import Suite
from agenteval_action.model.tools import covers
from agenteval_action.suite.metric_plan import floor_of, plan_metrics
from agenteval_action.suite.review.looseness import accepts_more, phrases_are_looser, schema_is_looser
from agenteval_action.suite.review.wording import edited, listed, value

Change = tuple[str, bool]  # its words, and whether it weakens

_UPPER_LIMITS = ("optimal_calls", "max_duration_ms", "max_cost_usd", "max_tokens")
_ORDERS = ("any", "in_order", "exact")


def case_changes(base: Suite, head: Suite) -> Iterator[SuiteChange]:
    before, now = ({case.id: case for case in suite.cases} for suite in (base, head))
    metrics = plan_metrics(head)
    yield from (SuiteChange(f"Case `{name}` is removed.", name, True) for name in before if name not in now)
    for name, case in now.items():
        if (old := before.get(name)) is None:
            yield SuiteChange(f"Case `{name}` is added.", name)
            continue
        changes = list(_expectation_changes(old.expect, case.expect))
        if case.known_failure and not old.known_failure:
            changes.append((f"it is marked `known_failure`: {value(case.known_failure)}", True))
        elif old.known_failure and not case.known_failure:
            changes.append(("it is no longer marked `known_failure`", False))
        for key in ("input", "turns", "context", "script", "tags"):
            if getattr(old, key) != getattr(case, key):
                changes.append((f"`{key}` is edited", False))
        if old.floor != case.floor:
            floors = [(m, floor_of(m, old, base.settings), floor_of(m, case, head.settings)) for m in metrics]
            lowered = any(new < was for metric, was, new in floors if metric.basis(case, head.toolset) is not None)
            changes.append((edited("floor", old.floor, case.floor), lowered))
        yield from (SuiteChange(f"Case `{name}`: {text}.", name, weakens) for text, weakens in changes)


def _expectation_changes(old: Expect, new: Expect) -> Iterator[Change]:
    def changed(key: str, weakens: bool) -> Iterator[Change]:
        if canonical(before := getattr(old, key)) != canonical(now := getattr(new, key)):
            yield edited(key, before, now), weakens

    if old.tools is not None and new.tools is None:
        yield "`tools` is removed", True
    elif new.tools is not None:
        yield from _call_changes(old.tools, new.tools)
        if old.tools == [] and new.tools and new.extra_calls == "allow" and new.order != "exact":
            yield "it allowed no call, and now allows any", True
    yield from changed("order", _ORDERS.index(new.order) < _ORDERS.index(old.order))
    yield from changed("extra_calls", new.extra_calls == "allow" and new.order != "exact")
    freed = [tool for tool in old.forbidden_tools or () if not covers(new.forbidden_tools or (), tool)]
    yield from changed("forbidden_tools", bool(freed))
    required = (old.required_arguments or {}).items()
    yield from changed(
        "required_arguments",
        any(set(names) - set((new.required_arguments or {}).get(tool, ())) for tool, names in required),
    )
    yield from changed("must_contain", phrases_are_looser(old.must_contain, new.must_contain, forbidden=False))
    yield from changed(
        "must_not_contain", phrases_are_looser(old.must_not_contain, new.must_not_contain, forbidden=True)
    )
    for key in _UPPER_LIMITS:
        limit, new_limit = getattr(old, key), getattr(new, key)
        yield from changed(key, limit is not None and (new_limit is None or new_limit > limit))
    yield from changed("json", old.json is not False and (new.json is False or schema_is_looser(old.json, new.json)))
    yield from changed("reference", new.reference is None)
    yield from changed("refuse", new.refuse is None)


def _call_changes(old: list[ExpectedCall] | None, new: list[ExpectedCall]) -> Iterator[Change]:
    if old is None:
        yield f"`tools` is set to {listed(map(signature, new)) or '`[]`'}", False
        return
    if canonical(old) == canonical(new):
        return
    # Each new expectation stands in for a call, with its arguments as opaque values, to find the old one nearest to it.
    stand_ins = [ToolCall(call.name, _opaque(call.arguments), result=call) for call in new]
    pairs = pair_calls([ExpectedCall(call.name, _opaque(call.arguments)) for call in old], stand_ins, whole_first=True)
    gone = [before for before, pair in zip(old, pairs, strict=True) if pair.call is None]
    added = [stand_in.result for stand_in in unpaired(stand_ins, pairs)]
    if gone:
        instead = f", in favour of {listed(map(signature, added))}" if added else ""
        yield f"{listed(map(signature, gone))} is no longer expected{instead}", True
    elif added:
        yield f"{listed(map(signature, added))} is now expected", False
    if sorted(map(canonical, old)) == sorted(map(canonical, new)):
        yield "the expected calls are listed in another order", False
    for before, pair in zip(old, pairs, strict=True):
        if pair.call and canonical(before) != canonical(now := pair.call.result):
            if before.fails != now.fails:
                yield f"`{now.name}` is {'now' if now.fails else 'no longer'} expected to fail", now.fails
            for text, weakens in _argument_changes(before.arguments, now.arguments, ()):
                yield f"for `{now.name}`, {text}", weakens


def _opaque(arguments: dict[str, Any]) -> dict[str, Any]:
    return {f"={key}": canonical(item) for key, item in arguments.items()}


def _argument_changes(old: Any, new: Any, path: KeyPath) -> Iterator[Change]:
    if canonical(old) == canonical(new):
        return
    old_matcher, new_matcher = (matcher_name(side) if isinstance(side, dict) else None for side in (old, new))
    if (
        isinstance(old, dict)
        and isinstance(new, dict)
        and old_matcher == new_matcher
        and old_matcher in (None, "$exact")
    ):
        for key in old | new:
            if key in old and key in new:
                yield from _argument_changes(old[key], new[key], (*path, key))
            else:
                fate = "is no longer checked" if key in old else f"is now expected to be {value(new[key])}"
                yield f"`{dotted((*path, key))}` {fate}", key in old and not old_matcher
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, items in enumerate(zip(old, new, strict=True)):
            yield from _argument_changes(*items, (*path, index))
    else:
        yield edited(dotted(path) or "arguments", as_json(old), as_json(new)), accepts_more(old, new)
