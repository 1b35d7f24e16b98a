"""Holds one expectation against many calls at once. Values repeat, so each distinct pair is compared only once."""

from collections.abc import Sequence
from typing import Any

from agenteval_action.matching.arguments import MISSING, matcher_name, matches
from agenteval_action.matching.assignment import mask_of


class Column:
    """What each call has at one place in its arguments. A set of calls is a bit mask."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = values
        self._children: dict[str, Column] = {}
        self._distinct: list[tuple[Any, int]] | None = None
        self._answers: dict[str, int] = {}
        self._objects = mask_of(isinstance(value, dict) for value in values)

    def matching(self, expected: Any) -> int:
        if type(expected) is dict and not matcher_name(expected):
            calls = self._objects
            for key, value in expected.items():
                calls = calls and calls & self.meeting(key, value)
            return calls
        spelling = repr(expected)  # which, unlike equality, tells `1` from `true`
        if spelling not in self._answers:
            self._answers[spelling] = sum(calls for value, calls in self._groups() if matches(expected, value))
        return self._answers[spelling]

    def meeting(self, key: str, expected: Any) -> int:
        """What is not an object, such as malformed arguments, meets no check, not even `$absent`."""
        if key not in self._children:
            self._children[key] = Column(
                [v.get(key, MISSING) if isinstance(v, dict) else MISSING for v in self._values]
            )
        return self._objects & self._children[key].matching(expected)

    def _groups(self) -> list[tuple[Any, int]]:
        if self._distinct is None:
            groups: dict[str, tuple[Any, int]] = {}
            for index, value in enumerate(self._values):
                spelling = repr(value)
                groups[spelling] = value, groups.get(spelling, (value, 0))[1] | 1 << index
            self._distinct = list(groups.values())
        return self._distinct
