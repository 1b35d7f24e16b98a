"""`mode: script`: the model says the case's turns, one for each request."""

from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.stand_in.exchange import Exchange, Reply
from agenteval_action.stand_in.trial import Trial


class ScriptedTrial(Trial):
    mode = "script"

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.turns = list(case.script or ())
        self._said = 0

    def _answer(self, exchange: Exchange) -> Reply:
        if not exchange.api:
            return self._break_off(
                f"a script cannot answer `{exchange.method} {exchange.path}`, only Chat Completions, Responses and "
                "Messages. Use `mode: replay`, which records other requests too."
            )
        with self._lock:
            if self._said == len(self.turns):
                return self._stop(
                    f"probable tool loop: the agent asked the model for turn {self._said + 1}, "
                    f"and the script has {self._said}"
                )
            self._said += 1
            return exchange.reply_with(exchange.api.scripted(self.turns[self._said - 1], self._said, exchange.request))

    def _conclude(self, run: Run) -> None:
        run.tokens = run.cost_usd = None
        if self.stopped:
            run.failure, run.error = self.stopped, None
        elif self._said < len(self.turns) and not run.error:
            run.warnings.append(
                f"the agent left {len(self.turns) - self._said} of {len(self.turns)} script turns unused"
            )
            for call in run.tool_calls:
                if call.result is None and call.success is None:  # it raised, or a guardrail stopped it
                    call.success, call.error = False, "the agent never sent this call's result to the model"
