"""Unchanged agents on the real SDKs are scripted, recorded, replayed and scored, with and without streaming."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from agenteval_action.cli import main
from tests.stand_in.driving import KEY, KEYS, calling
from tests.stand_in.provider import ANSWER

pytestmark = pytest.mark.sdk

AGENTS = Path(__file__).parent / "agents"
NODE_PACKAGE = "openai@6"  # the last major version that runs on Node.js 20
NO_UPLOADS = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "OTEL_SDK_DISABLED": "true"}
REPORT_FAILED_TOOLS = ["anthropic", "openai_agents", "langgraph", "pydantic_ai", "agent_framework"]
FOUND = {"tools": [{"name": "find_order", "arguments": {"order_id": "A1"}}], "must_contain": ["shipped"]}


@pytest.fixture
def agent(request, tmp_path, monkeypatch):
    shutil.copytree(AGENTS, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    if request.param == "node":
        options = ["--prefix", tmp_path, "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([shutil.which("npm"), "install", *options, NODE_PACKAGE], check=True)
        return {"command": "node node_agent.mjs"}
    interpreter = str(request.getfixturevalue("sdk_python"))
    return {"python": f"{request.param}_agent:answer", "interpreter": interpreter, "concurrency": 1}


def both_ways(name, script, expect):
    return [
        {
            "id": f"{name}-{way}",
            "input": {"question": "Where is A1?", "stream": stream},
            "script": script,
            "expect": expect,
        }
        for way, stream in (("whole", False), ("streamed", True))
    ]


def agenteval(*arguments, **variables):
    assert main(arguments, os.environ | NO_UPLOADS | variables) in (0, 1, 3)
    if arguments[0] == "run":
        runs = map(json.loads, Path("agenteval-results/runs.jsonl").read_text(encoding="utf-8").splitlines())
        return json.loads(Path("agenteval-results/results.json").read_bytes()), {run["case"]: run for run in runs}
    return None


@pytest.mark.parametrize("agent", ["openai_chat", "openai_responses", "node", *REPORT_FAILED_TOOLS], indirect=True)
def test_scripted_recorded_and_replayed(agent, provider):
    cases = both_ways("found", [calling("find_order", order_id="A1"), {"content": "It shipped."}], FOUND)
    model = {"mode": "script", "upstream": provider.upstream}
    Path("agenteval.yml").write_text(json.dumps({"agent": agent, "model": model, "cases": cases}))

    scripted, runs = agenteval("run")
    assert (scripted["verdict"], scripted["warnings"], provider.seen) == ("pass", [], [])
    assert [run["output"] for run in runs.values()] == ["It shipped."] * 2

    agenteval("record", **KEYS)
    recordings = [path.read_text(encoding="utf-8") for path in Path("recordings").iterdir()]
    assert (len(recordings), len(provider.seen)) == (2, 4)
    assert KEY not in "".join(recordings)

    replayed, runs = agenteval("run", "--mode", "replay")
    assert (replayed["verdict"], replayed["warnings"], len(provider.seen)) == ("pass", [], 4)
    assert [case["metrics"]["code_tool_arguments"]["score"] for case in replayed["cases"]] == [100, 100]
    for run in runs.values():
        assert (run["output"], run["tokens"]) == (ANSWER, {"input": 200, "output": 14})
        assert [(call["name"], call["result"]) for call in run["tool_calls"]] == [("find_order", "shipped")]
        assert [message["role"] for message in run["conversation"]] == ["system", "user", "assistant"]


@pytest.mark.parametrize("agent", REPORT_FAILED_TOOLS, indirect=True)
def test_a_failing_tool_and_a_loop_are_caught(agent):
    cases = both_ways("fails", [calling("find_order", order_id="Z9"), {"content": "Sorry."}], {"tools": ["find_order"]})
    cases += both_ways("loops", [calling("find_order", order_id="A1")], FOUND)[:1]
    Path("agenteval.yml").write_text(json.dumps({"agent": agent, "model": {"mode": "script"}, "cases": cases}))
    results, runs = agenteval("run")
    assert results["verdict"] == "fail"
    assert [case["metrics"]["code_tool_success"]["score"] for case in results["cases"][:2]] == [0, 0]
    assert runs["loops-whole"]["agenteval"]["failure"].startswith("probable tool loop")
