"""The traffic of one trial, whichever mode answers it."""

import threading
from abc import ABC, abstractmethod
from dataclasses import replace

from agenteval_action.errors import AgentEvalError
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import Mode
from agenteval_action.stand_in.exchange import MALFORMED, Exchange, Reply, refusal
from agenteval_action.stand_in.transcript import add_traffic

_NEVER_CALLED = (
    "the agent never called the stand-in model. Let its client read OPENAI_BASE_URL or ANTHROPIC_BASE_URL; an `http` "
    "agent needs `model.port`. If this case needs no model, give it `script: []`."
)


class Trial(ABC):
    mode: Mode

    def __init__(self, case: Case) -> None:
        self.case = case
        self.exchanges: list[Exchange] = []
        self.stopped: str | None = None  # why the trial cannot go on
        self._error: str | None = None
        self._lock = threading.Lock()

    @abstractmethod
    def _answer(self, exchange: Exchange) -> Reply: ...

    @abstractmethod
    def _conclude(self, run: Run) -> None:
        """Add what the mode knows about a run whose traffic is over."""

    def handle(self, exchange: Exchange) -> Reply:
        try:
            exchange.read_request()
            return self._admit(exchange) or self._answer(exchange)
        except AgentEvalError as error:
            return self._break_off(str(error))
        except MALFORMED as error:
            return self._break_off(f"the agent sent a malformed request to `{exchange.path}`: {error!r}")

    def finish(self, own: Run) -> Run:
        """The run to score, from the agent's own and the traffic."""
        run = replace(own, mode=self.mode, warnings=list(own.warnings))
        with self._lock:
            for exchange in self.exchanges:
                exchange.settle()
            model_calls = [exchange for exchange in self.exchanges if exchange.api]
        try:
            add_traffic(run, model_calls, self.case, bool(self.stopped))
        except (AgentEvalError, *MALFORMED) as error:
            self._error = f"the model's reply cannot be read: {error}"
        instrumented = self.mode == "live" and own.tool_calls
        if not (model_calls or self.stopped or instrumented or self.case.script == []):
            run.error = run.error or _NEVER_CALLED
        if self._error:
            run.error = self._error
        else:
            self._conclude(run)
        return run

    def _stop(self, reason: str) -> Reply:
        self.stopped = self.stopped or reason
        return refusal(self.stopped)

    def _break_off(self, error: str) -> Reply:
        if not self.stopped:
            self._error = error
        return self._stop(error)

    def _admit(self, exchange: Exchange) -> Reply | None:
        """Add the exchange to the traffic, unless its reply is already known."""
        with self._lock:
            if self.stopped:
                return refusal(self.stopped)
            if earlier := self._earlier_attempt(exchange):
                if earlier.response is not None:
                    return exchange.reply_with(earlier.response)
                self.exchanges.remove(earlier)
            self.exchanges.append(exchange)
        return None

    def _earlier_attempt(self, exchange: Exchange) -> Exchange | None:
        """The same request, if it failed, or if the SDK says that this is a retry. Any other repeat is a new call."""
        same = [other for other in self.exchanges if (other.path, other.body) == (exchange.path, exchange.body)]
        for other in same:
            other.settle()
        if exchange.headers.get("x-stainless-retry-count", "0") == "0":
            return next((other for other in same if other.problem and other.stream is None), None)
        return next((other for other in same if other.response is None), same[-1] if same else None)
