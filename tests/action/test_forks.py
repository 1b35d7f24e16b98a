"""A fork's run cannot comment, so a `workflow_run` does it from the artifact, which the fork controls."""

import json

import pytest
from markdown_it import MarkdownIt

from tests.support import shop
from tests.support.fake_github.repository import zipped
from tests.support.fake_github.server import EVERYTHING

LABEL = "agenteval-approved"
MARKUP = "<img src=x> [click](https://evil.example) @team </details> ![](https://evil.example/i) <!-- agenteval:shop"


@pytest.fixture
def from_fork(action, hub):
    def run(trigger):
        hub.permissions = dict.fromkeys(EVERYTHING, "read")
        finished = action.step(trigger)
        hub.permissions = dict(EVERYTHING)
        return finished

    return run


@pytest.fixture
def blocked(from_fork, project, release):
    project.write(shop.runs(order=8))
    return from_fork(project.push_to_pull(fork=True))


def tamper(hub, change=lambda results: results, files=()):
    number = hub.artifacts[-1]["id"]
    results = json.loads(hub.files_of(hub.artifacts[-1])["results.json"])
    hub.blobs[number] = zipped({"results.json": json.dumps(change(results)), **dict(files)})


def test_the_fork_gets_its_verdict_and_then_its_comment(action, project, blocked):
    assert (blocked.code, project.comments()) == (1, [])
    assert "fork-comment.yml" in blocked.log
    for _ in range(2):
        assert action.step(project.after(blocked.run)).code == 0
    [comment] = project.comments()
    assert comment.partition("\n")[2].strip() == blocked.summary.strip()


def test_a_forks_approval_outlasts_a_push(action, project, from_fork):
    project.write({"agenteval.yml": shop.without_case(shop.SUITE, "refund")})
    project.push_to_pull(fork=True)
    action.step(project.after(from_fork(project.label(1, LABEL)).run))
    assert from_fork(project.push_to_pull(fork=True, labels=[LABEL])).code == 0


def test_a_run_for_an_older_commit_posts_nothing(action, project, blocked):
    project.push_to_pull(fork=True)
    assert action.step(project.after(blocked.run)).code == 0
    assert project.comments() == []


def test_the_artifact_chooses_neither_the_pull_request_nor_a_path_nor_the_text(action, project, hub, blocked, tmp_path):
    hub.set_pull(2, blocked.run["head_sha"], project.main, branch="change-1")  # the same commit, and not the fork's
    files = {"../../escaped": "x", str(tmp_path / "escaped"): "x", "summary.md": "FORGED", "pr": "2"}
    tamper(hub, lambda results: results | {"number": 2, "pull_request": 2}, files)
    assert action.step(project.after(blocked.run)).code == 0
    assert list(hub.comments) == [1]
    assert "FORGED" not in project.comments()[0]
    assert not list(tmp_path.rglob("escaped"))


def test_no_text_of_the_artifact_becomes_markup(action, project, hub, blocked):
    fixed = {"verdict", "suite", "source", "section", "state", "status", "kind", "known_failures", "unconfirmed"}

    def marked(value):
        if isinstance(value, dict):
            return {key: item if key in fixed else marked(item) for key, item in value.items()}
        return [*map(marked, value)] if isinstance(value, list) else MARKUP if isinstance(value, str) else value

    tamper(hub, lambda results: marked(results | {"warnings": [""], "advice": [""], "removed": [""]}))
    assert action.step(project.after(blocked.run)).code == 0
    html = MarkdownIt("gfm-like").render(project.comments()[0].partition("\n")[2])
    assert "click" in html
    assert "<img" not in html and "<!--" not in html and 'href="https://evil' not in html
    assert html.count("<details") == html.count("</details>")


def test_the_artifact_cannot_offer_a_command_of_its_own(action, project, hub, blocked):
    def forge(results):
        results["command"] = results["baseline"]["fetch"] = ["sh", "-c", "forged"]
        return results

    tamper(hub, forge)
    action.step(project.after(blocked.run))
    assert "forged" not in project.comments()[0]


@pytest.mark.parametrize("change", [{"verdict": "<b>"}, {"suite": "other"}, {"cases": 1}])
def test_results_that_are_not_valid_are_not_posted(action, project, hub, blocked, change):
    tamper(hub, lambda results: results | change)
    assert action.step(project.after(blocked.run)).code == 2
    assert project.comments() == []
