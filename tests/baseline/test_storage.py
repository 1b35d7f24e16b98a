import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agenteval_action.baseline import dump_baseline, dump_results, load_baseline, load_results
from tests.support.project import call, run_of

FIXTURES = Path(__file__).parent / "format-1"
SUITE = {
    "cases": [{"id": "a", "input": "PRIVATE", "expect": {"tools": [{"name": "x", "arguments": {"k": "PRIVATE"}}]}}]
}
RUNS = [run_of("a", call("x", "PRIVATE", k="PRIVATE"), output="PRIVATE")]


def test_a_baseline_holds_no_input_argument_result_or_answer(project):
    outcome = project.run(suite=SUITE, runs=RUNS)
    assert "PRIVATE" not in outcome.text("baseline.json")
    assert load_baseline(outcome.out / "baseline.json") == load_baseline(outcome.out / "results.json")


def test_format_1_opens_whole_and_its_fingerprints_still_hold(project):
    assert json.loads(dump_baseline(load_baseline(FIXTURES / "baseline.json"))) == json.loads(
        (FIXTURES / "baseline.json").read_bytes()
    )
    stored = json.loads((FIXTURES / "results.json").read_bytes())
    assert json.loads(b"".join(dump_results(load_results(FIXTURES / "results.json")))) == stored
    outcome = project.cli("run", FIXTURES / "agenteval.yml", "--baseline", FIXTURES / "baseline.json")
    metrics = [metric for case in outcome.results["cases"] for metric in case["metrics"].values()]
    assert len(metrics) == 12 and {metric["status"] for metric in metrics} == {"unchanged"}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-20], "cut off"),
        (lambda text: "", "cut off"),
        (lambda text: "{}", "no `format`"),
        (lambda text: text.replace('"format":1', '"format":2'), "Upgrade"),
        (lambda text: text.replace("[100.0]", "[NaN]"), "not JSON"),
        (lambda text: text.replace("[100.0]", "[870]"), "damaged"),
        (lambda text: text.replace("[100.0]", "[]"), "damaged"),
        (lambda text: '{"format": 1, "suite": "x", "sections": {}}', "no scores"),
    ],
)
def test_a_damaged_baseline_is_neither_a_pass_nor_no_baseline(project, damage, words):
    project.write("bad.json", damage(project.run(suite=SUITE, runs=RUNS).text("baseline.json")))
    outcome = project.run("--baseline", "bad.json")
    assert outcome.code == 2 and "bad.json" in outcome.stderr and words in outcome.stderr


def test_a_baseline_in_the_output_folder_survives_bad_input(project):
    before = project.run(suite=SUITE, runs=RUNS).text("baseline.json")
    outcome = project.run("--baseline", "agenteval-results/baseline.json", runs="{")
    assert outcome.code == 2 and outcome.text("baseline.json") == before


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["baseline.json", "results.json"]), st.randoms(use_true_random=True), st.integers())
def test_any_damage_gives_a_verdict_or_exit_2(project, name, random, seed):
    random.seed(seed)
    data = json.loads((FIXTURES / name).read_bytes())
    node, key = random.choice(list(places(data)))
    node[key] = random.choice([None, -1, 0, 10**30, 0.5, "", "x", [], {}, [None], True])
    project.write(name, data)
    if name == "results.json":
        assert project.cli("merge", name).code in (0, 1, 2, 3)
    else:
        assert project.cli("run", FIXTURES / "agenteval.yml", "--baseline", name).code in (0, 1, 2)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_large_results_are_read_a_case_at_a_time(project, monkeypatch, newline):
    suite = {"cases": [{"id": name, "expect": {"tools": ["x"]}} for name in "abc"]}
    text = project.run(suite=suite, runs=[run_of("a", "x"), run_of("b")]).text("results.json").replace("\n", newline)
    path = project.write("large.json", text)
    whole = load_results(path)
    monkeypatch.setattr("agenteval_action.baseline.reading._READ_WHOLE_BYTES", 0)
    monkeypatch.setattr("agenteval_action.limits.RESULTS_BYTES", len(text) - 1000)
    assert load_results(path) == whole and len(whole.cases) == 3
    project.write("large.json", text[: text.index('{"id":"c"')])
    assert "cut off" in project.cli("merge", path).stderr
