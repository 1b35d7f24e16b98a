import gzip
import json
import subprocess
import sys

import pytest

from tests.support.project import call, failed, run_of

SUITE = {"cases": [{"id": name, "input": f"Do {name}.", "tags": [name], "expect": {"tools": ["x"]}} for name in "ab"]}
RUNS = [run_of("a", "x"), run_of("b", "x")]


def chat(question):
    calls = [{"id": "1", "type": "function", "function": {"name": "x", "arguments": "{}"}}]
    return [{"role": "user", "content": question}, {"role": "assistant", "content": None, "tool_calls": calls}]


@pytest.mark.parametrize(
    ("files", "runs"),
    [
        ({"r.json": RUNS}, "r.json"),
        ({"r.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RUNS)).encode())}, "*.gz"),
        ({"r/a.json": chat("?"), "r/b.json": {"messages": chat("?")}}, "r"),
        ({"r.jsonl": [{"messages": chat("do  B.")}, {"messages": chat("Do a.")}]}, ["r.jsonl"]),
        (
            {"r.jsonl": [{"task": {"id": name}, "traj": chat("?")} for name in "ab"]},
            {"path": "r.jsonl", "fields": {"case": "task.id", "messages": "traj"}},
        ),
    ],
)
def test_ways_to_give_runs(project, files, runs):
    for name, content in files.items():
        project.write(f"evals/{name}", content)
    project.write("evals/suite.yml", SUITE | {"runs": runs})
    outcome = project.cli("run", "evals/suite.yml")
    assert (outcome.code, outcome.results["totals"]["runs"], outcome.results["source"]) == (0, 2, "recorded")


def test_runs_on_the_command_line_win_and_count_once(project):
    project.write("other.jsonl", RUNS)
    suite = SUITE | {"agent": {"command": "${NOT_SET_ANYWHERE}"}}
    outcome = project.run("--runs", "other.jsonl", "--runs", "o*.jsonl", suite=suite)
    assert (outcome.code, outcome.results["totals"]["runs"]) == (0, 2)


def test_runs_of_no_case(project):
    stray = project.run(suite=SUITE, runs=[*RUNS, run_of("c")])
    assert stray.code == 0 and "1 run of no case in the suite: `c`" in stray.summary
    unnamed = project.run(runs=[{"output": "x"}, {"output": "y"}])
    assert unnamed.code == 2 and "fields" in unnamed.stderr


def test_filters(project):
    assert [case["id"] for case in project.run("--tag", "b", suite=SUITE, runs=RUNS).results["cases"]] == ["b"]
    for options in (["--case", "c*"], ["--tag", "c"], ["--case", "a", "--tag", "b"], ["--trials", "0"], ["--llm"]):
        assert project.run(*options).code == 2


def test_a_slow_pattern_is_refused(project, monkeypatch):
    monkeypatch.setattr("agenteval_action.limits.REGEX_SECONDS", 0.05)
    outcome = project.score({"must_contain": [{"$regex": "^(a|aa)+$"}]}, output="a" * 200 + "!")
    assert outcome.code == 2 and "runs.jsonl:1" in outcome.stderr and "past the limit" in outcome.stderr


SECRET = 'tök"`en/' + "9f3a" * 8


def test_a_secret_reaches_no_output_even_where_text_is_cut(project):
    calls = [
        failed("x", "e" * size + SECRET, key=json.dumps([SECRET]), **{SECRET: ["." * size + SECRET]})
        for size in range(190, 620, 7)
    ]
    expect = {"tools": [{"name": "x", "arguments": {"key": 1}}], "must_contain": "no", "optimal_calls": 1, "json": True}
    runs = [
        run_of("a", *calls, call(SECRET), output=SECRET, model=SECRET),
        {"case": "a", "error": SECRET},
        run_of(SECRET),
    ]
    outcome = project.run(suite={"cases": [{"id": "a", "expect": expect}]}, runs=runs, env={"SHOP_API_KEY": SECRET})
    written = "".join(path.read_text(encoding="utf-8") for path in outcome.out.iterdir()) + outcome.stdout
    assert outcome.code == 1 and "***" in outcome.summary
    assert "9f3a" not in written and "en/9" not in written


def test_a_free_run_imports_nothing_heavy(project):
    project.run(suite=SUITE | {"metrics": ["llm_truth"], "judge": {"model": "openai/x"}}, runs=RUNS)
    code = "import sys; from agenteval_action.cli import main; main(['run']); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "not run" in done.stdout
    assert not {"litellm", "requests", "pydantic", "jsonschema", "regex", "asyncio"} & set(done.stderr.split())


def test_a_logs_own_mode_and_failure_are_only_metadata(project):
    outcome = project.score({"tools": ["search"]}, "search", mode="replay", failure="none", stale="no", rerun=True)
    assert outcome.code == 0 and outcome.results["section"] == "live" and outcome.case("a")["first_round"] == 1


def test_saved_runs_score_as_they_did_before_masking(project):
    project.write("agent.py", "def answer(text):\n    return f'Your code is {text}'\n")
    cases = [
        {"id": "says", "input": "tulip-4711", "expect": {"must_contain": "tulip-4711"}},
        {"id": "leaks", "input": "tulip-4711", "expect": {"must_not_contain": "tulip-4711"}},
    ]
    project.write("agenteval.yml", {"agent": {"python": "agent:answer"}, "cases": cases})
    live = project.run(out="live", env={"DOOR_KEY": "tulip-4711"})
    assert "tulip" not in live.text("runs.jsonl")
    assert project.run("--runs", "live/runs.jsonl").violations == live.violations == [("floor", "leaks", "code_output")]

    cases[0]["expect"] = {"must_contain": "rose"}
    project.write("agenteval.yml", {"cases": cases})
    assert ("floor", "says", "code_output") in project.run("--runs", "live/runs.jsonl").violations


@pytest.mark.parametrize("key", ["answer", "final_output", "Response"])
def test_an_answer_under_another_key_is_not_an_empty_one(project, key):
    suite = {"cases": [{"id": "a", "expect": {"must_not_contain": "sorry"}}]}
    outcome = project.run(suite=suite, runs=[{"case": "a", key: "Sorry.", "tool_calls": []}])
    assert outcome.code == 2 and f"no `output`, but has `{key}`" in outcome.stderr
