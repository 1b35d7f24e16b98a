"""The action's own time on a pull request: under act, cold, from a local wheelhouse, with a release's baseline.

python -m benchmarks.action    (after `.ci/run` has installed act)
"""

import contextlib
import io
import json
import resource
import statistics
import tempfile
from pathlib import Path

from tests.support.act import ACTION, Act
from tests.support.fake_github import FakeGitHub
from tests.support.workflow import Project

REPEATS = 5
CASES = 30


def write_suite(project):
    cases = [
        {"id": f"c{n}", "expect": {"tools": [{"name": "refund", "arguments": {"order": n}}]}} for n in range(CASES)
    ]
    runs = [{"case": case["id"], "output": "Done.", "tool_calls": case["expect"]["tools"]} for case in cases]
    suite = {"runs": "runs.jsonl", "cases": cases}
    project.write({"agenteval.yml": json.dumps(suite), "runs.jsonl": "\n".join(map(json.dumps, runs))})


def time_once(act, trigger, **inputs):
    """Seconds by step, as act reports them."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with contextlib.redirect_stdout(io.StringIO()):
        finished = act.step(trigger, **inputs)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert finished.verdict == "pass", finished.log
    seconds = {
        line["msg"].partition("Success - Main ")[2].rpartition(" [")[0]: line["executionTime"] / 1e9
        for line in act.lines
        if "Success - Main " in line["msg"] and "executionTime" in line and "\n" not in line["msg"].strip()
    }
    seconds["The whole action"] = seconds.pop(ACTION)
    seconds["Processor time, with act's own"] = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds


def main():
    with tempfile.TemporaryDirectory() as scratch, FakeGitHub() as hub:
        project = Project(hub, Path(scratch, "repository"))
        act = Act(project, Path(scratch))
        write_suite(project)
        hub.add_release("v1")
        time_once(act, project.on_main(), publish_baseline="v1")
        timings = [time_once(act, project.push_to_pull()) for _ in range(REPEATS)]
    print(f"{'Step':32}{'Fastest':>8}{'Median':>8}   seconds of {REPEATS} runs, {CASES} cases")
    for step in timings[0]:
        seconds = [timing[step] for timing in timings]
        print(f"{step:32}{min(seconds):8.2f}{statistics.median(seconds):8.2f}")


if __name__ == "__main__":
    main()
