"""The signs that a run went badly."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from agenteval_action.authoring.tool_habits import words_of
from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.files.digests import canonical
from agenteval_action.model.run import Run
from agenteval_action.traces import follow

Kind = Literal["thumbs-down", "ticket", "error", "loop", "ordinary"]
Faults = dict[Kind, str]  # each with its reason in words, not yet masked
COMPLAINTS: tuple[Kind, ...] = ("thumbs-down", "ticket")

_DOWN = r"(?:thumbs?[ _-]?)?down|negative|bad|disliked?|downvoted?|(?:un|not[ _-]?)helpful|👎.?|-1(?:\.0)?"
_NOT_DOWN = r"(?:thumbs?[ _-]?)?up|positive|good|liked?|upvoted?|helpful|neutral|👍.?"
_EMPTY = ("", "none", "null", "n/a", "[]", "{}")
_YES, _NO = ("true", "yes", "1", "1.0"), ("false", "no", "0", "0.0")
_REPEATS = 3


class Signal:
    """A field of the logs that tells of a complaint: `PATH`, or `PATH=VALUE,VALUE`."""

    def __init__(self, kind: Kind, option: str) -> None:
        self.kind, self.seen = kind, False
        self.path, _, values = option.partition("=")
        self._values = {value.strip().lower().removesuffix(".0") for value in values.split(",")} if values else None
        self._named_for_down = any(re.fullmatch(_DOWN, word) for word in words_of(self.path.rpartition(".")[2]))

    def marks(self, run: Run) -> bool:
        value = follow(run.metadata, self.path)
        self.seen = self.seen or value is not None or self.path in run.metadata
        return any(self._is_complaint(item, run) for item in (value if isinstance(value, list) else [value]))

    def require_seen(self) -> None:
        """With a misspelt field, runs that users complained about would pass for good ones."""
        if not self.seen:
            raise UsageError(
                f"no run has a value at `{self.path}`",
                f"Give --{self.kind} the dotted path of a field beside the messages, such as `feedback.rating`.",
            )

    def _is_complaint(self, value: Any, run: Run) -> bool:
        text = str(value).strip().lower()
        if self._values is not None:
            return text.removesuffix(".0") in self._values
        if self.kind == "ticket" or text in _EMPTY:
            return text not in (*_EMPTY, *_NO)
        if text in (*_YES, *_NO):
            return (text in _YES) == self._named_for_down
        if re.fullmatch(f"{_DOWN}|{_NOT_DOWN}", text):
            return re.fullmatch(_DOWN, text) is not None
        shown = f"`{text}`" if re.fullmatch(r"[a-z_ ]{1,20}|[\d.-]{1,5}", text) else "the value"
        raise InvalidValue(
            f"cannot tell whether {shown} at `{self.path}` is a thumbs-down",
            f"Name the field that holds the rating, and the bad values: `--thumbs-down {self.path}=1,2`.",
            run.location,
        )


def faults_of(run: Run, signals: Sequence[Signal], longest_usual: int | None = None) -> Faults:
    faults: Faults = {}
    for signal in signals:
        if signal.marks(run):
            what = "led to a support ticket" if signal.kind == "ticket" else "got a thumbs-down"
            faults[signal.kind] = f"it {what} ({signal.path})"
    if error := _error_of(run):
        faults["error"] = error
    if loop := _loop_of(run, longest_usual):
        faults["loop"] = loop
    return faults


def _error_of(run: Run) -> str | None:
    if problem := run.error or run.failure or run.stale:
        return f"the run broke off: {problem}"
    for call in run.tool_calls:
        if call.failed:
            return f"`{call.name}` failed: {call.error or call.result_text or 'no reason was logged'}"
        if isinstance(call.arguments, str):
            return f"`{call.name}` got arguments that are not a JSON object"
    return None if run.output.strip() or run.tool_calls else "the agent gave no answer"


def _loop_of(run: Run, longest_usual: int | None) -> str | None:
    calls = run.tool_calls
    if longest_usual is not None and len(calls) > longest_usual:
        return f"it took {len(calls)} calls, and more than {longest_usual} is unusual in these traces"
    if len(calls) < _REPEATS:
        return None
    names = Counter(call.name for call in calls)
    asked = [message.turn for message in run.conversation if message.role == "user"]
    repeats = Counter(  # looking again after the user has spoken is no loop
        (call.name, bisect(asked, call.turn or 0), canonical(call.arguments), call.result_text)
        for call in calls
        if names[call.name] >= _REPEATS and call.arguments is not None
    )
    for (name, *_), count in repeats.most_common(1):
        if count >= _REPEATS:
            return f"it called `{name}` {count} times with the same arguments and result"
    return None
