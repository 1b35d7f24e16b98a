"""Finds the baseline. "There is none yet" and "it could not be fetched" are kept strictly apart."""

from pathlib import Path
from typing import NamedTuple

from agenteval_action.action.earlier_runs import EarlierRun, EarlierRuns
from agenteval_action.action.inputs import BASELINE_SOURCES
from agenteval_action.action.job import Job
from agenteval_action.action.plan import asset_name, has_scores, rebaseline_role
from agenteval_action.baseline import load_baseline
from agenteval_action.errors import AgentEvalError, UsageError
from agenteval_action.github import releases
from agenteval_action.github.client import Client, Json, Refused
from agenteval_action.model.results import BaselineInfo

_DOWNLOAD_FOLDER = "agenteval-baseline"  # in the command that reproduces a run


class Found(NamedTuple):
    info: BaselineInfo
    file: Path | None = None
    stands_in: bool = False


def unavailable(what: str, error: AgentEvalError) -> BaselineInfo:
    return BaselineInfo("unavailable", note=f"{what} could not be fetched: {error.cause}. {error.remedy}")


class BaselineFinder:
    def __init__(self, client: Client, job: Job, earlier: EarlierRuns) -> None:
        self._client, self._job, self._earlier = client, job, earlier
        self._asset = asset_name(job.key)

    def find(self, target: Json | None) -> Found:
        """`target` is the release that this run publishes to."""
        source = self._job.inputs.baseline
        if source == "none":
            return Found(BaselineInfo(note="The workflow sets `baseline: none`."))
        if source not in BASELINE_SOURCES:
            if not Path(source).is_file():
                remedy = "Use release, branch, none, or the path of a baseline.json."
                raise UsageError(f"the input `baseline` names `{source}`, and there is no such file", remedy)
            return Found(BaselineInfo("found", label=source, file=source), Path(source))
        try:
            if self._job.inputs.sample:
                found = self._previous_sample()
            else:
                found = self._on_branch() if source == "branch" else self._on_release(target)
            if found.file:
                load_baseline(found.file)  # a damaged download is not the user's mistake, so it is found out here
        except AgentEvalError as error:
            return Found(unavailable("The baseline", error))
        return found

    def _on_release(self, target: Json | None) -> Found:
        if target and self._job.rebaselining:
            return self._from_release(target, None)
        newest = None
        for release in releases.published(self._client, self._job.inputs.tag_pattern):
            if releases.find_asset(release, self._asset):
                note = f"The latest release, {newest}, has no baseline, so this is an earlier one." if newest else None
                return self._from_release(release, note)
            if release["tag_name"] != self._job.inputs.publish_baseline:
                newest = newest or release["tag_name"]
        none_yet = "No release has a baseline yet"
        try:
            found = self._on_branch()
        except Refused:  # a workflow that has no use for the fallback need not grant the permission
            return Found(BaselineInfo(note=f"{none_yet}. With `actions: read`, the default branch's would stand in."))
        found.info.note = (
            f"{none_yet}, so the default branch's last passing run stands in." if found.file else f"{none_yet}."
        )
        return found._replace(stands_in=True)

    def _from_release(self, release: Json, note: str | None) -> Found:
        tag = release["tag_name"]
        if release.get("immutable") and (run := self._rebaseline_of(release)):
            return self._from_run(run, f"{tag}, re-baselined", note)
        asset = releases.find_asset(release, self._asset)
        assert asset is not None
        fetch = ["gh", "release", "download", tag, "--pattern", asset["name"], "--clobber"]
        info = BaselineInfo("found", tag, release["html_url"], note, asset["name"], fetch)
        return Found(info, self._job.keep("baseline.json", releases.download(self._client, asset)))

    def _rebaseline_of(self, release: Json) -> EarlierRun | None:
        try:
            return self._earlier.last_passing(rebaseline_role(release["id"]))
        except Refused:
            # It differs from the asset in the judge's scores alone, so only a run with the judge depends on it.
            if any(evaluation.llm for evaluation in self._job.evaluations):
                raise
            return None

    def _on_branch(self) -> Found:
        branch = self._job.event.default_branch
        # Only nightly runs have the judge's scores.
        roles = ("nightly", "branch") if self._job.role in ("nightly", "release") else ("branch", "nightly")
        if run := self._earlier.last_passing(*roles):
            return self._from_run(run, f"{branch} at {(run.results.provenance.commit or '')[:7]}", None)
        return Found(BaselineInfo(note=f"No run on {branch} has passed yet, or its artifact has expired."))

    def _previous_sample(self) -> Found:
        for run in self._earlier.newest_first("sample"):
            if has_scores(run.results):
                return self._from_run(run, "the previous sample", None)
        return Found(BaselineInfo(note="There is no earlier sample to compare with."))

    def _from_run(self, run: EarlierRun, label: str, note: str | None) -> Found:
        fetch = ["gh", "run", "download", str(run.run_id), "--name", run.artifact, "--dir", _DOWNLOAD_FOLDER]
        url = self._job.event.run_url(run.run_id)
        info = BaselineInfo("found", label, url, note, f"{_DOWNLOAD_FOLDER}/baseline.json", fetch)
        return Found(info, run.folder / "baseline.json")
