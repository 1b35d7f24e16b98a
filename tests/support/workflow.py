"""A user's repository on the fake GitHub, and the events that start its workflows."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.fake_github import REPOSITORY


@dataclass
class Trigger:
    name: str
    payload: dict
    sha: str
    run: dict
    ref: str = "refs/heads/main"


@dataclass
class Finished:
    """One use of the action."""

    code: int
    outputs: dict = field(default_factory=dict)
    summary: str = ""
    log: str = ""
    run: dict = field(default_factory=dict)

    @property
    def verdict(self):
        return self.outputs.get("verdict") or None


class Project:
    """Its files on the disk are the checkout. `commit` tells the fake GitHub of them."""

    def __init__(self, hub, folder):
        self.hub, self.folder = hub, Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.main = None

    def write(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode() if isinstance(text, str) else text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text, f"{name} has no {old!r}"
        self.write({name: text.replace(old, new)})

    def commit(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file() and ".git" not in path.parts]
        return self.hub.add_commit({path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths})

    def merge(self):
        self.main = self.commit()
        return self.main

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, env=environment, check=True, capture_output=True, text=True
        ).stdout.strip()

    def on_main(self, name="push", **payload):
        sha = self.merge()
        return Trigger(name, self.hub.payload(**payload), sha, self.hub.add_run(name, sha))

    def push_tag(self, tag):
        sha, ref = self.merge(), f"refs/tags/{tag}"
        return Trigger("push", self.hub.payload(ref=ref), sha, self.hub.add_run("push", sha, branch=tag), ref)

    def push_to_pull(self, number=1, *, action="synchronize", fork=False, labels=()):
        pull = self.hub.set_pull(number, self.commit(), self.main, fork=fork, branch=f"change-{number}", labels=labels)
        return self._on_pull(pull, action=action)

    def label(self, number, name):
        pull = self.hub.pulls[number]
        pull["labels"].append({"name": name})
        return self._on_pull(pull, action="labeled", label={"name": name})

    def after(self, run):
        """The `workflow_run` event that follows a run."""
        payload = self.hub.payload(action="completed", workflow_run={**run, "pull_requests": []})
        return Trigger("workflow_run", payload, self.main, self.hub.add_run("workflow_run", self.main))

    def comments(self, number=1):
        return [comment["body"] for comment in self.hub.comments.get(number, [])]

    def github_variables(self, trigger):
        return {
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_SERVER_URL": "https://github.com",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": str(trigger.run["id"]),
            "GITHUB_REF": trigger.ref,
        }

    def _on_pull(self, pull, **details):
        head = pull["head"]
        run = self.hub.add_run(
            "pull_request", head["sha"], branch=head["ref"], fork=head["repo"]["full_name"] != REPOSITORY
        )
        payload = self.hub.payload(number=pull["number"], pull_request=pull, **details)
        return Trigger("pull_request", payload, "f" * 40, run, f"refs/pull/{pull['number']}/merge")
