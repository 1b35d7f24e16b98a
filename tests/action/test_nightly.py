import json
from pathlib import Path

import pytest

from tests.support import shop


def trend(finished):
    results = json.loads(Path(finished.outputs["results"]).read_text(encoding="utf-8"))
    return [point["verdict"] for point in results["trend"]]


def test_one_issue_lasts_as_long_as_the_failure(action, project, hub, release):
    def night(files):
        project.write(files)
        return action.step(project.on_main("schedule"))

    night(shop.runs())
    assert hub.issues == []
    night(shop.runs(order=8))
    night(shop.runs(status="guess"))
    [issue] = hub.issues
    assert "status" in issue["body"] and "refund" not in issue["body"]
    assert night({"runs.jsonl": shop.runs()["runs.jsonl"].partition("\n")[2]}).verdict == "inconclusive"
    assert issue["state"] == "open"
    assert trend(night(shop.runs())) == ["pass", "fail", "fail", "inconclusive", "pass"]
    assert [issue["state"] for issue in hub.issues] == ["closed"]


def test_a_manual_run_on_another_branch_tells_nobody(action, project, hub):
    project.write(shop.runs(order=8))
    trigger = project.on_main("workflow_dispatch")
    trigger.ref = "refs/heads/experiment"
    assert (action.step(trigger).code, hub.issues) == (1, [])


def test_one_bad_night_at_github_does_not_end_the_history(action, project, hub):
    action.step(project.on_main("schedule"))
    hub.fault = lambda request: "500" if request.host == "storage" else None
    assert "There is no trend" in action.step(project.on_main("schedule"), baseline="none").summary
    hub.fault = lambda request: None
    assert trend(action.step(project.on_main("schedule"))) == ["pass", "pass"]


def test_a_sample_is_compared_with_the_one_before(action, project, hub):
    def sample(failures):
        calls = [[{"name": "search", "arguments": {}, "success": number >= failures}] for number in range(200)]
        lines = [json.dumps({"case": f"t{n}", "output": "Done.", "tool_calls": made}) for n, made in enumerate(calls)]
        project.write({"traces.jsonl": "\n".join(lines)})
        return action.step(project.on_main("schedule"), suite="production.yml", runs="traces.jsonl", sample=0.5)

    project.write({"production.yml": "name: production\n"})
    assert [sample(failures).verdict for failures in (4, 6, 120)] == ["pass", "pass", "fail"]
    assert "production traces" in hub.issues[0]["title"]


@pytest.mark.parametrize(("answers", "issues"), [(["no", "yes", "yes"], 0), (["no", "yes", "no"], 1)])
def test_with_no_baseline_a_failure_is_still_tried_again_before_anyone_is_told(action, project, hub, answers, issues):
    agent = f"answers = {answers}\ndef answer(question):\n    return answers.pop(0)\n"
    case = {"id": "a", "input": "Well?", "expect": {"must_contain": "yes"}}
    suite = {"agent": {"python": "agent:answer", "concurrency": 1}, "cases": [case]}
    project.write({"agent.py": agent, "agenteval.yml": json.dumps(suite)})
    finished = action.step(project.on_main("schedule"))
    assert (finished.code, len(hub.issues)) == (1, issues) and "3 live runs" in finished.summary
