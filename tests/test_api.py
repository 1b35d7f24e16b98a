import json
import re
import subprocess
import sys

import pytest

import agenteval_action
from agenteval_action import AgentEvalError, evaluate_suite, read_run, read_runs
from tests.support import ROOT


def test_every_export_loads():
    assert [getattr(agenteval_action, name).__name__ for name in agenteval_action.__all__] == agenteval_action.__all__
    assert not hasattr(agenteval_action, "shuold")


def test_the_package_and_the_plugin_import_nothing_else_of_ours():
    code = "import sys, agenteval_action.pytest_plugin; print(*sorted(m for m in sys.modules if 'agenteval_a' in m))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["agenteval_action", "agenteval_action.pytest_plugin"]


def test_a_suite_is_gated_against_a_baseline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agenteval.yml").write_text("gate: {floor: 0}\ncases: [{id: a, expect: {tools: [ping]}}]")
    for name, calls in (("good", ["ping"]), ("bad", [])):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"case": "a", "output": "hi", "tool_calls": calls}))
    assert evaluate_suite(runs="good.jsonl", out="before").verdict == "pass"
    results = evaluate_suite(runs=[tmp_path / "bad.jsonl"], baseline="before/baseline.json")
    assert [violation.kind for violation in results.violations] == ["delta"]
    assert json.loads((tmp_path / "agenteval-results/results.json").read_text())["verdict"] == "fail"
    assert [len(run.tool_calls) for run in read_runs("*.jsonl")] == [0, 1]
    with pytest.raises(AgentEvalError):
        evaluate_suite(runs="good.jsonl", cases="other")


def test_a_trace_in_memory():
    assert read_run([{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]).output == "hello"
    with pytest.raises(AgentEvalError):
        read_run({"what": "is this"})


def test_the_examples_in_the_manual_run():
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"))
    names = {}
    for example in examples:
        exec(example, names)
    assert names["is_brief"](names["run"]) == (True, "The answer has 0 words.")
