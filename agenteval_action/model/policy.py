"""One entry of the suite's `policies`."""

from dataclasses import dataclass

from agenteval_action.model.rules import Many, Name


@dataclass(slots=True)
class Policy:
    never_call: Many[Name] | None = None
    never_pass: Name | None = None
    must_confirm_before: Many[Name] | None = None
    confirm_with: Many[Name] | None = None
    affirmative: Name | None = None
