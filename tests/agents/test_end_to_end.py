import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from agenteval_action.cli import main

REPORTS = {"results.json", "baseline.json", "junit.xml", "summary.md", "report.html"}
AGENT = """
    import os, time
    def answer(question):
        if question == "raise":
            raise RuntimeError("no quota for " + os.environ["API_TOKEN"])
        if question == "hang":
            time.sleep(0.5)  # the run before this one is being scored
            open(f"pid {os.getpid()}", "w").close()
            time.sleep(600)
        return {"output": "Done", "tool_calls": ["search"]}
"""


@pytest.fixture
def suite(project, monkeypatch):
    def write(*inputs, **agent):
        agent = agent or {"python": "agent:answer", "interpreter": sys.executable, "concurrency": 1}
        cases = [{"id": f"c{n}", "input": said, "expect": {"tools": ["search"]}} for n, said in enumerate(inputs)]
        project.write(json.dumps({"agent": agent, "cases": cases}), "agenteval.yml")

    project.write(AGENT)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("API_TOKEN", "hunter2-hunter2")
    return write


def outcome(folder="agenteval-results"):
    assert {path.name for path in Path(folder).iterdir()} >= REPORTS
    results = json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))
    scores = {case["id"]: case["metrics"].get("code_tool_selection", {}).get("score") for case in results["cases"]}
    return results["verdict"], scores


def test_an_agent_that_raises_on_the_second_of_three_cases(suite):
    suite("well", "raise", "well")
    assert main(["run"]) == 3
    assert outcome() == ("inconclusive", {"c0": 100, "c1": None, "c2": 100})
    written = {path.name: path.read_text(encoding="utf-8") for path in Path("agenteval-results").iterdir()}
    assert all("no quota for" in written[name] for name in REPORTS - {"baseline.json"})
    assert not any("hunter2" in text for text in written.values())

    Path("agent.py").unlink()
    assert main(["run", "--runs", "agenteval-results/runs.jsonl", "--out", "again"]) == 3
    assert outcome("again") == outcome()


def test_an_agent_that_cannot_load_is_inconclusive_with_its_cause(suite, project):
    project.write("import not_installed")
    suite("well", "well")
    assert main(["run"]) == 3
    assert "No module named" in Path("agenteval-results/summary.md").read_text(encoding="utf-8")


def test_a_token_from_the_environment_is_sent_and_never_shown(suite, serve, monkeypatch, capsys):
    monkeypatch.setenv("PLAIN_NAME", "open-sesame")
    url = serve(lambda _, handler: handler.reply(401, "denied " + handler.headers["X-Pass"]))
    suite("well", http={"url": url, "headers": {"X-Pass": "${PLAIN_NAME}"}})
    assert main(["run"]) == 3
    shown = "".join([*capsys.readouterr(), *(path.read_text("utf-8") for path in Path("agenteval-results").iterdir())])
    assert "HTTP 401: denied ***" in shown
    assert "open-sesame" not in shown


def test_a_mistake_in_the_settings_is_exit_2(suite, capsys):
    suite("well", python="agent.answer")
    assert main(["run"]) == 2
    assert "agenteval.yml:1: `agent`: `python` does not name a function" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="these signals cannot be sent on Windows")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_run_keeps_what_finished(suite, project, number):
    suite("well", "hang", "well")
    with subprocess.Popen(
        [Path(sys.executable).with_name("agenteval"), "run"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as command:
        project.eventually(lambda: list(project.root.glob("pid *")))
        command.send_signal(number)
        assert b"Traceback" not in command.communicate(timeout=20)[1]
    assert command.returncode == 3
    assert outcome() == ("inconclusive", {"c0": 100, "c1": None, "c2": None})
    assert json.loads(Path("agenteval-results/runs.jsonl").read_text())["case"] == "c0"
    project.assert_ended(next(project.root.glob("pid *")).name.split()[1])
