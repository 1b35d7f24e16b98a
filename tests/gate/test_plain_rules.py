import pytest

from tests.support.project import run_of

SELECTION = "code_tool_selection"
TOOLS = list("wxyz")


def suite(ids="a", **gate):
    return {"gate": gate, "cases": [{"id": name, "expect": {"tools": TOOLS}} for name in ids]}


def runs(**made):
    """Each call made is worth 25 points."""
    return [run_of(name, *TOOLS[:count], "other") for name, count in made.items()]


def test_one_broken_case_among_nine_blocks(project):
    outcome = project.run(suite=suite("abcdefghij"), runs=runs(**dict.fromkeys("abcdefghi", 4), j=0))
    assert (outcome.code, outcome.violations) == (1, [("floor", "j", SELECTION)])
    assert "no baseline yet" in outcome.summary and "1 of 10 cases" in outcome.summary


def test_a_fixed_case_does_not_hide_a_broken_one(project):
    outcome = project.change(suite("ab", floor=0), runs(a=4, b=0), runs(a=0, b=4))
    assert outcome.violations == [("delta", "a", SELECTION)]
    assert outcome.results["counts"] == {"regressed": 1, "improved": 1}


@pytest.mark.parametrize(("max_drop", "code"), [(25, 0), (24.9, 1), ({SELECTION: 25}, 0), ({"code_output": 25}, 1)])
def test_a_drop_must_be_more_than_the_margin(project, max_drop, code):
    assert project.change(suite(floor=0, max_drop=max_drop), runs(a=4), runs(a=3)).code == code


def test_a_case_floor_wins_over_the_suite_floor(project):
    cases = [{"id": "a", "floor": 50, "expect": {"tools": TOOLS}}, {"id": "b", "expect": {"tools": TOOLS}}]
    outcome = project.run(suite={"gate": {"floor": {SELECTION: 75}}, "cases": cases}, runs=runs(a=2, b=2))
    assert outcome.violations == [("floor", "b", SELECTION)]


def test_known_failures(project):
    blocked = project.change(suite(), runs(a=2), runs(a=2))
    assert blocked.code == 1 and "known_failures: allow" in blocked.results["violations"][0]["message"]
    allow = suite("ab", known_failures="allow")
    assert project.change(allow, runs(a=2, b=4), runs(a=2, b=4)).code == 0
    assert project.change(allow, runs(a=2, b=4), runs(a=1, b=4)).violations == [("delta", "a", SELECTION)]
    new = project.change(allow, runs(a=4, b=4), runs(a=4, b=4, c=2), new_suite=suite("abc", known_failures="allow"))
    assert new.violations == [("floor", "c", SELECTION)]


def test_a_marked_case_loses_its_floors_only_and_is_reported_once_it_passes(project):
    marked = {"cases": [{"id": "a", "known_failure": "no index yet", "expect": {"tools": TOOLS}}]}
    assert project.run(suite=marked, runs=runs(a=0)).code == 0
    assert project.change(marked, runs(a=2), runs(a=1)).violations == [("delta", "a", SELECTION)]
    assert "passing now" in project.change(marked, runs(a=2), runs(a=4)).summary


def test_only_what_is_comparable_is_compared(project):
    def cases(*tools, text="done"):
        return {"gate": {"floor": 0}, "cases": [{"id": "a", "expect": {"tools": tools, "must_contain": text}}]}

    before, after = [run_of("a", "x", "y")], [run_of("a", "x", output="no")]
    changed = project.change(cases("x", "y"), before, after, new_suite=cases("x", "z"))
    assert changed.violations == [("delta", "a", "code_output")]
    assert changed.metric(SELECTION)["status"] == "changed"
    reordered = project.change(cases("x", "y"), before, after, new_suite=cases("y", "x", text="other"))
    assert reordered.violations == [("delta", "a", SELECTION)]


def test_new_removed_and_filtered_cases(project):
    outcome = project.change(
        suite("abc"), runs(a=4, b=4, c=4), runs(a=4, d=4), "--case", "[ad]", new_suite=suite("abd")
    )
    assert (outcome.code, outcome.results["removed"], outcome.case("d")["status"]) == (0, ["c"], "new")


@pytest.mark.parametrize("second", [[], [{"case": "b", "error": "boom"}], [{"case": "b", "messages": []}]])
def test_a_missing_or_crashed_run_is_inconclusive_and_a_violation_wins(project, second):
    outcome = project.run(suite=suite("ab"), runs=runs(a=4) + second)
    assert (outcome.code, outcome.results["verdict"], outcome.case("b")["status"]) == (3, "inconclusive", "errored")
    assert project.run(runs=runs(a=3) + second).code == 1


def test_trials_are_kept_in_order_and_averaged(project):
    trials = [run_of("a", *TOOLS[:count], trial=trial) for trial, count in ((2, 1), (0, 4), (1, 2))]
    metric = project.run(suite=suite(), runs=trials).metric(SELECTION)
    assert (metric["trials"], metric["score"]) == ([100, 50, 25], pytest.approx(175 / 3))
    assert metric["details"]["missing_tools"] == ["x", "y", "z"]


def test_an_accepted_drop_holds_until_the_next_baseline(project):
    assert project.change(suite(), runs(a=4), runs(a=3)).code == 1
    assert project.cli("accept", "a", "--reason", "z is retired").code == 0
    accepted = project.run("--baseline", "base/baseline.json", out="release")
    assert accepted.code == 0 and "z is retired" in accepted.summary
    assert project.run("--baseline", "base/results.json").code == 0
    assert project.run("--baseline", "base/baseline.json", runs=runs(a=2)).code == 1
    assert project.run("--baseline", "release/baseline.json", runs=runs(a=3)).violations == [("floor", "a", SELECTION)]
    project.write("main/agenteval.yml", suite())
    assert ("weakening", "a", None) in project.run("--base-suite", "main/agenteval.yml").violations


def test_accept_refuses_what_does_not_block(project):
    project.run(suite=suite(), runs=runs(a=4))
    assert "nothing to accept" in project.cli("accept", "a", "--reason", "x").stderr
    assert "no case `b`" in project.cli("accept", "b", "--reason", "x").stderr


def test_an_accepted_drop_does_not_cover_other_expectations(project):
    project.change(suite(), runs(a=4), runs(a=0))
    project.cli("accept", "a", "--reason", "1e5")
    assert project.run("--baseline", "base/baseline.json").code == 0
    other = {"cases": [{"id": "a", "expect": {"forbidden_tools": ["other"]}}]}
    assert project.run("--baseline", "base/baseline.json", suite=other).code == 1


def test_a_broad_decline_is_explained_and_can_be_accepted(project):
    ids = "abcdefghijklmnopqrst"

    def trials(passing):
        return [run for trial in range(5) for run in runs(**dict.fromkeys(ids, 4 * (trial < passing)))]

    outcome = project.change(suite(ids, known_failures="allow"), trials(3), trials(1))
    assert outcome.violations == [("suite", None, SELECTION)]
    assert "`a` dropped" in outcome.summary and f"accept '*' --metric {SELECTION}" in outcome.summary
    assert project.cli("accept", "*", "--metric", SELECTION, "--reason", "a cheaper model").code == 0
    assert project.run("--baseline", "base/baseline.json").code == 0
    assert project.run("--baseline", "base/baseline.json", runs=trials(0)).code == 1


def test_a_failing_run_keeps_the_baseline_that_it_read(project):
    project.run(suite=suite(floor=0), runs=runs(a=4))
    assert [project.run("--baseline", "agenteval-results/baseline.json", runs=runs(a=2)).code for _ in "12"] == [1, 1]


def test_a_policy_does_not_vouch_for_a_case_that_stopped_calling(project):
    guarded = {"policies": [{"never_call": ["wipe"]}], "cases": [{"id": "a"}]}
    assert project.change(guarded, [run_of("a", "x")], [run_of("a")]).code == 3
    assert project.run(runs=[run_of("a")]).code == 0


@pytest.mark.parametrize(
    "name", ["agenteval-results", *(f"agenteval-results/{n}.json" for n in ("results", "baseline"))]
)
def test_neither_a_failure_nor_one_passing_case_replaces_the_baseline_in_use(project, name):
    project.run(suite=suite("ab", floor=0), runs=runs(a=4, b=4))
    project.write("runs.jsonl", runs(a=4, b=2))
    assert [project.run("--baseline", name, *only).code for only in ([], [], ["--case", "a"], [])] == [1, 1, 0, 1]


def test_accepting_with_no_baseline_keeps_the_other_entries_and_says_why_it_does_not_hold(project):
    project.change(suite("ab"), runs(a=4, b=4), runs(a=3, b=3))
    project.cli("accept", "a", "--reason", "z is retired")
    project.run("--case", "b")
    assert "had no baseline" in project.cli("accept", "b", "--reason", "z is retired").stdout
    outcome = project.run("--baseline", "base/baseline.json")
    assert {case for _, case, _ in outcome.violations} == {"b"} and "does not hold: `b`" in outcome.summary


def test_scores_that_no_longer_apply_are_listed(project):
    ids = [f"c{number}" for number in range(70)]
    cases = {"cases": [{"id": name, "expect": {"optimal_calls": 1, "must_contain": "done"}} for name in ids]}
    outcome = project.change(cases, [run_of(name, "x") for name in ids], list(map(run_of, ids)))
    assert outcome.code == 0 and "`code_tool_efficiency` was scored in the baseline" in outcome.summary
    assert "no longer applies to any case" in project.cli("compare", "base", "agenteval-results").stdout


def test_a_drop_whose_reruns_all_crash_is_not_confirmed(project):
    agent = "def answer(text, trial):\n    return {}\n"
    project.write("agent.py", agent.format("'yes'"))
    case = {"id": "a", "input": "Well?", "expect": {"must_contain": "yes"}}
    project.run("--trials", 5, suite={"agent": {"python": "agent:answer"}, "cases": [case]}, out="base")
    project.write("agent.py", agent.format("'no' if trial == 0 else 1 / 0"))
    outcome = project.run("--baseline", "base")
    assert (outcome.code, outcome.metric("code_output")["trials"]) == (3, [0, None, None])


def test_results_copied_into_the_output_folder_are_the_baseline(project):
    good = project.run(suite=suite(floor=0), runs=runs(a=4), out="good").text("results.json")
    project.run(runs=runs(a=0))
    project.write("agenteval-results/results.json", good)
    assert project.run("--baseline", "agenteval-results/results.json").code == 1


@pytest.mark.parametrize(("interrupted", "code"), [(False, 1), (True, 3)])
def test_a_live_drop_whose_reruns_were_cancelled_is_not_confirmed(project, interrupted, code):
    results = project.change(suite(), runs(a=4), runs(a=0)).results
    project.write("live.json", results | {"source": "live", "interrupted": interrupted})
    assert project.cli("merge", "live.json").code == code


def test_a_dry_script_that_no_score_would_show_is_no_pass(project):
    settings = {"skip_metrics": ["code_tool_success"], "policies": [{"never_call": ["drop"]}]}
    outcome = project.score({}, "x", settings=settings, agenteval={"mode": "script", "failure": "probable tool loop"})
    assert outcome.code == 3 and "probable tool loop" in outcome.summary
