"""One question to the judge, and the key that it is cached under."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from agenteval_action.judges.record import Record, Recorder
from agenteval_action.judges.rubrics import FORMS, Rubric, closing, opening, rubric_digest
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.run import Run, Tokens

FRAMING_TOKENS = 1000  # what a provider adds for roles and the reply's schema, at most


@dataclass(slots=True)
class Request:
    rubric: Rubric
    record: Record
    system: str
    user: str
    key: str

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]

    @property
    def response_format(self) -> dict[str, Any]:
        keys = FORMS[self.rubric.form]
        schema = {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}
        return {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}

    def most_tokens(self, max_tokens: int) -> Tokens:
        """What a call can be billed for. No token is shorter than a byte."""
        return Tokens(len(self.system.encode()) + len(self.user.encode()) + FRAMING_TOKENS, max_tokens)


def build_request(case: Case, run: Run, rubric: Rubric, settings: JudgeSettings, recorder: Recorder) -> Request:
    """Raises LimitExceeded for a run that cannot be made to fit."""
    record = recorder.write(case, run, rubric.sees)
    system = recorder.masker.mask(opening(rubric)) if rubric.question else opening(rubric)
    user = _user_message(record.text, rubric, run)
    return Request(rubric, record, system, user, _key(user, rubric, settings))


def unmasked_key(case: Case, run: Run, rubric: Rubric, settings: JudgeSettings, recorder: Recorder) -> str | None:
    """The request's key if nothing needs masking or shortening. Masking costs more than all the rest of a cache hit."""
    text = recorder.unmasked(case, run, rubric.sees)
    fits = len(text) <= settings.max_trace_characters
    return _key(_user_message(text, rubric, run), rubric, settings) if fits else None


def with_address(settings: JudgeSettings, environ: Mapping[str, str]) -> JudgeSettings:
    """For keys. litellm also takes the address from the environment, and another server is another judge."""
    vendor = settings.model.partition("/")[0].upper() if "/" in settings.model else "OPENAI"
    addresses = filter(None, (environ.get(f"{vendor}_{name}") for name in ("API_BASE", "BASE_URL")))
    return replace(settings, api_base=settings.api_base or " ".join(addresses) or None)


def _user_message(record: str, rubric: Rubric, run: Run) -> str:
    return f"<record>\n{record}\n</record>\n\n{closing(rubric, run)}"


def _key(user: str, rubric: Rubric, settings: JudgeSettings) -> str:
    sent = [settings.model, settings.api_base, float(settings.temperature), settings.max_tokens]
    return hashlib.sha256(f"{sent}\0{rubric_digest(rubric)}\0{user}".encode()).hexdigest()
