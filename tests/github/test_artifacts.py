import pytest

from agenteval_action import limits
from agenteval_action.errors import LimitExceeded, UnreadableFile
from agenteval_action.github import artifacts
from tests.support.fake_github.repository import zipped


def test_only_the_default_branch_of_this_repository_is_trusted(hub, client):
    def upload(event, **run):
        return hub.add_artifact(hub.add_run(event, "abc", **run)["id"], "results", b"")

    older_run = hub.add_run("push", "abc")
    newer = upload("schedule")
    older = hub.add_artifact(older_run["id"], "results", b"")  # a slow run uploads last
    upload("push")["expired"] = True
    upload("pull_request", fork=True)
    upload("push", branch="feature")
    upload("workflow_run")
    upload("pull_request_target")
    assert [each["id"] for each in artifacts.trusted(client, "results", "main")] == [newer["id"], older["id"]]


def test_a_second_attempt_replaces_the_first(hub, client):
    run = hub.add_run("push", "abc")["id"]
    hub.add_artifact(run, "results", b"")
    again = hub.add_artifact(run, "results", b"")
    assert [artifact["id"] for artifact in artifacts.of_run(client, run)] == [again["id"]]


def test_a_damaged_or_swollen_archive_is_refused(hub, client, monkeypatch):
    run, packed = hub.add_run("push", "abc")["id"], zipped({"results.json": b" " * 5000})
    with pytest.raises(UnreadableFile):
        artifacts.read_files(client, hub.add_artifact(run, "cut", packed[:-30]), "results.json")
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 4000)
    with pytest.raises(LimitExceeded):
        artifacts.read_files(client, hub.add_artifact(run, "big", packed), "results.json")
