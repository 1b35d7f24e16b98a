"""Files that this version stored stay readable. Results, baselines and recordings have their fixtures elsewhere."""

import json
import shutil
from pathlib import Path

import pytest

from agenteval_action.judges.cache import Cache
from tests.support import ROOT
from tests.support.project import run_of

STORED = Path(__file__).parent / "format-1"
SUITE = {"cases": [{"id": "a", "expect": {"tools": [{"name": "search", "arguments": {"q": "Q3"}}]}}]}
KEY = "0" * 64


def test_saved_runs(project):
    outcome = project.run("--runs", STORED / "runs.jsonl", suite=SUITE)
    assert outcome.code == 0 and (outcome.case("a")["cost_usd"], outcome.case("a")["tokens"]) == (0.01, 11)
    assert outcome.results["section"] == "replay"


def test_accepted_drops_open_and_a_later_key_is_refused(project):
    text = (STORED / "agenteval.accepted.yml").read_text(encoding="utf-8")
    project.write("agenteval.accepted.yml", text)
    assert project.run(suite=SUITE, runs=[run_of("a")]).metric("code_tool_selection")["status"] == "accepted"
    project.write("agenteval.accepted.yml", text + "  until: 2030-01-01\n")
    assert f"agenteval.accepted.yml:{len(text.splitlines()) + 1}: unknown key `until`" in project.run().stderr


def test_a_judge_cache_entry_opens_and_a_later_shape_is_a_miss(tmp_path):
    entry = Path(shutil.copytree(STORED / "judge", tmp_path / "judge"), f"{KEY}.json")
    assert Cache(tmp_path).verdict(KEY).score == 80
    entry.write_text(json.dumps(json.loads(entry.read_bytes()) | {"format": 2}))
    assert Cache(tmp_path).verdict(KEY) is None


@pytest.mark.parametrize("command", [["merge"], ["compare", "new.json"], ["run", "--baseline"]])
def test_newer_results_are_refused(project, command):
    project.write("agenteval.yml", SUITE)
    project.write("new.json", json.loads((ROOT / "tests/baseline/format-1/results.json").read_bytes()) | {"format": 2})
    outcome = project.cli(*command, "new.json")
    assert outcome.code == 2 and "new.json: the file has format 2" in outcome.stderr and "Upgrade" in outcome.stderr
