"""The results that the default branch's runs left as artifacts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agenteval_action.action.job import Job
from agenteval_action.action.plan import artifact_name, has_scores
from agenteval_action.baseline import load_results
from agenteval_action.github import artifacts
from agenteval_action.github.client import Client
from agenteval_action.model.results import Results


class EarlierRun(NamedTuple):
    run_id: int
    artifact: str
    results: Results
    folder: Path  # holds results.json and baseline.json


class EarlierRuns:
    """The baseline, the history and the latest run are often one artifact, which is downloaded once."""

    def __init__(self, client: Client, job: Job) -> None:
        self._client, self._job = client, job
        self._downloaded: dict[int, Results] = {}

    def newest_first(self, *roles: str) -> Iterator[EarlierRun]:
        """Those of the first role, then those of the next. Cancelled runs are left out."""
        job = self._job
        for role in roles:
            name = artifact_name(role, job.key)
            for artifact in artifacts.trusted(self._client, name, job.event.default_branch):
                folder = Path(job.folder, str(artifact["id"]))
                if artifact["id"] not in self._downloaded:
                    files = artifacts.read_files(self._client, artifact, "results.json", "baseline.json")
                    for file, content in files.items():
                        job.keep(f"{folder.name}/{file}", content)
                    self._downloaded[artifact["id"]] = load_results(folder / "results.json")
                if not (results := self._downloaded[artifact["id"]]).interrupted:
                    yield EarlierRun(artifact["workflow_run"]["id"], name, results, folder)

    def latest(self, *roles: str) -> EarlierRun | None:
        return next(self.newest_first(*roles), None)

    def last_passing(self, *roles: str) -> EarlierRun | None:
        passing = (run for run in self.newest_first(*roles) if run.results.verdict == "pass")
        return next((run for run in passing if has_scores(run.results)), None)
