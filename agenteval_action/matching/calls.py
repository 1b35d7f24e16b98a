"""Pairs expected calls with actual ones by the best assignment, so the result is the same however they are listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import add

from agenteval_action.matching.arguments import MISSING, matcher_name, matches
from agenteval_action.matching.assignment import best_assignment
from agenteval_action.model.case import ExpectedCall
from agenteval_action.model.run import ToolCall


@dataclass(slots=True)
class Pair:
    expected: ExpectedCall
    call: ToolCall | None = None
    met: int = 0  # of the checks, of which there is one for each expected argument

    @property
    def complete(self) -> bool:
        return self.call is not None and self.met == len(self.expected.arguments)


def can_pair(expected: ExpectedCall, call: ToolCall) -> bool:
    return call.name == expected.name and (not expected.fails or call.failed)


def checks_met(expected: ExpectedCall, calls: Sequence[ToolCall]) -> list[int]:
    """How many of the expected arguments each call has right."""
    if matcher_name(expected.arguments):
        return [int(matches(expected.arguments, call.arguments)) for call in calls]
    met = [0] * len(calls)
    for key, value in expected.arguments.items():
        # Malformed arguments meet no check, not even `$absent`.
        column = (isinstance(c.arguments, dict) and matches(value, c.arguments.get(key, MISSING)) for c in calls)
        met = list(map(add, met, column))
    return met


def pair_calls(expected: Sequence[ExpectedCall], calls: Sequence[ToolCall], *, whole_first: bool = False) -> list[Pair]:
    """One Pair for each expected call, in their order.

    The best assignment has the most pairs, then the most arguments right, then the most calls wholly right.
    `whole_first` swaps the last two.
    """
    if len(calls) == len(expected) and all(map(_is_as_foreseen, expected, calls)):  # no assignment can do better
        return [Pair(wanted, call, len(wanted.arguments)) for wanted, call in zip(expected, calls, strict=True)]
    calls_by_tool: dict[str, list[ToolCall]] = {}
    for call in calls:
        calls_by_tool.setdefault(call.name, []).append(call)
    pairs = list(map(Pair, expected))
    pairs_by_tool: dict[str, list[Pair]] = {}
    for pair in pairs:
        pairs_by_tool.setdefault(pair.expected.name, []).append(pair)
    for tool, rivals in pairs_by_tool.items():
        candidates = calls_by_tool.get(tool, [])
        if len(rivals) == len(candidates) == 1 and _is_as_foreseen(rivals[0].expected, candidates[0]):
            rivals[0].call, rivals[0].met = candidates[0], len(rivals[0].expected.arguments)
        elif candidates:
            _assign(rivals, candidates, whole_first)
    return pairs


def unpaired(calls: Sequence[ToolCall], pairs: Sequence[Pair]) -> list[ToolCall]:
    paired = {id(pair.call) for pair in pairs}
    return [call for call in calls if id(call) not in paired]


def _is_as_foreseen(expected: ExpectedCall, call: ToolCall) -> bool:
    return call.name == expected.name and call.failed == expected.fails and matches(expected.arguments, call.arguments)


def _assign(pairs: list[Pair], calls: list[ToolCall], whole_first: bool) -> None:
    # Each rank outweighs all that the ranks below it can add up to.
    rank = 2 * sum(len(pair.expected.arguments) + 1 for pair in pairs) + 1
    per_argument, per_whole = (rank, rank**2) if whole_first else (rank**2, rank)
    failed = [call.failed for call in calls]
    bits = list(map(int.__lshift__, repeat(1), range(len(calls))))
    met = [checks_met(pair.expected, calls) for pair in pairs]
    rows = []
    for pair, row_met in zip(pairs, met, strict=True):
        columns: dict[tuple[int, bool], int] = {}
        for outcome, bit in zip(zip(row_met, failed, strict=True), bits, strict=True):
            columns[outcome] = columns.get(outcome, 0) | bit
        row = {}
        for (count, call_failed), mask in columns.items():
            if call_failed or not pair.expected.fails:
                whole = count == len(pair.expected.arguments)
                as_foreseen = call_failed == pair.expected.fails
                row[rank**3 + per_argument * count + per_whole * whole + as_foreseen + pair.expected.fails] = mask
        rows.append(row)
    for index, column in best_assignment(rows).items():
        pairs[index].call, pairs[index].met = calls[column], met[index][column]
