"""`mode: replay`: a request gets the reply that was recorded for it, and any other request makes the run stale."""

from typing import Any, NamedTuple

from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.stand_in.comparison import Comparer, changes, describe, fingerprint
from agenteval_action.stand_in.exchange import Exchange, Reply
from agenteval_action.stand_in.trial import Trial


class _Recorded(NamedTuple):
    fingerprint: str
    essence: dict[str, Any]
    exchange: Exchange


class ReplayedTrial(Trial):
    mode = "replay"

    def __init__(self, case: Case, recording: list[Exchange] | None, comparer: Comparer, record_command: str) -> None:
        super().__init__(case)
        self._recording = recording
        self._comparer = comparer
        self._record_command = record_command
        essences = [(comparer.essence(exchange), exchange) for exchange in recording or ()]
        self._unused = [_Recorded(fingerprint(essence), essence, exchange) for essence, exchange in essences]

    def _answer(self, exchange: Exchange) -> Reply:
        essence = self._comparer.essence(exchange)
        wanted = fingerprint(essence)
        with self._lock:
            # In any order: an agent may ask the model several things at once.
            for index, recorded in enumerate(self._unused):
                if recorded.fingerprint == wanted:
                    return exchange.reply_with(self._unused.pop(index).exchange.response)
            return self._stop(self._why_stale(essence, len(self.exchanges)))

    def _why_stale(self, essence: dict[str, Any], number: int) -> str:
        if self._recording is None:
            return f"the case has no recording.\nRecord it: {self._record_command}"
        if self._unused:
            subjects, diff = describe(min((changes(other.essence, essence) for other in self._unused), key=len))
            cause = f"{subjects} changed since the recording, at request {number}:\n{diff}"
        else:
            cause = f"the agent made request {number}, and the recording has {len(self._recording)}."
        return f"{cause}\nRecord it again: {self._record_command}"

    def _conclude(self, run: Run) -> None:
        if self.stopped:
            run.stale, run.error = self.stopped, None
        elif (unused := sum(bool(recorded.exchange.api) for recorded in self._unused)) and not run.error:
            # A tool that raises, and an agent that swallows the error, look just like this.
            cause = f"the agent stopped with {unused} of the recording's model turns unused."
            run.stale = f"{cause}\nIf it should, record it again: {self._record_command}"
