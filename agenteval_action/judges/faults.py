"""What a failed call means: whether to try again, and what to tell the user."""

import re
from dataclasses import dataclass

LENGTH_REMEDY = "Lower `judge.max_trace_characters`, or give the judge a larger context window."
_KEY_REMEDY = "Set the provider's key in the environment, or `judge.api_key`, and check that it may use this model."
_CREDIT_REMEDY = "Add credit to the provider's account."
_OUTAGE_REMEDY = "Check `judge.api_base` and the provider's status, then run again."
_ACCOUNT_REMEDIES = {
    401: _KEY_REMEDY,
    402: _CREDIT_REMEDY,
    403: _KEY_REMEDY,
    404: "Check `judge.model` and `judge.api_base`.",
    429: _CREDIT_REMEDY,
}
_PASSING_REMEDIES = {
    408: "Raise `judge.timeout`, or lower `judge.concurrency`.",
    429: "Lower `judge.concurrency`, or set `judge.requests_per_minute`.",
}
_OPTION_WORDS = {
    "temperature": r"temperature",
    "response_format": r"response_format|json_schema|output_format|output_config|tool_choice|structured output",
}


@dataclass(slots=True)
class Fault(Exception):
    status: int
    message: str
    retry_after: float | None
    sent: bool  # False: litellm itself turned the call down
    maybe_billed: bool  # the provider may have done the work, though we got nothing

    @property
    def is_passing(self) -> bool:
        if self.status == 429:
            return not self._says(r"insufficient_quota|exceeded your current quota.*openai")
        return self.status in (408, 409) or not 400 <= self.status < 500

    @property
    def is_about_the_account(self) -> bool:
        return self.status in _ACCOUNT_REMEDIES

    @property
    def may_be_about_an_option(self) -> bool:
        return self.status in (400, 422) and not self._is_about_length

    def names(self, option: str) -> bool:
        return self._says(_OPTION_WORDS[option])

    def explained(self, quoted: str) -> str:
        """`quoted` is the message, made fit to show."""
        if self.is_passing:
            return f"The judge keeps failing: `{quoted}`. {_PASSING_REMEDIES.get(self.status, _OUTAGE_REMEDY)}"
        other = LENGTH_REMEDY if self._is_about_length else "Check the `judge` settings."
        return f"The judge answered {self.status}: `{quoted}`. {_ACCOUNT_REMEDIES.get(self.status, other)}"

    @property
    def _is_about_length(self) -> bool:
        return self._says(r"context.?(window|length|size)|too (long|large)")

    def _says(self, pattern: str) -> bool:
        return re.search(pattern, self.message, re.IGNORECASE) is not None
