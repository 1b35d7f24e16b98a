"""What a drafted case expects: what its sound runs agree on, and never what a bad run did."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from agenteval_action.authoring.faults import COMPLAINTS, Faults
from agenteval_action.authoring.picking import user_turns
from agenteval_action.authoring.privacy import Scrubber
from agenteval_action.authoring.tool_habits import words_of
from agenteval_action.files.digests import canonical
from agenteval_action.model.run import Run, ToolCall
from agenteval_action.model.tools import Toolset, is_named

_ANY = {"$any": True}
_ANSWERS = {"must_contain": [{"$regex": r"\S"}]}
_PRIVATE_NOTES = {"think", "thinking", "reflect", "scratchpad", "todo", "todos"}
_NEW_EACH_TIME = r"idempotency|nonce|timestamp|(?:request|trace|correlation|session) id|(?:created|updated) at"
_AGREED = 0.8  # a bare majority is not enough: a weak agent makes the same mistake in most of its trials
_PROSE_WORDS = 5
_LONGEST_VALUE = 100
_DEEPEST = 20
_QUOTED_CHARACTERS = 120


class Trial(NamedTuple):
    run: Run
    faults: Faults

    @property
    def complained_of(self) -> bool:
        return any(kind in self.faults for kind in COMPLAINTS)


class Expectation(NamedTuple):
    expect: dict[str, Any]
    sound: list[Run]
    agreeing: list[Run]  # the sound runs that made the same changes, if nearly all did


class Expecter:
    def __init__(self, toolset: Toolset, usual_calls: int, scrubber: Scrubber) -> None:
        self._toolset, self._usual_calls, self._scrubber = toolset, usual_calls, scrubber

    def expectation(self, trials: Sequence[Trial]) -> Expectation:
        # A run that nobody rated is no better than one that did the same and got a complaint.
        rejected = {self._conduct(trial.run) for trial in trials if trial.complained_of}
        sound = [trial.run for trial in trials if not trial.faults and self._conduct(trial.run) not in rejected]
        changes = [self._changes(run) for run in sound]
        votes = Counter(changes)
        agreeing = [run for run, made in zip(sound, changes, strict=True) if votes[made] >= _AGREED * len(sound)]
        expect = self._like(agreeing) if agreeing else {}
        if sound and not expect:
            expect = self._no_other_changes(sound)
        expect |= self._unlike([trial for trial in trials if trial.faults], sound)
        if not expect.keys() - {"optimal_calls"}:  # this check applies even when the agent makes no call
            expect |= _ANSWERS
        return Expectation(expect, sound, agreeing)

    def _like(self, runs: list[Run]) -> dict[str, Any]:
        """Changes are expected in full. A read is expected with only the arguments that the user gave."""
        said = " ".join(user_turns(runs[0])).casefold()
        made = [[(call.name, self._arguments(call)) for call in run.tool_calls] for run in runs]

        def made_by_all(tool: str, wanted: dict[str, Any]) -> bool:
            return all(any(name == tool and wanted.items() <= got.items() for name, got in calls) for calls in made)

        expected: list[tuple[str, dict[str, Any]]] = []
        for name, arguments in made[0]:
            if self._toolset.changes_the_world(name):
                expected.append((name, arguments))
            elif _PRIVATE_NOTES.isdisjoint(words_of(name)) and made_by_all(name, {}):
                given = {key: value for key, value in arguments.items() if _was_said(value, said)}
                given = given if made_by_all(name, given) else {}
                if not any(tool == name and given.items() <= earlier.items() for tool, earlier in expected):
                    expected.append((name, given))
        tools = [
            {"name": name, "arguments": arguments} if arguments else name
            for name, arguments in expected
            if self._scrubber.text(name) == name
        ]
        return {"tools": tools} if tools or not any(run.tool_calls for run in runs) else {}

    def _no_other_changes(self, runs: list[Run]) -> dict[str, Any]:
        called = {call.name for run in runs for call in run.tool_calls}
        unused = [name for name in self._toolset.side_effects if not any(is_named(tool, [name]) for tool in called)]
        return {"forbidden_tools": unused} if unused else {}

    def _unlike(self, bad: list[Trial], sound: list[Run]) -> dict[str, Any]:
        """Checks that the bad runs fail. A failed call needs none, as `code_tool_success` always applies."""
        expect: dict[str, Any] = {}
        if loops := [len(trial.run.tool_calls) for trial in bad if "loop" in trial.faults]:
            enough = max(len(run.tool_calls) for run in sound) if sound else min(self._usual_calls, min(loops) * 2 // 3)
            expect["optimal_calls"] = max(enough, 1)
        quotes = dict.fromkeys(self._quote(trial.run.output) for trial in bad if trial.complained_of)
        if fresh := [q for q in quotes if q and not any(q.casefold() in run.output.casefold() for run in sound)]:
            expect["must_not_contain"] = fresh
        return expect

    def _quote(self, answer: str) -> str:
        """The answer's longest sentence, or the longest part of one that masking left alone."""
        parts = re.split(r"(?<=[.!?])\s|\n|\[masked [^\]]*\]|\*\*\*", self._scrubber.text(answer))
        return max((part.strip() for part in parts), key=len)[:_QUOTED_CHARACTERS].strip()

    def _changes(self, run: Run) -> tuple[str, ...]:
        writes = [call for call in run.tool_calls if not call.failed and self._toolset.changes_the_world(call.name)]
        return tuple(sorted(canonical([call.name, self._arguments(call)]) for call in writes))

    def _conduct(self, run: Run) -> tuple[str, ...]:
        return self._changes(run) or tuple(sorted({call.name for call in run.tool_calls}))

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        return self._fields(call.arguments, 0) if isinstance(call.arguments, dict) else {}

    def _fields(self, fields: dict[str, Any], depth: int) -> dict[str, Any]:
        """Objects match as a subset, so a key that is private, or that a suite would misread, can be left out."""
        return {
            key: self._value(value, key, depth + 1)
            for key, value in fields.items()
            if key != "<<" and not key.startswith("$") and self._scrubber.text(key) == key
        }

    def _value(self, value: Any, key: str, depth: int) -> Any:
        if depth > _DEEPEST or re.search(_NEW_EACH_TIME, " ".join(words_of(key))):
            return _ANY
        if isinstance(value, dict):
            return self._fields(value, depth)
        if isinstance(value, list):
            return [self._value(item, key, depth + 1) for item in value]
        unrepeatable = len(str(value)) > _LONGEST_VALUE or len(str(value).split()) > _PROSE_WORDS
        if unrepeatable or (isinstance(value, float) and not math.isfinite(value)):
            return _ANY
        return value if self._scrubber.data(value, key) == value else _ANY


def _was_said(value: Any, said: str) -> bool:
    """Several words are a search phrase more often than a name, and the agent may word that otherwise next time."""
    text = str(value).casefold()
    if type(value) not in (str, int) or not 0 < len(text.split()) <= 2:
        return False
    return re.search(rf"(?<!\w){re.escape(text)}(?!\w)", said) is not None
