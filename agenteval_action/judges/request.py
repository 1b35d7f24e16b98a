"""One question to the judge, and the key that it is cached under."""

import hashlib
from dataclasses import dataclass
from typing import Any

from agenteval_action.judges.record import Record, Recorder
from agenteval_action.judges.rubrics import FORMS, Rubric, instructions, rubric_digest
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


def build_request(case: Case, run: Run, rubric: Rubric, settings: JudgeSettings, recorder: Recorder) -> Request | None:
    """None where the rubric does not apply. Raises LimitExceeded for a run that cannot be made to fit."""
    if not (rubric.fits_case(case) and rubric.fits_run(case, run)):
        return None
    record = recorder.write(case, run, rubric.sees)
    system, closing = instructions(rubric)
    if rubric.question:
        system = recorder.masker.mask(system)
    user = f"<record>\n{record.text}\n</record>\n\n{closing}"
    sent = [settings.model, settings.api_base, float(settings.temperature), settings.max_tokens]
    key = hashlib.sha256(f"{sent}\0{rubric_digest(rubric)}\0{user}".encode()).hexdigest()
    return Request(rubric, record, system, user, key)
