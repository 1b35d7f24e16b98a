"""Chooses the few runs worth a case from a stream of any length, holding only a short list of each kind."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from agenteval_action.authoring.faults import Faults, Kind
from agenteval_action.errors import Location
from agenteval_action.files.digests import digest
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run

_SAME_REQUEST = 0.8  # the share of words in common
_COMPARED_CHARACTERS = 4000
_WORD = re.compile(r"\[masked [^\]]*\]|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:[.@+-][^\W\u3040-\u9fff]+)*")
_VALUE = re.compile(r"[\d@\[]")
_ROTA: tuple[Kind, ...] = ("thumbs-down", "ticket", "thumbs-down", "ticket", "error", "loop")
_ORDINARY_SHARE = 1 / 3
_SHORTLIST = 3  # times the cases wanted
_TOOL_MIXES = 500


def user_turns(run: Run) -> list[str]:
    """What the user said, without closing words that the agent never got to answer."""
    turns = [message for message in run.conversation if message.role == "user"]
    replies = [message.turn for message in run.conversation if message.role == "assistant"]
    last_reply = max(chain(replies, (call.turn or 0 for call in run.tool_calls)), default=0)
    answered = [message.text for message in turns if message.turn <= last_reply]
    return answered if len(answered) > 1 else [run.input] if run.input else answered


def opening_of(run: Run) -> str:
    return " ".join((run.input or "").casefold().split())


def request_key(run: Run) -> str:
    """Equal for the trials of one case."""
    return digest(run.case or [" ".join(turn.casefold().split()) for turn in user_turns(run)])


def _wording(turns: Iterable[str]) -> frozenset[str]:
    """The words of a request. Numbers, ids and addresses are all one word, since they make no new kind of request."""
    text = " ".join(turns).casefold()
    half = _COMPARED_CHARACTERS // 2
    words = _WORD.findall(text if len(text) <= 2 * half else f"{text[:half]} {text[-half:]}")
    return frozenset("#" if _VALUE.search(word) else word for word in set(words))


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and shared >= _SAME_REQUEST * (len(one) + len(other) - shared)


@dataclass(slots=True, order=True)
class Candidate:
    rank: tuple[int, str]  # the hash in it makes the choice a fair sample, and the same one every time
    key: str = field(compare=False)
    opening: str = field(compare=False)
    words: frozenset[str] = field(compare=False)
    tools: frozenset[str] = field(compare=False)
    calls: int = field(compare=False)
    repeats: bool = field(compare=False)
    location: Location | None = field(compare=False)

    def duplicates(self, other: "Candidate") -> bool:
        return self.key == other.key or _alike(self.words, other.words)


class Picker:
    def __init__(self, count: int, existing: Sequence[Case]) -> None:
        self._count = count
        self._known_keys = {digest(case.id) for case in existing}
        self._known_words = [_wording(case.turns or [str(case.input or "")]) for case in existing]
        self._shortlists: dict[Kind, list[Candidate]] = {kind: [] for kind in (*_ROTA, "ordinary")}
        self._by_tool_mix: dict[frozenset[str], Candidate] = {}

    def offer(self, run: Run, faults: Faults) -> None:
        key, calls = request_key(run), len(run.tool_calls)
        if key in self._known_keys:
            return
        tools, repeats = frozenset(call.name for call in run.tool_calls), "loop" in faults

        def candidate(rank: tuple[int, str]) -> Candidate:
            words = _wording(user_turns(run))
            return Candidate(rank, key, digest(opening_of(run)), words, tools, calls, repeats, run.location)

        # What counts as long is known only at the end, so every run competes for that list.
        kinds: list[Kind] = [*faults] if faults else ["ordinary"]
        for kind in kinds if repeats else [*kinds, "loop"]:
            rank = (-calls - 1000 * repeats if kind == "loop" else 0, key)
            shortlist = self._shortlists[kind]
            if len(shortlist) < _SHORTLIST * self._count or rank < shortlist[-1].rank:
                self._admit(shortlist, candidate(rank))
        if not faults and tools not in self._by_tool_mix and len(self._by_tool_mix) < _TOOL_MIXES:
            self._by_tool_mix[tools] = candidate((0, key))

    def pick(self, longest_usual: int) -> tuple[list[Candidate], list[Candidate]]:
        """The troubled runs, and ordinary ones for the places left, with some to spare."""
        waiting = dict(self._shortlists)
        waiting["loop"] = [one for one in waiting["loop"] if one.repeats or one.calls > longest_usual]
        ordinary = sorted([*waiting["ordinary"], *self._by_tool_mix.values()])
        waiting["ordinary"] = [one for one in ordinary if one.calls <= longest_usual and not self._is_known(one)]
        picked: list[tuple[Kind, Candidate]] = []
        covered: Counter[tuple[Kind, object]] = Counter()

        def take(kinds: Sequence[Kind], up_to: int) -> None:
            while len(picked) < up_to and any(waiting[kind] for kind in kinds):
                for kind in kinds:
                    if waiting[kind] and len(picked) < up_to:
                        take_one(kind)

        def take_one(kind: Kind) -> None:
            best = min(
                waiting[kind],
                key=lambda one: (-sum(not covered[kind, tool] for tool in one.tools), covered[kind, one.tools]),
            )
            picked.append((kind, best))
            covered.update((kind, part) for part in (*best.tools, best.tools))
            for other in waiting:
                waiting[other] = [one for one in waiting[other] if not one.duplicates(best)]

        take(_ROTA, self._count - int(self._count * _ORDINARY_SHARE))
        take(["ordinary"], self._count)
        take(_ROTA, self._count)
        take(["ordinary"], 2 * self._count)
        troubled = [one for kind, one in picked if kind != "ordinary"]
        return troubled, [one for kind, one in picked if kind == "ordinary"]

    def _admit(self, shortlist: list[Candidate], new: Candidate) -> None:
        if any(new.duplicates(old) for old in shortlist) or self._is_known(new):
            return
        insort(shortlist, new)
        del shortlist[_SHORTLIST * self._count :]

    def _is_known(self, candidate: Candidate) -> bool:
        return any(_alike(candidate.words, words) for words in self._known_words)
