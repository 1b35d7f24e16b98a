"""Whether a value meets an expectation: a subset at every depth of an object, in order and length in a list."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue, did_you_mean
from agenteval_action.matching.assignment import Matching, mask_of

MISSING: Any = object()
KeyPath = tuple[str | int, ...]


class Mismatch(NamedTuple):
    path: KeyPath
    expected: Any
    actual: Any  # MISSING if the call lacks it


def matches(expected: Any, actual: Any, exact: bool = False) -> bool:
    kind = type(expected)
    if kind is dict:
        if len(expected) == 1 and (name := matcher_name(expected)):
            return MATCHERS[name].test(expected[name], actual, exact)
        if not isinstance(actual, dict) or (exact and not actual.keys() <= expected.keys()):
            return False
        for key, value in expected.items():
            found = actual.get(key, MISSING)
            if not (value == found if type(value) is str else matches(value, found, exact)):
                return False
        return True
    if kind is list or kind is tuple:
        if not isinstance(actual, list | tuple) or len(actual) != len(expected):
            return False
        return all(map(matches, expected, actual, [exact] * len(actual)))
    return bool(expected == actual) and (kind is bool) is (type(actual) is bool)


def mismatches(expected: Any, actual: Any, path: KeyPath = ()) -> Iterator[Mismatch]:
    """The innermost places where the two differ."""
    if matches(expected, actual):
        return
    if isinstance(expected, dict) and isinstance(actual, dict) and not matcher_name(expected):
        for key, value in expected.items():
            yield from mismatches(value, actual.get(key, MISSING), (*path, key))
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (value, item) in enumerate(zip(expected, actual, strict=True)):
            yield from mismatches(value, item, (*path, index))
    else:
        yield Mismatch(path, expected, actual)


def matcher_name(expected: dict[str, Any]) -> str | None:
    return name if len(expected) == 1 and (name := next(iter(expected))) in MATCHERS else None


def find_bad_matcher(expected: Any, path: KeyPath = (), exact: bool = False) -> tuple[KeyPath, InvalidValue] | None:
    """The first matcher that is misspelt or misused. Within `$exact`, other keys that start with $ are literal."""
    for key, value in expected.items() if isinstance(expected, dict) else enumerate(expected):
        if type(key) is str and key.startswith("$") and (problem := _problem_with(key, expected, exact)):
            return (*path, key), problem
        if type(value) in (dict, list) and (found := find_bad_matcher(value, (*path, key), exact or key == "$exact")):
            return found
    return None


def _problem_with(name: str, expected: dict[str, Any], exact: bool) -> InvalidValue | None:
    if name not in MATCHERS:
        remedy = f"{did_you_mean(name, MATCHERS)} For a literal key, wrap its object in `$exact`."
        return None if exact else InvalidValue(f"unknown matcher `{name}`", remedy)
    if len(expected) > 1:
        return InvalidValue(f"the matcher `{name}` has other keys beside it", "A matcher stands alone in its mapping.")
    if not MATCHERS[name].accepts(expected[name]):
        return InvalidValue(f"the matcher `{name}` has the wrong kind of value", f"It takes {MATCHERS[name].takes}.")
    if name == "$regex":
        try:
            patterns.compile_pattern(expected[name])
        except InvalidValue as error:
            return error
    return None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _contains(part: Any, actual: Any, exact: bool) -> bool:
    if isinstance(actual, list | tuple):
        return any(matches(part, item, exact) for item in actual)
    return isinstance(actual, str) and (isinstance(part, str) or _is_number(part)) and str(part) in actual


def range_ends(ends: list[Any]) -> tuple[float, float]:
    return -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]


def _is_range(ends: Any) -> bool:
    if not isinstance(ends, list) or len(ends) != 2 or not all(map(_is_number, range_ends(ends))):
        return False
    low, high = range_ends(ends)
    return low <= high


def _in_range(ends: list[Any], actual: Any, _: bool) -> bool:
    low, high = range_ends(ends)
    return _is_number(actual) and bool(low <= actual <= high)


def _unordered(items: list[Any], actual: Any, exact: bool) -> bool:
    if not isinstance(actual, list | tuple) or len(actual) != len(items):
        return False
    matching = Matching([mask_of(matches(item, other, exact) for other in actual) for item in items])
    return all(map(matching.add, range(len(items))))


class Matcher(NamedTuple):
    test: Callable[[Any, Any, bool], bool]  # (operand, actual, within $exact)
    accepts: Callable[[Any], bool]
    takes: str


MATCHERS = {
    "$any": Matcher(lambda _, actual, __: actual is not MISSING, lambda operand: operand is True, "`true`"),
    "$absent": Matcher(lambda _, actual, __: actual is MISSING, lambda operand: operand is True, "`true`"),
    "$regex": Matcher(
        lambda pattern, actual, _: isinstance(actual, str) and patterns.search(pattern, actual) is not None,
        lambda operand: isinstance(operand, str),
        "a pattern, in quotes",
    ),
    "$contains": Matcher(_contains, lambda _: True, "any value"),
    "$icase": Matcher(
        lambda text, actual, _: isinstance(actual, str) and actual.casefold() == text.casefold(),
        lambda operand: isinstance(operand, str),
        "text",
    ),
    "$one_of": Matcher(
        lambda choices, actual, exact: any(matches(choice, actual, exact) for choice in choices),
        lambda operand: isinstance(operand, list) and bool(operand),
        "a list of choices",
    ),
    "$range": Matcher(_in_range, _is_range, "`[low, high]`, with `null` for an open end"),
    "$unordered": Matcher(_unordered, lambda operand: isinstance(operand, list), "a list"),
    "$exact": Matcher(lambda value, actual, _: matches(value, actual, True), lambda _: True, "any value"),
}
