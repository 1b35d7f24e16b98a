"""Rules for the whole suite, which no trial may break. Each is one file and one entry here."""

from agenteval_action.model.policy import Policy
from agenteval_action.model.run import Run
from agenteval_action.model.score import Reason
from agenteval_action.policies import must_confirm, never_call, never_pass

_RULES = {
    "never_call": never_call.breaches,
    "never_pass": never_pass.breaches,
    "must_confirm_before": must_confirm.breaches,
}


def check_policies(policies: list[Policy], run: Run) -> list[Reason]:
    """One reason for each breach, not yet masked."""
    return [
        breach
        for policy in policies
        for rule, breaches in _RULES.items()
        if getattr(policy, rule)
        for breach in breaches(policy, run)
    ]
