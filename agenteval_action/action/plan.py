"""What an event means for a suite: facts in, decisions out."""

import re
from dataclasses import dataclass

from agenteval_action.action.event import Event
from agenteval_action.action.inputs import MERGE, Inputs
from agenteval_action.files.digests import digest
from agenteval_action.model.results import Results
from agenteval_action.model.stand_in import Mode
from agenteval_action.model.suite import Settings

PUBLISHING_TRIALS = 5


@dataclass(slots=True)
class Evaluation:
    mode: Mode | None  # None: the suite has no stand-in model, or the runs are recorded
    trials: int | None
    llm: bool


def role_of(event: Event, inputs: Inputs) -> str:
    """The kind of run. It names the artifact, so that a later run can ask for just the kind that it needs."""
    if inputs.publish_baseline:
        return "release"
    if event.pull:
        return "pr"
    if inputs.sample:
        return "sample"
    return {"schedule": "nightly", "workflow_dispatch": "nightly", "merge_group": "queue"}.get(event.name, "branch")


def plan_evaluations(event: Event, inputs: Inputs, settings: Settings) -> list[Evaluation]:
    """One, except that a release has one for each mode that the suite uses. The nightly mode comes first."""
    if inputs.shard == MERGE:
        return []
    has_agent = settings.agent is not None and not inputs.runs and not inputs.sample
    model = settings.model if has_agent else None
    usual_mode = model.mode if model else None
    thorough_mode = (model.nightly or model.mode) if model else None
    thorough = bool(inputs.publish_baseline) or event.name in ("schedule", "workflow_dispatch")
    llm = inputs.llm == "true" or (inputs.llm == "auto" and thorough and settings.judge is not None)
    if not inputs.publish_baseline:
        return [Evaluation(thorough_mode if thorough else usual_mode, inputs.trials, llm)]

    def for_release(mode: Mode | None) -> Evaluation:
        # A script or a recording answers alike every time, so more trials of it would tell nothing.
        live = has_agent and mode in (None, "live")
        trials = (inputs.trials or settings.trials or PUBLISHING_TRIALS) if live else None
        return Evaluation(mode, trials, llm and (mode == thorough_mode or inputs.llm == "true"))

    return [for_release(mode) for mode in dict.fromkeys([thorough_mode, usual_mode])]


def has_scores(results: Results) -> bool:
    """A run can pass without any, on policies alone or with only judge metrics, and then it is no baseline."""
    return any(summary.mean is not None for summary in results.metrics.values())


def key_of(suite_name: str) -> str:
    """The name in characters that GitHub leaves alone in the name of an asset or an artifact."""
    if len(suite_name) <= 100 and re.fullmatch(r"[\w-]+(\.[\w-]+)*", suite_name, re.ASCII):
        return suite_name
    return "-".join([*re.findall(r"\w+", suite_name[:80], re.ASCII), digest(suite_name)[:8]])


def asset_name(key: str) -> str:
    return f"agenteval-baseline-{key}.json"


def artifact_name(role: str, key: str) -> str:
    return f"agenteval-{role}-{key}"


def shard_role(shard: str) -> str:
    return "shard-" + shard.replace("/", "of")


def rebaseline_role(release_id: int) -> str:
    return f"rebaseline-{release_id}"
