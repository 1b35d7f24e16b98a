"""On `workflow_run`: posts the comment for a run whose own token could not.

A fork controls every byte of the artifact. So the pull request and the commit come from GitHub alone, the results are
validated as data, and they are rendered with the default branch's template.
"""

import re
from datetime import datetime
from pathlib import Path

from agenteval_action.action.comment import READ, Thread
from agenteval_action.action.event import Event, PullRequest
from agenteval_action.action.inputs import Inputs
from agenteval_action.action.outcomes import outcome_of
from agenteval_action.action.plan import artifact_name, key_of
from agenteval_action.action.runner import annotate
from agenteval_action.baseline import load_results
from agenteval_action.errors import InvalidValue
from agenteval_action.files.disk import write_atomically
from agenteval_action.github import artifacts
from agenteval_action.github.client import Client, Json
from agenteval_action.github.posts import Author
from agenteval_action.model.results import Results
from agenteval_action.reports import Links

MOST_SUITES = 10  # of one run, so that a fork cannot flood its pull request


def relay(client: Client, inputs: Inputs, event: Event, run: Json, folder: Path) -> None:
    if run["event"] != "pull_request":
        annotate("warning", "Nothing was checked: on `workflow_run` the action only posts a pull request's comment.")
        return
    pull = _pull_request_of(client, run, event.default_branch)
    if pull is None or inputs.comment == "never":
        print("There is nothing to post: that run was not for the latest commit of an open pull request.")
        return
    prefix = artifact_name("pr", "")
    found = [artifact for artifact in artifacts.of_run(client, run["id"]) if artifact["name"].startswith(prefix)]
    if not found:
        print("There is nothing to post: that run left no results.")
    links = Links(event.repository_url, pull.head, event.run_url(run["id"]))
    started = int(datetime.fromisoformat(run["run_started_at"].replace("Z", "+00:00")).timestamp())
    author = Author(client, inputs.is_workflow_token)
    for artifact in found[:MOST_SUITES]:
        path = folder / "results.json"
        write_atomically(path, artifacts.read_files(client, artifact, path.name).get(path.name, b""))
        results = load_results(path)
        if artifact["name"] != prefix + key_of(results.suite):
            raise InvalidValue("an artifact holds the results of another suite than it names", "It was not posted.")
        _distrust(results, pull)
        outcome = outcome_of(results, Path(inputs.template) if inputs.template else None, links)
        print(Thread(client, author, pull, key_of(results.suite)).post(outcome, started, inputs.comment))


def _pull_request_of(client: Client, run: Json, default_branch: str) -> PullRequest | None:
    source = run["head_repository"]
    if not source:
        return None
    matches = [
        pull
        for pull in client.pages(
            "pulls", needs=READ, state="open", head=f"{source['owner']['login']}:{run['head_branch']}"
        )
        if pull["head"]["sha"] == run["head_sha"] and (pull["head"]["repo"] or {}).get("id") == source["id"]
    ]
    pull = min(matches, key=lambda each: each["base"]["ref"] != default_branch, default=None)
    return PullRequest(pull["number"], pull["head"]["sha"], pull["base"]["sha"]) if pull else None


def _distrust(results: Results, pull: PullRequest) -> None:
    """Drop what would let a fork name another commit, or invite a reader to run a command of its choice."""
    results.provenance.commit = pull.head
    baseline = results.baseline
    downloads = r"gh (release download \w\S* --pattern \S+ --clobber|run download \d+ --name \S+ --dir [\w-]+)"
    if not re.fullmatch(downloads, " ".join(baseline.fetch or [])):
        baseline.fetch = None
    if results.command[:2] != ["agenteval", "run"]:
        results.command = ["agenteval", "run"]
