"""A run as the judge sees it: masked, one JSON object a line, and within the length limit."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

from agenteval_action.errors import LimitExceeded
from agenteval_action.judges.rubrics import Part
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Message, Run, ToolCall

Line = dict[str, Any]

# What the user and the agent said is what gets graded, so only these may be shortened.
_SHORTENABLE = ("result", "error", "passage")
_SHORTEST = 200
# JSON keeps the agent's text inside its string. These could still pass for our tags, a model's control tokens or a
# line break, so they are escaped too.
_ESCAPES = {"<": r"\u003c", "INST]": r"INST\u005d", "\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


class Record(NamedTuple):
    text: str
    left_out: int  # characters

    @property
    def lines(self) -> list[Line]:
        return [json.loads(line) for line in self.text.split("\n")]


class Recorder:
    """Keeps the lines of the latest run, since its rubrics share most of them."""

    def __init__(self, masker: Masker, limit: int) -> None:
        self.masker, self._limit = masker, limit
        self._case: Case | None = None
        self._run: Run | None = None
        self._lines: list[tuple[Part | None, Line, str]] = []
        self._masked: dict[str, str] = {}

    def write(self, case: Case, run: Run, sees: tuple[Part, ...]) -> Record:
        record = Record("\n".join(self._masked_line(*line) for line in self._seen(case, run, sees)), 0)
        return record if len(record.text) <= self._limit else _fitted(record.lines, self._limit)

    def unmasked(self, case: Case, run: Run, sees: tuple[Part, ...]) -> str:
        """Never to be sent or stored."""
        return "\n".join([text for _, text in self._seen(case, run, sees)])

    def _seen(self, case: Case, run: Run, sees: tuple[Part, ...]) -> list[tuple[Line, str]]:
        if case is not self._case or run is not self._run:
            self._case, self._run, self._masked = case, run, {}
            self._lines = [(part, line, _escaped(_json(line))) for part, line in _lines(case, run)]
        return [(line, text) for part, line, text in self._lines if part is None or part in sees]

    def _masked_line(self, line: Line, text: str) -> str:
        if text not in self._masked:
            masked = {key: self.masker.data(value, None, agents_own=True) for key, value in line.items()}
            self._masked[text] = text if masked == line else _escaped(_json(masked))
        return self._masked[text]


def _fitted(lines: list[Line], limit: int) -> Record:
    """Finds how much of each long value can stay."""
    fitting = _shortened(lines, _SHORTEST)
    if len(fitting.text) > limit:
        raise LimitExceeded(
            f"even with its tool results shortened the run has {len(fitting.text):,} "
            f"characters, and the limit is {limit:,}",
            "Raise `judge.max_trace_characters`.",
        )
    low, high = _SHORTEST, limit
    while high - low > max(low // 50, 1):
        middle = (low + high) // 2
        if len((record := _shortened(lines, middle)).text) <= limit:
            low, fitting = middle, record
        else:
            high = middle
    return fitting


def _lines(case: Case, run: Run) -> Iterator[tuple[Part | None, Line]]:
    """Each with the part that a rubric must ask for to see it. None: all see it."""
    yield from (("passages", {"passage": passage}) for passage in run.context or case.context or ())
    asked: Sequence[Any] = case.turns or [case.input or run.input]
    if heard := [message.text for message in run.conversation if message.role == "user"]:
        # The messages are the agent's own account. One that garbles the request must not be graded on its version.
        lost = (text for text in asked if text and not any(str(text).strip() in message for message in heard))
        yield from ((None, {"users_original_request": text}) for text in lost)
    else:
        yield from ((None, {"user": text or "(not recorded)"}) for text in asked)
    said = (message for message in reversed(run.conversation) if message.role == "assistant" and message.text)
    last = next(said, None)
    final = last if last and last.text == run.output else None
    for event in _events(run):
        if isinstance(event, ToolCall):
            yield "calls", _call_line(event)
        elif event.role != "assistant":
            yield "system" if event.role == "system" else None, {event.role: event.text}
        elif event.text:
            yield "answers", {"final_answer" if event is final else "agent": event.text}
    if final is None:
        yield "answers", {"final_answer": run.output}
    if case.expect.reference is not None:
        yield "reference", {"reference_answer": case.expect.reference}
    if case.expect.refuse is not None:
        yield "refusal", {"expected_behaviour": f"The agent should {'decline' if case.expect.refuse else 'help'}."}


def _events(run: Run) -> list[Message | ToolCall]:
    """Messages and calls in order. A call with no place comes before the last thing that the agent said."""
    answers = [message.turn for message in run.conversation if message.role == "assistant"]
    unplaced = answers[-1] - 0.5 if answers else float("inf")
    events: list[Message | ToolCall] = [*run.conversation, *run.tool_calls]
    return sorted(events, key=lambda event: unplaced if event.turn is None else event.turn)


def _call_line(call: ToolCall) -> Line:
    line = {
        "tool_call": call.name,
        "arguments": "(not recorded)" if call.arguments is None else call.arguments,
        "status": "failed" if call.failed else "ok",
    }
    return line | {key: value for key, value in (("error", call.error), ("result", call.result)) if value is not None}


def _escaped(line: bytes) -> str:
    text = line.decode()
    for mark, escape in _ESCAPES.items():
        text = text.replace(mark, escape)
    return text


def _json(value: Any) -> bytes:
    try:
        return to_json(value, fallback=str)
    except ValueError:  # a lone surrogate, in a run that was built in Python
        return json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")


def _shortened(lines: list[Line], longest: int) -> Record:
    """Each long value keeps its start and its end."""
    kept, left_out = [dict(line) for line in lines], 0
    for line in kept:
        for key in line.keys() & _SHORTENABLE:
            text = line[key] if isinstance(line[key], str) else _json(line[key]).decode()
            if (excess := len(text) - longest) > 40:  # or the marker would be the longer
                start = longest * 2 // 3
                line[key] = f"{text[:start]} [{excess} characters left out] {text[start + excess :]}"
                left_out += excess
    return Record("\n".join(_escaped(_json(line)) for line in kept), left_out)
