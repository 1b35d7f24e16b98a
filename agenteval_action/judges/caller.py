"""Gets one valid verdict from the provider, within the budget and a bounded number of attempts."""

import random
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from agenteval_action.judges.budget import Budget
from agenteval_action.judges.faults import LENGTH_REMEDY, Fault
from agenteval_action.judges.provider import Provider, Reply
from agenteval_action.judges.reply import NoVerdict, read_reply
from agenteval_action.judges.request import Request
from agenteval_action.judges.rubrics import Rubric
from agenteval_action.judges.throttle import Stopped, Throttle
from agenteval_action.judges.verdict import Verdict, interpret
from agenteval_action.masking import Masker
from agenteval_action.model.judge import JudgeSettings

BAD_REPLIES = 5  # each is paid for
HOPELESS_REQUESTS = 12  # of a rubric, or a judge, that has had only bad replies, before no more are paid for
FAULTS = 8
RATE_LIMITS = 50  # the throttle gives up sooner, unless other calls are getting through
FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 4.0
MOST_GROWTH = 8  # of max_tokens, which doubles after a reply is cut off

_OPTIONS = ("temperature", "response_format")
_FEW_WORDS = " Give your reply now."


@dataclass(slots=True)
class _Attempts:
    """How one request has fared, and how it is to be sent next."""

    request: Request
    max_tokens: int
    not_before: float = 0
    bad_replies: int = 0
    faults: int = 0
    rate_limits: int = 0
    # Kept to this request: a 400 may name an option only because it quotes the run.
    refused: set[str] = field(default_factory=set)
    # Options to leave out, in turn, after a 400 that names none.
    guesses: list[tuple[str, ...]] = field(default_factory=lambda: [(), _OPTIONS[:1], _OPTIONS[1:], _OPTIONS])


class Caller:
    def __init__(
        self, settings: JudgeSettings, provider: Provider, key: str | None, budget: Budget, masker: Masker
    ) -> None:
        self._settings, self._provider, self._key, self._budget, self._masker = settings, provider, key, budget, masker
        self._key_masker = Masker([key or ""])
        self._throttle = Throttle(settings.requests_per_minute)
        self._taken: set[str] | None = None
        self._answerable: set[Rubric] = set()
        self._unanswered: dict[Rubric | None, list[str]] = defaultdict(list)  # None: of all rubrics

    def close(self) -> None:
        self._throttle.close()
        self._provider.close()

    def judge(self, request: Request) -> Verdict:
        """Raises Stopped when no verdict can be had."""
        unanswered = self._unanswered[request.rubric if self._answerable else None]
        if len(unanswered) >= HOPELESS_REQUESTS and request.rubric not in self._answerable:
            raise Stopped(unanswered[-1])
        attempts = _Attempts(request, self._settings.max_tokens)
        while True:
            options = self._options(attempts)
            try:
                reply, cost, seconds = self._call(attempts, options)
                if _fills_a_window(request, reply):
                    _ask_with_more_words(attempts)
                else:
                    return self._verdict(request, reply, options, cost, seconds)
            except Fault as fault:
                if fault.is_passing:
                    self._back_off(attempts, fault)
                else:
                    self._leave_out_an_option(attempts, fault, options)
            except NoVerdict as problem:
                self._count_bad_reply(attempts, problem, out_of_tokens=reply.finish == "length")

    def _options(self, attempts: _Attempts) -> dict[str, Any]:
        """Once the provider has taken a set of options, every request uses that set, so that scores are alike."""
        wanted = {"temperature": self._settings.temperature, "response_format": attempts.request.response_format}
        taken = set(_OPTIONS).difference(attempts.guesses[0]) if self._taken is None else self._taken
        return {name: wanted[name] for name in _OPTIONS if name in taken and name not in attempts.refused}

    def _call(self, attempts: _Attempts, options: dict[str, Any]) -> tuple[Reply, float | None, float]:
        """A reply, its cost and how long it took."""
        held = self._budget.hold(attempts.request.most_tokens(attempts.max_tokens))
        try:
            started = self._throttle.start(attempts.not_before)
            reply = self._provider.complete(attempts.request.messages, attempts.max_tokens, self._key, options)
        except Stopped:
            self._budget.release(held, called=False)
            raise
        except Fault as fault:
            if fault.is_passing:
                self._throttle.failed(started, self._explain(fault), fault.retry_after or 0, fault.status == 429)
            else:
                self._throttle.declined(self._explain(fault) if fault.is_about_the_account else None)
            if fault.maybe_billed:
                self._budget.charge(held, None)
            else:
                self._budget.release(held, called=fault.sent)
            raise
        self._taken = set(options) if self._taken is None else self._taken
        self._throttle.replied()
        return reply, self._budget.charge(held, reply.tokens), time.monotonic() - started

    def _verdict(
        self, request: Request, reply: Reply, options: dict[str, Any], cost: float | None, seconds: float
    ) -> Verdict:
        if reply.finish in ("length", "content_filter"):
            raise NoVerdict("was cut off" if reply.finish == "length" else "was stopped by the provider's filter")
        said = {
            key: value if isinstance(value, float) else self._masker.data(self._key_masker.data(value, None), None)
            for key, value in read_reply(reply.text, request).items()
        }
        self._answerable.add(request.rubric)
        used = {
            "temperature": f"{options['temperature']:g}" if "temperature" in options else "default",
            "reply": "schema" if "response_format" in options else "text",
        }
        return Verdict(*interpret(said, request.rubric), self._shown(reply.model), used, cost, seconds)

    def _back_off(self, attempts: _Attempts, fault: Fault) -> None:
        attempts.rate_limits += fault.status == 429
        attempts.faults += fault.status != 429
        if attempts.faults >= FAULTS or attempts.rate_limits >= RATE_LIMITS:
            raise Stopped(self._explain(fault))
        longest = min(FIRST_BACKOFF * 2.0 ** (attempts.faults + attempts.rate_limits - 1), LONGEST_BACKOFF)
        attempts.not_before = time.monotonic() + longest * random.uniform(0.5, 1)

    def _leave_out_an_option(self, attempts: _Attempts, fault: Fault, options: dict[str, Any]) -> None:
        if not fault.may_be_about_an_option:
            raise Stopped(self._explain(fault))
        if named := [name for name in options if fault.names(name)]:
            attempts.refused.add(named[0])
        elif self._taken is None and attempts.guesses[1:]:
            del attempts.guesses[0]
        elif options == self._options(attempts):  # or else another request has found out meanwhile
            raise Stopped(self._explain(fault))

    def _count_bad_reply(self, attempts: _Attempts, problem: NoVerdict, out_of_tokens: bool) -> None:
        attempts.bad_replies += 1
        if attempts.bad_replies >= BAD_REPLIES:
            remedy = "Raise `judge.max_tokens`." if out_of_tokens else "Try a more capable judge."
            why = f"No verdict in {BAD_REPLIES} replies; the last {problem}. {remedy}"
            for rubric in (attempts.request.rubric, None):
                self._unanswered[rubric].append(why)
            raise Stopped(why)
        if out_of_tokens:
            attempts.max_tokens = min(2 * attempts.max_tokens, MOST_GROWTH * self._settings.max_tokens)

    def _explain(self, fault: Fault) -> str:
        return fault.explained(self._shown(fault.message))

    def _shown(self, text: str) -> str:
        return self._masker.excerpt(self._key_masker.mask(text), 200).replace("`", "'")


def _fills_a_window(request: Request, reply: Reply) -> bool:
    """Ollama silently drops what does not fit its context window, and then reports just that many tokens."""
    read = reply.tokens.input if reply.tokens else 0
    return read % 1024 == 0 and 2048 <= read < len(request.system) + len(request.user)


def _ask_with_more_words(attempts: _Attempts) -> None:
    """A count of tokens may be round by chance. If it is still round with a few more words, it is the window's."""
    if attempts.request.user.endswith(_FEW_WORDS):
        raise Stopped(f"The judge's server read only part of the run. {LENGTH_REMEDY}")
    attempts.request = replace(attempts.request, user=attempts.request.user + _FEW_WORDS)
