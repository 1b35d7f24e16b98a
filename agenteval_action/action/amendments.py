"""What the action's inputs change in the suite."""

from collections.abc import Mapping
from pathlib import Path

from agenteval_action.action.inputs import Inputs
from agenteval_action.model.suite import Suite
from agenteval_action.suite import load_suite


def amend(suite: Suite, inputs: Inputs, environ: Mapping[str, str]) -> None:
    suite.settings.name = inputs.name or suite.settings.name
    if inputs.judge_from:
        other = load_suite(Path(inputs.judge_from), False, environ)
        suite.settings.judge = other.settings.judge
        suite.secrets += other.secrets
        suite.unset.pop("judge", None)
        if "judge" in other.unset:
            suite.unset["judge"] = other.unset["judge"]
