"""Pairs expected calls with actual ones by the best assignment, so the result is the same however they are listed."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval_action.matching.arguments import matcher_name, matches
from agenteval_action.matching.assignment import best_assignment, mask_of
from agenteval_action.matching.columns import Column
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
    failed, everyone = mask_of(call.failed for call in calls), (1 << len(calls)) - 1
    arguments = Column([call.arguments for call in calls])
    met = [_calls_by_checks_met(pair.expected, arguments, everyone) for pair in pairs]
    rows = []
    for pair, by_count in zip(pairs, met, strict=True):
        fails = pair.expected.fails
        row: dict[int, int] = {}
        for count, mask in by_count.items():
            weight = rank**3 + per_argument * count + per_whole * (count == len(pair.expected.arguments))
            # A call that ended as foreseen is better, and one that is expected to fail pairs with no other.
            row |= {weight + 2: mask & failed} if fails else {weight + 1: mask & ~failed, weight: mask & failed}
        rows.append({weight: mask for weight, mask in row.items() if mask})
    for index, column in best_assignment(rows).items():
        pairs[index].call = calls[column]
        pairs[index].met = next(count for count, mask in met[index].items() if mask >> column & 1)


def _calls_by_checks_met(expected: ExpectedCall, arguments: Column, everyone: int) -> dict[int, int]:
    if matcher_name(expected.arguments):
        checks = [arguments.matching(expected.arguments)]
    else:
        checks = [arguments.meeting(key, value) for key, value in expected.arguments.items()]
    by_count = {0: everyone}
    for meeting in checks:
        before, by_count = by_count, {}
        for count, mask in before.items():
            for now, part in ((count, mask & ~meeting), (count + 1, mask & meeting)):
                if part:
                    by_count[now] = by_count.get(now, 0) | part
    return by_count
