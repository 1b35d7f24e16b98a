"""Files as editors, spreadsheets and other systems save them."""

import json

import pytest

from tests.faults.capped import capped
from tests.support.project import run_of

CASE = {"id": "café", "expect": {"tools": ["x"], "must_contain": ["Zoë"]}}
RUN = run_of("café", "x", output="Hello, Zoë.")
CASES = {
    "c.yml": "- id: café\n  expect:\n    tools: [x]\n    must_contain: Zoë\n",
    "c.json": json.dumps([CASE], indent=1, ensure_ascii=False),
    "c.jsonl": json.dumps(CASE, ensure_ascii=False) + "\n",
    "c.csv": "id,tools,must_contain\ncafé,x,Zoë\n",
}


@pytest.mark.parametrize("name", CASES)
def test_cases_from_windows(project, name):
    project.write(name, (CASES[name] + "\n").replace("\n", "\r\n").encode("utf-8-sig"))
    outcome = project.run(suite={"cases": name}, runs=[RUN])
    assert outcome.code == 0 and outcome.metric("code_output", "café")["score"] == 100


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(project, name, encoding):
    project.write(name, CASES[name].encode(encoding))
    outcome = project.run(suite={"cases": name}, runs=[RUN])
    assert outcome.code == 2 and outcome.stderr.startswith(f"error: {name}:") and "not UTF-8" in outcome.stderr


@pytest.mark.faults
def test_an_ascii_locale(project):
    pytest.importorskip("resource")
    project.write("c.csv", CASES["c.csv"])
    project.write("agenteval.yml", {"cases": "c.csv", "runs": "runs.jsonl"})
    project.write("runs.jsonl", [RUN | {"output": "Hello."}])
    done = capped("run", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert done.returncode == 1 and "Zoë" in done.stdout


def test_an_editors_hidden_copy_is_no_trial(project):
    project.write(".logs/r.jsonl", [RUN])
    project.write(".logs/.ipynb_checkpoints/r-checkpoint.jsonl", [run_of("café")])
    outcome = project.run(suite={"cases": [CASE], "runs": ".logs"})
    assert outcome.metric("code_tool_selection", "café")["trials"] == [100]


def test_a_list_of_tools_with_no_closing_bracket_is_refused(project):
    project.write("c.csv", 'id,forbidden_tools\ncafé,"[x, y"\n')
    outcome = project.run(suite={"cases": "c.csv"}, runs=[RUN])
    assert outcome.code == 2 and outcome.stderr.startswith("error: c.csv:2:") and "']'" in outcome.stderr


def test_whole_numbers_as_a_data_frame_writes_them(project):
    outcome = project.score({"optimal_calls": 1.0, "max_tokens": 20.0}, "x", "y", tokens=12.0)
    assert outcome.metric("code_tool_efficiency")["score"] == 50 and outcome.case("a")["tokens"] == 12
