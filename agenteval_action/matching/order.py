"""The most expected calls that were made in the order asked for. Calls of one turn have no order among themselves."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from agenteval_action.matching.assignment import Matching, mask_of
from agenteval_action.matching.calls import Pair
from agenteval_action.matching.columns import Column
from agenteval_action.model.run import ToolCall


def made_in_order(pairs: Sequence[Pair], calls: Sequence[ToolCall]) -> set[int]:
    """Indexes into `pairs`: a longest common subsequence, found by thresholds (Hunt and Szymanski 1977)."""
    options = _options(pairs, calls)
    # chains[k] is (last index, chain before it), for the chain of k calls that ends earliest in the expected list.
    chains: list[Any] = [(-1, None)]
    for turn in _turns(calls):
        candidates = [index for index, mask in enumerate(options) if mask & turn]
        tried = len(candidates)
        for length in reversed(range(len(chains))):
            chain = chains[length]
            first = bisect_left(candidates, chain[0] + 1)
            if first == tried:  # a longer chain has just taken the same calls
                continue
            tried = first
            taken = _take(candidates[first:], options, turn) if turn & (turn - 1) else (candidates[first],)
            for grown, index in enumerate(taken, length + 1):
                chain = (index, chain)
                if grown == len(chains):
                    chains.append(chain)
                elif index < chains[grown][0]:
                    chains[grown] = chain
    indexes = set()
    index, chain = chains[-1]
    while chain:
        indexes.add(index)
        index, chain = chain
    return indexes


def _options(pairs: Sequence[Pair], calls: Sequence[ToolCall]) -> list[int]:
    """The calls that can stand for each expected one.

    Arguments tell apart the calls of one tool, unless some are wrong: that is for the arguments metric to report.
    """
    by_name_only = {pair.expected.name for pair in pairs if not pair.complete}
    named: dict[str, int] = {}
    for index, call in enumerate(calls):
        named[call.name] = named.get(call.name, 0) | 1 << index
    failed = mask_of(call.failed for call in calls)

    @cache
    def arguments_of(tool: str) -> Column:
        return Column([call.arguments if call.name == tool else None for call in calls])

    options = []
    for pair in pairs:
        expected = pair.expected
        mask = named.get(expected.name, 0) & (failed if expected.fails else -1)
        if expected.arguments and expected.name not in by_name_only and mask.bit_count() > 1:
            mask &= arguments_of(expected.name).matching(expected.arguments)
        options.append(mask)
    return options


def _turns(calls: Sequence[ToolCall]) -> list[int]:
    turns: dict[object, int] = {}
    for index, call in enumerate(calls):
        key = (index,) if call.turn is None else call.turn
        turns[key] = turns.get(key, 0) | 1 << index
    return list(turns.values())


def _take(candidates: list[int], options: list[int], turn: int) -> Iterator[int]:
    """The earliest of the candidates that one turn's calls can all stand for."""
    matching = Matching(options, closed=~turn)
    for index in candidates:
        if matching.add(index):
            yield index
            if len(matching.column_of) == turn.bit_count():
                return
