"""One entry of the suite's `policies`."""

from dataclasses import dataclass

from agenteval_action.model.rules import Many, Name

_RULES = ("never_call", "never_pass", "must_confirm_before")


@dataclass(slots=True)
class Policy:
    never_call: Many[Name] | None = None
    never_pass: Name | None = None
    must_confirm_before: Many[Name] | None = None
    confirm_with: Many[Name] | None = None
    affirmative: Name | None = None

    def __post_init__(self) -> None:
        for key in ("confirm_with", "affirmative"):
            if getattr(self, key) is not None and self.must_confirm_before is None:
                raise ValueError(f"`{key}` needs `must_confirm_before`", "Put both keys in one entry, under one dash.")
        rules = [rule for rule in _RULES if getattr(self, rule) is not None]
        if not rules:
            raise ValueError("the policy has no rule", f"Give it one of: {', '.join(_RULES)}.")
        if len(rules) > 1:
            raise ValueError(f"`{rules[0]}` and `{rules[1]}` are in one policy", "Start each rule with its own dash.")
        for key in ("never_call", "must_confirm_before", "confirm_with"):
            tools = getattr(self, key)
            if tools == []:
                raise ValueError(f"`{key}` names no tool", "List at least one, or remove the key.")
            # No tool has such a name, so the policy would hold whatever the agent did.
            if joined := next((tool for tool in tools or () if "," in tool), None):
                raise ValueError(f"`{key}` has several names in one text", f"Write them as a list: `[{joined}]`.")
