"""The facts about this workflow run that the action acts on."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agenteval_action.errors import UsageError
from agenteval_action.files.disk import read_bytes
from agenteval_action.files.json_text import parse_json
from agenteval_action.gate.suite_rules import APPROVAL_LABEL


@dataclass(slots=True)
class PullRequest:
    number: int
    head: str
    base: str
    read_only: bool = False  # from a fork or from Dependabot, whose token cannot comment
    labelled: bool = False  # it carries the approval label
    just_labelled: bool = False  # adding that label started this run, so it is meant for this very commit


@dataclass(slots=True)
class Event:
    name: str
    repository: str
    server_url: str = "https://github.com"
    api_url: str = "https://api.github.com"
    run_id: int = 0
    sha: str = ""
    default_branch: str = "main"
    on_default_branch: bool = False
    started: int = 0  # in seconds since 1970; of two runs for one commit, the later has the last word
    pull: PullRequest | None = None

    @property
    def commit(self) -> str:
        """What a reader knows as the commit. On a pull request, `sha` is a merge that nobody made."""
        return self.pull.head if self.pull else self.sha

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    def run_url(self, run_id: int | None = None) -> str:
        return f"{self.repository_url}/actions/runs/{run_id or self.run_id}"


def read_payload(environ: Mapping[str, str]) -> dict[str, Any]:
    payload: dict[str, Any] = parse_json(read_bytes(Path(environ["GITHUB_EVENT_PATH"])))
    return payload


def read_event(environ: Mapping[str, str], payload: dict[str, Any]) -> Event:
    name = environ["GITHUB_EVENT_NAME"]
    if name == "pull_request_target":
        raise UsageError(
            "`pull_request_target` would either check the base branch's agent or run a fork's code with your secrets",
            "Use `pull_request`, and the starter workflow fork-comment.yml to comment on forks' pull requests.",
        )
    ref = environ.get("GITHUB_REF", "")
    # A schedule's payload may name no repository, but a schedule runs on the default branch alone.
    default_branch = payload.get("repository", {}).get("default_branch") or ref.removeprefix("refs/heads/")
    pull = _pull_request(environ, payload) if name == "pull_request" else None
    return Event(
        name=name,
        repository=environ["GITHUB_REPOSITORY"],
        server_url=environ["GITHUB_SERVER_URL"].rstrip("/"),
        api_url=environ["GITHUB_API_URL"],
        run_id=int(environ["GITHUB_RUN_ID"]),
        sha=environ.get("GITHUB_SHA", ""),
        default_branch=default_branch,
        on_default_branch=name == "schedule" or (ref == f"refs/heads/{default_branch}" and not pull),
        started=int(time.time()),
        pull=pull,
    )


def _pull_request(environ: Mapping[str, str], payload: dict[str, Any]) -> PullRequest:
    pull = payload["pull_request"]
    source = (pull["head"].get("repo") or {}).get("full_name")
    return PullRequest(
        number=pull["number"],
        head=pull["head"]["sha"],
        base=pull["base"]["sha"],
        read_only=source != environ["GITHUB_REPOSITORY"] or environ.get("GITHUB_ACTOR") == "dependabot[bot]",
        labelled=any(_is_approval(label) for label in pull.get("labels", [])),
        just_labelled=payload.get("action") == "labeled" and _is_approval(payload.get("label")),
    )


def _is_approval(label: dict[str, Any] | None) -> bool:
    return label is not None and label["name"].lower() == APPROVAL_LABEL
