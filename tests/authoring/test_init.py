import json
import re
from pathlib import Path

import pytest

from agenteval_action.suite import load_suite

WORKFLOWS = [f".github/workflows/agenteval-{name}.yml" for name in ("pr", "nightly", "release")]


def test_from_nothing_the_sample_passes_and_its_suggested_edit_fails(agenteval):
    assert agenteval("init") == 0
    assert "agenteval run" in agenteval.output
    assert all("agenteval-action@v1" in agenteval.written()[name] for name in WORKFLOWS)
    assert agenteval("run") == 0
    sample = Path("agenteval/cases/sample.yml")
    sample.write_text(sample.read_text().replace("order_id: A1", "order_id: B2"))
    assert agenteval("run") == 1


def test_the_commented_settings_load_once_uncommented(agenteval):
    agenteval("init")
    suite = Path("agenteval.yml")
    suite.write_text(re.sub(r"(?m)^# (agent:|policies:|judge:|  )", r"\1", suite.read_text()))
    settings = load_suite(suite).settings
    assert (settings.agent.python, len(settings.policies), settings.judge.budget_usd) == ("agent:answer", 3, 5)


def test_nothing_is_overwritten(agenteval, chat):
    Path(".github/workflows").mkdir(parents=True)
    Path(WORKFLOWS[0]).write_text("mine")
    agenteval("init")
    Path("agenteval.yml").write_text("also mine")
    before = agenteval.written()
    assert before[WORKFLOWS[0]] == "mine"
    assert agenteval("init", agenteval.log([chat("Hello")])) == 0
    assert "agenteval cases logs.jsonl" in agenteval.output
    assert agenteval.written() == before


def test_settings_fit_the_traces(agenteval, chat):
    runs = [
        chat("Where is my parcel?", ("getOrder", {}, '{"error": null}'), ("transfer_to_agent", {}, "ok")),
        chat("Refund me", ("crm_issue_refund", {}, '{"error": "too late"}')),
        chat("Tell my boss", ("SendEmail", {}, "Errors: none"), ("get_update_time", {}, "12:30")),
    ]
    assert agenteval("init", "--runs", agenteval.log(runs)) == 0
    suite = agenteval.suite()
    assert suite["tools"]["side_effects"] == ["SendEmail", "crm_issue_refund"]
    assert (suite["runs"]["path"], suite["gate"]["known_failures"]) == (["logs.jsonl"], "allow")
    assert agenteval("run") == 0
    success = {case: scores["code_tool_success"] for case, scores in agenteval.scores().items()}
    assert success == {"where-is-my-parcel": 100, "refund-me": 0, "tell-my-boss": 100}


def test_a_flawless_agent_keeps_its_floors_and_a_regression_fails(agenteval, chat):
    agenteval("init", agenteval.log([chat("Refund order 7", ("issue_refund", {"order": 7}, "ok"), case="a")]))
    assert agenteval.suite()["gate"]["known_failures"] == "block"
    assert agenteval("run") == 0
    agenteval.log([chat("Refund order 7", ("issue_refund", {"order": 8}, "ok"), case="a")])
    assert agenteval("run") == 1


@pytest.mark.parametrize("task", ["t1", "ann@corp.io"])
def test_a_foreign_wrapper_is_unwrapped(agenteval, chat, task):
    runs = [
        {"task_id": task, "log": {"traj": chat("Find shoes", ("search", {"q": "shoes"}, "3"))["messages"]}},
        {"task_id": "t2", "log": {"traj": chat("Good morning")["messages"]}},
    ]
    assert agenteval("init", agenteval.log(runs)) == 0
    assert agenteval.suite()["runs"]["fields"] == {"case": "task_id", "messages": "log.traj"}
    assert "corp.io" not in str(agenteval.written())
    assert agenteval("run") == 0
    assert sorted(scores.get("code_tool_arguments", 0) for scores in agenteval.scores().values()) == [0, 100]


def test_a_flat_log_with_its_own_names(agenteval):
    runs = [{"question": text, "answer": "Yes.", "calls": [{"name": "check"}]} for text in ("Open?", "In stock?")]
    assert agenteval("init", agenteval.log(runs)) == 0
    assert agenteval.suite()["runs"]["fields"] == {"input": "question", "output": "answer", "tool_calls": "calls"}
    assert agenteval("run") == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"messages": [', "logs.jsonl:1"),
        ('{"colour": "red"}\n', "logs.jsonl:1"),
        ("\n", "no runs"),
        ('{"output": "a"}\n{"output": "b"}\n', "--field input=KEY"),
    ],
)
def test_unusable_traces_leave_nothing_behind(agenteval, text, message):
    Path("logs.jsonl").write_text(text)
    assert agenteval("init", "logs.jsonl") == 2
    assert message in agenteval.output
    assert agenteval.written() == {}


@pytest.mark.parametrize(
    "commands",
    [
        [["init", "logs.jsonl"], ["cases", "logs.jsonl"]],
        [["init"], ["cases", "logs.jsonl"]],
        [["cases", "logs.jsonl"], ["init"]],
        [["cases", "logs.jsonl"], ["init", "logs.jsonl"]],
    ],
)
def test_init_and_cases_work_in_either_order(agenteval, chat, commands):
    questions = ["Write to ann@corp.io", "Find shoes"]
    agenteval.log({"traj": chat(question, ("search", {"q": "x"}, "3"))["messages"]} for question in questions)
    assert [agenteval(*command) for command in [*commands, ["run"]]] == [0, 0, 0]
    assert {"write-to", "find-shoes"} <= agenteval.scores().keys()


def test_the_airline_runs_give_a_gate_that_stops_a_worse_model(agenteval, corpus):
    airline = corpus / "runs" / "airline"
    assert agenteval("init", airline / "gpt-4o.jsonl.gz") == 0
    assert agenteval("cases", airline / "gpt-4o.jsonl.gz") == 0
    assert agenteval("run") == 0
    assert (len(agenteval.cases()), len(agenteval.scores())) == (30, 50)
    suite = agenteval.suite()
    assert {name.split("_")[0] for name in suite["tools"]["side_effects"]} == {"book", "cancel", "send", "update"}
    assert (suite["tools"]["error_pattern"], suite["gate"]["known_failures"]) == (r"^Error\b", "allow")
    gate = ["run", "--baseline", "agenteval-results/baseline.json", "--out", "again"]
    assert agenteval(*gate) == 0
    assert agenteval(*gate, "--runs", airline / "llama-3.1-8b.jsonl.gz") == 1


def test_every_sample_format_gives_a_suite_that_passes(agenteval, corpus, tmp_path, monkeypatch):
    samples = json.loads((corpus / "formats" / "expected.json").read_text(encoding="utf-8"))
    for number, sample in enumerate(samples):
        (tmp_path / str(number)).mkdir()
        monkeypatch.chdir(tmp_path / str(number))
        assert (sample, agenteval("init", corpus / "formats" / sample), agenteval("run")) == (sample, 0, 0)
