"""Gets one valid verdict from the provider, within the budget and a bounded number of attempts."""

import random
import re
import time
from dataclasses import replace
from typing import Any

from agenteval_action.judges.budget import Budget
from agenteval_action.judges.provider import Fault, Provider, Reply
from agenteval_action.judges.reply import NoVerdict, read_reply
from agenteval_action.judges.request import Request
from agenteval_action.judges.throttle import Stopped, Throttle
from agenteval_action.judges.verdict import Verdict, interpret
from agenteval_action.masking import Masker
from agenteval_action.model.judge import JudgeSettings

BAD_REPLIES = 5  # each is paid for
FAULTS = 8
RATE_LIMITS = 50  # the throttle gives up sooner, unless other calls are getting through
FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 4.0
MOST_GROWTH = 8  # of max_tokens, which doubles after a reply is cut off
_FEW_WORDS = " Give your reply now."

# Words in a 400 that mean the provider does not take the option.
_OPTION_WORDS = {
    "temperature": r"temperature",
    "response_format": r"response_format|json_schema|output_format|output_config|tool_choice|structured output",
}
_KEY_REMEDY = "Set the provider's key in the environment, or `judge.api_key`, and check that it may use this model."
_LENGTH_REMEDY = "Lower `judge.max_trace_characters`, or give the judge a larger context window."
_ACCOUNT_REMEDIES = {
    401: _KEY_REMEDY,
    402: "Add credit to the provider's account.",
    403: _KEY_REMEDY,
    404: "Check `judge.model` and `judge.api_base`.",
    429: "Add credit to the provider's account.",
}
_OUTAGE_REMEDY = "Check `judge.api_base` and the provider's status, then run again."
_PASSING_REMEDIES = {
    408: "Raise `judge.timeout`, or lower `judge.concurrency`.",
    429: "Lower `judge.concurrency`, or set `judge.requests_per_minute`.",
}


class _OutOfTokens(NoVerdict):
    pass


class _FullWindow(Exception):
    pass


class Caller:
    def __init__(
        self, settings: JudgeSettings, provider: Provider, key: str | None, budget: Budget, masker: Masker
    ) -> None:
        self._settings, self._provider, self._key, self._budget, self._masker = settings, provider, key, budget, masker
        self._key_masker = Masker([key or ""])
        self._throttle = Throttle(settings.requests_per_minute)
        self._refused: set[str] = set()  # options

    def close(self) -> None:
        self._throttle.close()
        self._provider.close()

    def judge(self, request: Request) -> Verdict:
        """Raises Stopped when no verdict can be had."""
        max_tokens, not_before = self._settings.max_tokens, 0.0
        bad_replies = faults = rate_limits = 0
        while True:
            options = {"temperature": self._settings.temperature, "response_format": request.response_format}
            options = {name: value for name, value in options.items() if name not in self._refused}
            try:
                return self._attempt(request, max_tokens, options, not_before)
            except Fault as fault:
                if not _is_passing(fault):
                    self._leave_out_option(fault, options)
                    continue
                rate_limits += fault.status == 429
                faults += fault.status != 429
                if faults >= FAULTS or rate_limits >= RATE_LIMITS:
                    raise Stopped(self._explain(fault)) from None
                not_before = time.monotonic() + _backoff(faults + rate_limits)
            except _FullWindow as problem:
                # The count may be round by chance. If it is still round with a few more words, it is the window's.
                if request.user.endswith(_FEW_WORDS):
                    raise Stopped(str(problem)) from None
                request = replace(request, user=request.user + _FEW_WORDS)
            except NoVerdict as problem:
                bad_replies += 1
                out_of_tokens = isinstance(problem, _OutOfTokens)
                if bad_replies >= BAD_REPLIES:
                    remedy = "Raise `judge.max_tokens`." if out_of_tokens else "Try a more capable judge."
                    raise Stopped(f"No verdict in {bad_replies} replies; the last {problem}. {remedy}") from None
                if out_of_tokens:
                    max_tokens = min(2 * max_tokens, MOST_GROWTH * self._settings.max_tokens)

    def _attempt(self, request: Request, max_tokens: int, options: dict[str, Any], not_before: float) -> Verdict:
        held = self._budget.hold(request.most_tokens(max_tokens))
        try:
            started = self._throttle.start(not_before)
            reply = self._provider.complete(request.messages, max_tokens, self._key, options)
        except Stopped:
            self._budget.release(held, called=False)
            raise
        except Fault as fault:
            if _is_passing(fault):
                self._throttle.failed(started, self._explain(fault), fault.retry_after or 0, fault.status == 429)
            else:
                self._throttle.declined(self._explain(fault) if fault.status in _ACCOUNT_REMEDIES else None)
            if fault.maybe_billed:
                self._budget.charge(held, None)
            else:
                self._budget.release(held, called=fault.sent)
            raise
        self._throttle.replied()
        cost = self._budget.charge(held, reply.tokens)
        return self._verdict(request, reply, options, cost, time.monotonic() - started)

    def _verdict(
        self, request: Request, reply: Reply, options: dict[str, Any], cost: float | None, seconds: float
    ) -> Verdict:
        if reply.tokens and _fills_a_window(request, reply.tokens.input):
            raise _FullWindow(f"The judge's server read only {reply.tokens.input:,} tokens. {_LENGTH_REMEDY}")
        if reply.finish == "length":
            raise _OutOfTokens("was cut off")
        if reply.finish == "content_filter":
            raise NoVerdict("was stopped by the provider's filter")
        said = self._masker.data(self._key_masker.data(read_reply(reply.text, request), None), None)
        used = {
            "temperature": f"{options['temperature']:g}" if "temperature" in options else "default",
            "reply": "schema" if "response_format" in options else "text",
        }
        return Verdict(*interpret(said, request.rubric), self._shown(reply.model), used, cost, seconds)

    def _leave_out_option(self, fault: Fault, options: dict[str, Any]) -> None:
        named = [name for name in options if re.search(_OPTION_WORDS[name], fault.message, re.IGNORECASE)]
        if fault.status not in (400, 422) or not named:
            raise Stopped(self._explain(fault))
        self._refused.add(named[0])

    def _explain(self, fault: Fault) -> str:
        said = self._shown(fault.message)
        if _is_passing(fault):
            return f"The judge keeps failing: `{said}`. {_PASSING_REMEDIES.get(fault.status, _OUTAGE_REMEDY)}"
        too_long = re.search(r"(?i)context.?(window|length|size)|too (long|large)", fault.message)
        remedy = _ACCOUNT_REMEDIES.get(fault.status, _LENGTH_REMEDY if too_long else "Check the `judge` settings.")
        return f"The judge answered {fault.status}: `{said}`. {remedy}"

    def _shown(self, text: str) -> str:
        return self._masker.excerpt(self._key_masker.mask(text), 200).replace("`", "'")


def _is_passing(fault: Fault) -> bool:
    if fault.status == 429:
        return "insufficient_quota" not in fault.message and "exceeded your current quota" not in fault.message
    return fault.status in (408, 409) or not 400 <= fault.status < 500


def _backoff(attempts: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** (attempts - 1), LONGEST_BACKOFF) * random.uniform(0.5, 1)


def _fills_a_window(request: Request, tokens_read: int) -> bool:
    """Ollama silently drops what does not fit its context window, and then reports just that many tokens."""
    return tokens_read % 1024 == 0 and 2048 <= tokens_read < len(request.system) + len(request.user)
