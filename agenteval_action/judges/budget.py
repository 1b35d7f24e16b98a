"""A hard stop on dollars and calls. A call starts only if it would still fit at its worst, beside those in flight."""

import threading

from agenteval_action.judges.throttle import Stopped
from agenteval_action.model.judge import JudgeSettings, Prices
from agenteval_action.model.run import Tokens


class Budget:
    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = settings
        self._changed = threading.Condition()
        self._held: list[float] = []
        self._dearest: float | None = None  # of the calls so far
        self.prices: Prices | None = settings.prices
        self.calls = 0
        self.spent = 0.0  # at most: a call of unknown cost counts at its worst
        self.exact = True

    @property
    def known_spend(self) -> float | None:
        """None while a call is in flight, or once one has had an unknown cost."""
        return self.spent if self.exact and not self._held else None

    def hold(self, worst: Tokens) -> float:
        """Wait for room, and return what was set aside. `charge` or `release` must follow."""
        limit = self._settings.budget_usd
        with self._changed:
            while True:
                if self._settings.max_calls is not None and self.calls >= self._settings.max_calls:
                    if not self._held:
                        raise Stopped(f"The limit of {self.calls:,} judge calls is reached. Raise `judge.max_calls`.")
                else:
                    # A gateway may bill for more than it was sent, so the first call goes alone and sets the scale.
                    amount = max(self._cost(worst) or 0, self._dearest or 0)
                    its_turn = self._dearest is not None or not self._held
                    if limit is None or (its_turn and self.spent + sum(self._held) + amount <= limit):
                        self._held.append(amount)
                        self.calls += 1
                        return amount
                    if not self._held:
                        raise Stopped(
                            f"The judge's budget of ${limit:g} has ${max(0, limit - self.spent):.4f} left, "
                            f"and one more call could cost ${amount:.4f}. "
                            "Raise `judge.budget_usd`; `agenteval estimate` says what a run needs."
                        )
                self._changed.wait()

    def charge(self, held: float, used: Tokens | None) -> float | None:
        cost = self._cost(used) if used else None
        with self._changed:
            self.spent += held if cost is None else cost
            self.exact &= cost is not None
            self._dearest = max(self._dearest or 0, cost or 0)
            self.release(held, called=True)
        return cost

    def release(self, held: float, called: bool) -> None:
        with self._changed:
            self.calls -= not called
            self._held.remove(held)
            self._changed.notify_all()

    def _cost(self, tokens: Tokens) -> float | None:
        return self.prices.cost(tokens.input, tokens.output) if self.prices else None
