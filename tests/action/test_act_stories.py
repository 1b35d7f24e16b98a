"""The real `action.yml` and the starter workflows, under act, against the fake GitHub."""

import json
import shutil

import pytest
import yaml

from agenteval_action.cli import main as agenteval
from tests.support import ROOT, shop
from tests.support.act import ACTION
from tests.support.act.harness import export_action
from tests.support.fake_github import TOKEN
from tests.support.fake_provider import OPENAI_MODEL, FakeProvider

pytestmark = pytest.mark.act
LABEL = "agenteval-approved"
NOT_COMMITTED = shutil.ignore_patterns("__pycache__", "agenteval-results", ".*")

# Tells the test what it was given, and what it could read of its parent.
NOSY_AGENT = """\
import json, os, pathlib, sys
parent = pathlib.Path(f"/proc/{os.getppid()}")
seen = {"environment": dict(os.environ), "python": sys.executable}
seen["parent"] = (parent / "environ").read_text() + (parent / "cmdline").read_text()
pathlib.Path(os.environ["SEEN"]).write_text(json.dumps(seen))
print("Hello.")
"""


def latest_results(hub):
    return json.loads(hub.files_of(hub.artifacts[-1])["results.json"])


@pytest.fixture
def example(project):
    shutil.copytree(ROOT / "examples/support", project.folder, dirs_exist_ok=True, ignore=NOT_COMMITTED)
    project.merge()


def test_a_release_then_a_harmless_change_a_broken_tool_and_its_fix(act, project, hub, example):
    hub.immutable_releases = True
    assert act.starter(project.push_tag("v1"), "release.yml").code == 0
    [release] = hub.releases
    assert (release["draft"], list(hub.assets_of(release))) == (False, ["agenteval-baseline-support.json"])

    def push(number):
        finished = act.starter(project.push_to_pull(number), "pr.yml")  # with no secret
        [comment] = project.comments(number)
        assert "releases/tag/v1" in comment
        return finished.code, finished.verdict, comment

    project.edit("README.md", "# A support agent", "# Our support agent")
    assert push(1)[:2] == (0, "pass")
    project.edit("tools.py", '"total":', '"amount":')
    code, verdict, comment = push(2)
    assert (code, verdict) == (1, "fail")
    assert "issue_refund" in comment
    project.edit("tools.py", "['total']", "['amount']")
    code, verdict, comment = push(2)
    assert (code, verdict) == (0, "pass")
    assert "issue_refund" not in comment


def test_a_failing_release_stays_a_draft_and_a_locked_one_can_be_scored_again(act, project, hub):
    hub.immutable_releases = True
    project.write({**shop.FILES, **shop.runs(order=8)})
    assert act.starter(project.push_tag("v1"), "release.yml").verdict == "fail"
    assert [(release["draft"], release["assets"]) for release in hub.releases] == [(True, [])]
    project.write(shop.runs())
    assert act.starter(project.push_tag("v1"), "release.yml").code == 0
    assert act.starter(project.on_main("workflow_dispatch", inputs={"tag": "v1"}), "rebaseline.yml").code == 0
    assert hub.artifacts[-1]["name"] == f"agenteval-rebaseline-{hub.releases[0]['id']}-shop"


def test_our_own_ci_gates_the_example_with_the_checked_out_action(act, project, hub):
    export_action(project.folder)
    shutil.copytree(ROOT / "examples/support", project.folder / "examples/support", ignore=NOT_COMMITTED)
    job = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]["platforms"]
    hub.permissions = job["permissions"]
    job["strategy"]["matrix"] = {"os": ["ubuntu-latest"], "python": ["3.13"]}
    job["steps"] = [step for step in job["steps"] if "uses" in step]  # the others are these tests
    for trigger in (project.on_main(), project.push_to_pull()):
        assert act.workflow(trigger, {"on": trigger.name, "jobs": {"platforms": job}}).verdict == "pass"
    assert (latest_results(hub)["baseline"]["state"], project.comments()) == ("found", [])


def test_an_edited_prompt_is_reported_stale(act, project, example):
    project.edit("agent.py", "furniture shop", "lamp shop")
    stale = act.starter(project.push_to_pull(), "pr.yml")
    assert (stale.code, stale.verdict) == (1, "inconclusive")  # act's own code, for any job that failed
    [comment] = project.comments()
    assert "stale" in comment and "lamp shop" in comment and "agenteval record" in comment


def test_a_cheaper_model_is_blocked_on_real_runs(act, project, hub, corpus):
    source = corpus / "runs/retail114"
    for name in ("agenteval.yml", "cases.jsonl", "gpt-4.1-mini.jsonl.gz", "gpt-5-nano.jsonl.gz"):
        shutil.copyfile(source / name, project.folder / name)
    hub.add_release("v1")
    assert act.step(project.on_main(), runs="gpt-4.1-mini.jsonl.gz", publish_baseline="v1").code == 0
    blocked = act.step(project.push_to_pull(), runs="gpt-5-nano.jsonl.gz")
    assert (blocked.code, blocked.verdict) == (1, "fail")
    assert "suite" in {violation["kind"] for violation in latest_results(hub)["violations"]}
    [comment] = project.comments()
    assert "code_side_effects" in comment
    (act.folder / "comment.md").write_text(comment)  # to look at


def test_the_agent_gets_the_callers_python_and_no_token(act, project, hub):
    suite = "agent: {command: exec python agent.py}\ncases: [{id: hello, input: Hi, expect: {must_contain: Hello}}]\n"
    # The last two would shadow our imports, if the working folder were on our path.
    project.write({"agenteval.yml": suite, "agent.py": NOSY_AGENT, "yaml.py": "1/0", "venv.py": "1/0"})
    project.merge()
    seen, state = act.folder / "seen.json", 'echo "$PATH $(command -v python) $VIRTUAL_ENV"'
    steps = [
        {"uses": "actions/checkout@v7"},
        {"run": f"{state} > before"},
        {"id": "gate", "uses": ACTION, "env": {"SEEN": str(seen)}},
        {"run": f"{state} | diff before - && test -s '${{{{ steps.gate.outputs.junit }}}}'"},
    ]
    finished = act.job(project.push_to_pull(), steps)
    assert (finished.code, finished.verdict) == (0, "pass")
    assert "agenteval_action.action" in json.loads(seen.read_text())["parent"]
    assert "agenteval-python" not in json.loads(seen.read_text())["python"]
    assert TOKEN not in seen.read_text()
    assert "GITHUB_OUTPUT" not in json.loads(seen.read_text())["environment"]
    assert not any(TOKEN.encode() in content for content in hub.files_of(hub.artifacts[-1]).values())


def test_three_shards_equal_one_job(act, project, hub):
    def write_runs(broken):
        runs = [{"case": f"c{n}", "output": "No." if n in broken else "Yes."} for n in range(20)]
        project.write({"runs.jsonl": "\n".join(map(json.dumps, runs))})

    cases = "".join(f"  - {{id: c{n}, expect: {{must_contain: 'Yes'}}}}\n" for n in range(20))
    project.write({"agenteval.yml": f"runs: runs.jsonl\ncases:\n{cases}"})
    write_runs(broken=[])
    assert agenteval(["run", "--out", "before"]) == 0
    project.merge()
    write_runs(broken=[3, 11])
    assert act.step(project.push_to_pull(1), baseline="before/baseline.json").code == 1
    whole = latest_results(hub)

    def job(shard, **settings):
        gate = {"uses": ACTION, "with": {"baseline": "before/baseline.json", "shard": shard}}
        return {"runs-on": "ubuntu-latest", "steps": [{"uses": "actions/checkout@v7"}, gate], **settings}

    jobs = {
        "shard": job("${{ matrix.shard }}/3", strategy={"matrix": {"shard": [1, 2, 3]}}),
        "gate": job("merge", needs="shard"),
    }
    assert act.workflow(project.push_to_pull(2), {"on": "pull_request", "jobs": jobs}).code == 1
    merged = latest_results(hub)
    assert len(hub.artifacts) == 5
    for part in ("verdict", "cases", "violations", "metrics", "counts"):
        assert merged[part] == whole[part]
    assert len(project.comments(2)) == 1


def test_three_nights(act, project, hub):
    act.locks.append("llm.txt")
    with FakeProvider(lambda call: 20 if "No idea" in call.record else 95) as provider:
        act.servers.append(provider._server)
        judge = f"judge: {{model: {OPENAI_MODEL}, api_base: '{provider.api_base()}'}}\n"
        project.write({**shop.FILES, "agenteval.yml": shop.SUITE + judge})

        def night():
            provider.calls.clear()
            return act.starter(project.on_main("schedule"), "nightly.yml", {"OPENAI_API_KEY": "a-test-key"})

        assert (night().code, len(provider.calls)) == (0, 3)
        assert (night().code, len(provider.calls), hub.issues) == (0, 0, [])
        project.edit("runs.jsonl", '"refund", "output": "Done."', '"refund", "output": "No idea."')
        regression = night()
    assert regression.verdict == "fail"
    [issue] = hub.issues
    assert "refund" in issue["body"] and "llm_task_completion" in issue["body"]
    assert [point["means"]["llm_task_completion"] for point in latest_results(hub)["trend"]] == [95, 95, 70]
    assert "trend" in regression.summary.lower()


def test_a_fork_that_deletes_its_failing_case_is_told_so_and_passes_once_labelled(act, project, hub):
    def from_fork(trigger):
        finished = act.starter(trigger, "pr.yml", read_only=True)
        assert act.starter(project.after(finished.run), "fork-comment.yml").code == 0
        return finished.verdict

    project.write(shop.FILES)
    project.merge()
    project.write({**shop.runs(order=8), "agenteval.yml": shop.without_case(shop.SUITE, "refund")})
    assert from_fork(project.push_to_pull(fork=True)) == "fail"
    [blocked] = project.comments()
    assert "refund" in blocked and LABEL in blocked
    assert from_fork(project.label(1, LABEL)) == "pass"
    [passed] = project.comments()
    assert passed != blocked


def test_an_accepted_drop_passes_until_the_next_release(act, project, hub):
    def release(tag):
        hub.add_release(tag)
        assert act.step(project.on_main(), publish_baseline=tag).code == 0

    def status_on(number):
        assert act.step(project.push_to_pull(number)).code == 0
        return latest_results(hub)["cases"][2]["status"]

    project.write(shop.FILES)
    release("v1")
    project.write(shop.runs(lookups=6))
    (act.folder / shop.ASSET).write_bytes(hub.assets_of(hub.releases[0])[shop.ASSET])
    assert agenteval(["run", "--baseline", str(act.folder / shop.ASSET)]) == 1
    assert agenteval(["accept", "steady", "--reason", "One more lookup is intended"]) == 0
    project.merge()
    assert status_on(1) == "accepted"
    release("v2")
    assert status_on(2) == "unchanged"
