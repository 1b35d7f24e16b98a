import pytest

from tests.support.project import run_of


def suite(count=24):
    return {
        "gate": {"known_failures": "allow"},
        "cases": [{"id": f"c{n}", "expect": {"tools": ["x"]}} for n in range(count)],
    }


def runs(broken=0, count=24):
    return [run_of(f"c{n}", "y" if n < broken else "x", cost_usd=0.01, duration_ms=n) for n in range(count)]


def shards(project, *options, count=3):
    return [project.run("--shard", f"{n}/{count}", *options, out=f"s{n}") for n in range(1, count + 1)]


@pytest.mark.parametrize("baseline_given_to", ["shards", "merge"])
def test_shards_give_the_results_of_one_job(project, baseline_given_to):
    whole = project.change(suite(25), runs(count=25), runs(broken=9), new_suite=suite()).results
    baseline = ["--baseline", "base/baseline.json"]
    shards(project, *baseline * (baseline_given_to == "shards"))
    merged = project.cli("merge", "s3", "s1/results.json", "s2", *baseline * (baseline_given_to == "merge")).results
    assert any(violation["kind"] == "suite" for violation in whole["violations"])
    assert merged | {"provenance": None} == whole | {"provenance": None}


def test_adding_cases_moves_no_other_and_an_empty_shard_is_fine(project):
    def members(count):
        project.run(suite=suite(count), runs=runs(count=count))
        return [{case["id"] for case in shard.results["cases"]} for shard in shards(project)]

    assert all(few <= many for few, many in zip(members(20), members(40), strict=True))
    assert sorted(map(len, members(1))) == [0, 0, 1]
    assert project.cli("merge", "s1", "s2", "s3").code == 0


def test_a_wrong_set_of_shards_is_an_error(project):
    project.run(suite=suite(), runs=runs(), out="whole")
    shards(project)
    project.run("--shard", "3/3", suite=suite(23), out="other")
    for parts, words in (
        (["s1", "s2"], "missing shard: 3/3"),
        (["s1", "s2", "s2", "s3"], "duplicate shard: 2/3"),
        (["s1", "s2", "other"], "not cuts of one run"),
        (["s1", "whole"], "not all of these"),
    ):
        outcome = project.cli("merge", *parts)
        assert outcome.code == 2 and words in outcome.stderr
    assert project.run("--shard", "0/3").code == project.run("--shard", "4/3").code == 2


AGENT = """
def answer(text, case, trial):
    wrong = {broken} and (case == "c0" or (case == "{flaky}" and trial == 0))
    return {{"output": "ok", "tool_calls": [{{"name": "y" if wrong else "x"}}]}}
"""


def test_noise_in_another_shard_does_not_unsettle_a_broken_case(project):
    live = {"agent": {"python": "agent:answer", "concurrency": 1}, "runs": [], **suite(6)}
    for case in live["cases"]:
        case["input"] = "Go."
    project.write("agent.py", AGENT.format(broken=False, flaky=""))
    project.run("--trials", 5, suite=live, out="base")
    ids = [[case["id"] for case in shard.results["cases"]] for shard in shards(project, count=2)]
    project.write("agent.py", AGENT.format(broken=True, flaky=next(part[0] for part in ids if "c0" not in part)))
    whole = project.run("--baseline", "base/baseline.json").violations
    shards(project, "--baseline", "base/baseline.json", count=2)
    assert project.cli("merge", "s1", "s2").violations == whole != []


def test_a_review_by_any_shard_counts(project):
    project.write("main/agenteval.yml", {"cases": [*suite()["cases"], {"id": "gone"}]})
    project.run("--shard", "1/2", suite=suite(), runs=runs(), out="one")
    project.run("--shard", "2/2", "--base-suite", "main/agenteval.yml", out="two")
    assert ("weakening", "gone", None) in project.cli("merge", "one", "two").violations
