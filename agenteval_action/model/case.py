"""A case as the suite states it."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from agenteval_action import limits
from agenteval_action.errors import Location
from agenteval_action.model.rules import (
    DERIVED,
    Amount,
    Bounds,
    Count,
    Many,
    Name,
    PerMetric,
    Shorthand,
    Text,
    under_key,
)
from agenteval_action.model.stand_in import Script


@dataclass(slots=True)
class ExpectedCall:
    name: Annotated[str, Bounds(min_length=1)]
    arguments: dict[str, Any] = field(default_factory=dict)
    fails: bool = False


ExpectedCalls = Annotated[
    list[Annotated[ExpectedCall, under_key("name")]],
    Bounds(max_length=limits.EXPECTED_CALLS),
    Shorthand(lambda value: [value] if isinstance(value, str | dict) else value, str),
]
Phrase = Name | dict[Literal["$regex"], str]


@dataclass(slots=True)
class Expect:
    tools: ExpectedCalls | None = None  # None: not checked. Empty: no call is allowed.
    order: Literal["any", "in_order", "exact"] = "any"
    extra_calls: Literal["allow", "forbid"] = "allow"
    forbidden_tools: Many[Name] | None = None
    required_arguments: dict[str, Many[Name]] | None = None
    optimal_calls: Count | None = None
    must_contain: Many[Phrase] | None = None
    must_not_contain: Many[Phrase] | None = None
    json: bool | dict[str, Any] = False
    reference: Text | None = None
    refuse: bool | None = None  # for llm_refusal: whether the agent should decline
    max_duration_ms: Amount | None = None
    max_cost_usd: Amount | None = None
    max_tokens: Count | None = None


@dataclass(slots=True)
class Case:
    id: Name
    input: Text | dict[str, Any] | None = None
    turns: Annotated[list[Text], Bounds(min_length=1)] | None = None
    tags: Many[Name] | None = None
    context: Many[Text] | None = None
    script: Script | None = None
    known_failure: Name | bool | None = None
    floor: PerMetric | None = None
    expect: Expect = field(default_factory=Expect)
    location: Location = field(default=Location(""), metadata=DERIVED)
