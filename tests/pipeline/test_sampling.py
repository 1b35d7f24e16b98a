from tests.support.project import call, failed


def traces(count, failing_every, start=0):
    return [
        {"id": f"t{n}", "output": "ok", "tool_calls": [failed("x") if n % failing_every == 0 else call("x")]}
        for n in range(start, start + count)
    ]


def test_a_sample_is_stable_and_needs_no_cases(project):
    def sampled(rate, runs):
        return {case["id"] for case in project.run("--sample", rate, suite={}, runs=runs).results["cases"]}

    few = sampled(0.1, traces(400, 10))
    assert 20 <= len(few) <= 60
    assert few <= sampled(0.1, traces(600, 10)[::-1]) and few <= sampled(0.2, traces(400, 10))
    assert (
        project.run("--sample", 0).code == project.run("--sample", 1.5).code == project.run("--sample", 1e-9).code == 2
    )


def test_it_blocks_on_a_real_fall_only_and_lists_the_worst(project):
    first = project.run("--sample", 0.5, suite={}, runs=traces(400, 10), out="base")
    assert first.code == 0 and "Worst traces" in first.summary and "Error: no" in first.summary
    options = ("--sample", 0.5, "--baseline", "base/baseline.json")
    assert project.run(*options, runs=traces(400, 9, start=400)).code == 0
    assert project.run(*options, runs=traces(400, 3, start=400)).violations == [("suite", None, "code_tool_success")]


def test_policies_block_and_a_crash_counts_against_the_pass_rate(project):
    runs = [*traces(3, 99, start=1), {"id": "bad", "tool_calls": ["wipe"]}, {"id": "dead", "error": "boom"}]
    outcome = project.run("--sample", 1, suite={"policies": [{"never_call": ["wipe"]}]}, runs=runs)
    assert outcome.violations == [("policy", "bad", None)] and not outcome.results["undecided"]
    assert outcome.metric("code_tool_success", "dead")["score"] == 0


def test_traces_that_lose_their_calls_are_not_a_pass(project):
    project.run("--sample", 1, suite={"policies": [{"never_call": ["wipe"]}]}, runs=traces(30, 99, start=1), out="base")
    silent = [{"id": n, "output": "ok", "tool_calls": []} for n in range(1, 31)]
    assert project.run("--sample", 1, "--baseline", "base/baseline.json", runs=silent).code == 3


def test_traces_that_differ_only_in_their_arguments_are_sampled_apart(project):
    traces = [{"output": "Done.", "tool_calls": [{"name": "x", "arguments": {"n": number}}]} for number in range(400)]
    assert 150 < len(project.run("--sample", 0.5, suite={}, runs=traces).results["cases"]) < 250
