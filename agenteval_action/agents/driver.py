"""What the three kinds of agent have in common."""

import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from agenteval_action import limits
from agenteval_action.masking import Masker

REPLY_BYTES = limits.LINE_BYTES  # a saved run is one line of a JSONL file
TOO_LONG = f"the agent's reply is over the limit of {REPLY_BYTES // limits.MB} MB"
LOG_CHARACTERS = 64 * 1024
_SHOWN_CHARACTERS = 700
_LONGEST_CREDENTIAL = 4096


class AgentFailure(Exception):
    """Costs one run. `log` is what the agent printed, or the last LOG_CHARACTERS of that."""

    def __init__(self, cause: str, log: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.log = log

    def describe(self, masker: Masker) -> str:
        """The cause with the log's most telling line, and under that the end of the log."""
        cause, log = masker.excerpt(self.cause, 500), masker.mask(self.log[-LOG_CHARACTERS:])
        if len(self.log) >= LOG_CHARACTERS:
            # It may start in the middle of a secret, which the masker cannot know.
            log = log[max([_LONGEST_CREDENTIAL, *map(len, masker.secrets)]) :]
        lines = [line for line in re.sub(r"\x1b\[[0-9;]*m", "", log).splitlines() if line.strip()]
        if not lines:
            return cause
        telling = next((line for line in reversed(lines) if re.match(r"[\w.]*(Error|Exception)\b", line)), lines[-1])
        if len(lines) == 1:
            return f"{cause}: {_end(telling.strip(), _SHOWN_CHARACTERS)}"
        return f"{cause}: {masker.excerpt(telling.strip(), 250)}\n" + _end("\n".join(lines), _SHOWN_CHARACTERS)


class CannotStart(AgentFailure):
    """No case is to blame, and the next one would fare no better."""


@dataclass(slots=True)
class Request:
    case: str
    trial: int
    input: Any
    history: list[dict[str, str]]
    conversation: str
    has_turns: bool

    def encode(self, *, everything: bool = False) -> bytes:
        """One line of JSON, in ASCII, so that no locale can garble it."""
        names = ["case", "trial", "input", *(("history", "conversation") if self.has_turns or everything else ())]
        return json.dumps({name: getattr(self, name) for name in names}).encode() + b"\n"


@dataclass(slots=True)
class Reply:
    text: str
    log: str = ""
    returned: bool = False  # by a function, so no log line is mixed into the text


class Watch:
    """Everything that waits for the agent waits here, so that a timeout or another thread can cut it short."""

    def __init__(self) -> None:
        self._woken = threading.Event()
        self._stopped: str | None = None
        self._deadline = 0.0
        self._late = ""

    def allow(self, seconds: float, late: str) -> None:
        self._deadline, self._late = time.monotonic() + seconds, late

    def wake(self) -> None:
        self._woken.set()

    def stop(self, cause: str) -> None:
        self._stopped = cause
        self.wake()

    def check(self) -> None:
        if self._stopped:
            raise AgentFailure(self._stopped)

    def until(self, done: Callable[[], object]) -> None:
        while not done():
            self.check()
            if (left := self._deadline - time.monotonic()) <= 0:
                raise AgentFailure(self._late)
            self._woken.wait(min(left, threading.TIMEOUT_MAX))
            self._woken.clear()


class Driver(Protocol):
    """Talks to one copy of the agent, one request at a time."""

    def start(self, watch: Watch) -> None:
        """Get ready for a trial, or raise CannotStart. This is not timed."""

    def ask(self, request: Request, watch: Watch) -> Reply:
        """One turn. Before it raises AgentFailure, it ends whatever is still working on the request."""

    def close(self) -> None:
        """End whatever was kept between trials."""


def in_background(work: Callable[..., object], *arguments: object) -> threading.Thread:
    """On a thread that cannot keep the program from exiting."""
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _end(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + text[1 - limit :]
