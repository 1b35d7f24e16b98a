"""The action's inputs, which `action.yml` passes as variables. Every one arrives as text."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from agenteval_action import limits
from agenteval_action.errors import UsageError, did_you_mean

PREFIX = "AGENTEVAL_ACTION_"
MERGE = "merge"
BASELINE_SOURCES = ("release", "branch", "none")


@dataclass(slots=True)
class Inputs:
    suite: str = "agenteval.yml"
    runs: list[str] = field(default_factory=list)
    llm: str = "auto"
    baseline: str = "release"
    tag_pattern: str = ""
    publish_baseline: str = ""
    judge_from: str = ""
    trials: int | None = None
    shard: str = ""
    sample: float | None = None
    name: str = ""
    comment: str = "always"
    template: str = ""
    fail_on_violation: bool = True
    upload_artifact: bool = True
    is_workflow_token: bool = True

    @property
    def is_one_shard(self) -> bool:
        return self.shard not in ("", MERGE)


def read_inputs(environ: Mapping[str, str]) -> Inputs:
    def text(name: str) -> str:
        return environ.get(PREFIX + name.upper().replace("-", "_"), "").strip()

    def choice(name: str, *choices: str) -> str:
        """The first is the default."""
        value = text(name).lower() or choices[0]
        if value not in choices:
            raise _refused(name, text(name), did_you_mean(value, choices))
        return value

    baseline = text("baseline") or "release"
    inputs = Inputs(
        suite=text("suite") or "agenteval.yml",
        runs=[line.strip() for line in text("runs").splitlines() if line.strip()],
        llm=choice("llm", "auto", "true", "false"),
        baseline=baseline.lower() if baseline.lower() in BASELINE_SOURCES else baseline,
        tag_pattern=text("tag-pattern"),
        publish_baseline=text("publish-baseline").removeprefix("refs/tags/"),
        judge_from=text("judge-from"),
        trials=_trials(text("trials")),
        shard=_shard(text("shard")),
        sample=_sample(text("sample")),
        name=text("name"),
        comment=choice("comment", "always", "on-change", "never"),
        template=text("template"),
        fail_on_violation=choice("fail-on-violation", "true", "false") == "true",
        upload_artifact=choice("upload-artifact", "true", "false") == "true",
        is_workflow_token=choice("is-workflow-token", "true", "false") == "true",
    )
    _refuse_contradictions(inputs)
    return inputs


def _trials(text: str) -> int | None:
    if text and not (text.isdecimal() and 1 <= int(text) <= limits.TRIALS):
        raise _refused("trials", text, f"It must be a whole number from 1 to {limits.TRIALS:,}.")
    return int(text) if text else None


def _shard(text: str) -> str:
    if text.lower() in ("", MERGE):
        return text.lower()
    parts = re.fullmatch(r"(\d+) */ *(\d+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise _refused("shard", text, "Use I/N, counting from 1, such as 2/3; or `merge` in the job that joins them.")
    return f"{int(parts[1])}/{int(parts[2])}"


def _sample(text: str) -> float | None:
    if not text:
        return None
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0 < rate <= 1:
        raise _refused("sample", text, "It must be a share above 0 and up to 1, such as 0.05.")
    return rate


def _refuse_contradictions(inputs: Inputs) -> None:
    if inputs.sample and inputs.publish_baseline:
        raise UsageError("a sample of traces cannot be a release's baseline", "Drop `sample` or `publish-baseline`.")
    if inputs.is_one_shard and not inputs.upload_artifact:
        raise UsageError("shards reach the merging job as artifacts", "Drop `upload-artifact: false`, or `shard`.")


def _refused(name: str, value: str, remedy: str) -> UsageError:
    return UsageError(f"the input `{name}` cannot be `{value}`", remedy)
