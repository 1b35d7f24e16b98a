import gzip
import json


def gate(project, corpus, folder, runs, *options, out="agenteval-results"):
    return project.run(
        corpus / "runs" / folder / "agenteval.yml", "--runs", corpus / "runs" / folder / runs, *options, out=out
    )


def test_side_effects_agree_with_the_benchmark(project, corpus):
    agreed = total = 0
    for path in sorted(corpus.glob("runs/*/*.jsonl.gz")):
        solved = json.loads(path.with_name(path.name.replace(".jsonl.gz", ".solved.json")).read_text())
        for case in gate(project, corpus, path.parent.name, path).results["cases"]:
            verdicts = [verdict for verdict in solved[case["id"]] if verdict is not None]
            trials = case["metrics"]["code_side_effects"]["trials"]
            agreed += sum((score == 100) == verdict for score, verdict in zip(trials, verdicts, strict=True))
            total += len(trials)
    print(f"{agreed} of {total}")
    assert total == 867 and agreed / total >= 0.95


def test_a_weaker_model_is_a_suite_violation(project, corpus):
    for folder, strong, weak in (("retail114", "gpt-4.1-mini", "gpt-5-nano"), ("airline", "gpt-4o", "llama-3.1-8b")):
        gate(project, corpus, folder, f"{strong}.jsonl.gz", out="base")
        outcome = gate(project, corpus, folder, f"{weak}.jsonl.gz", "--baseline", "base/baseline.json")
        assert ("suite", None, "code_side_effects") in outcome.violations
        for case in outcome.results["cases"]:
            metric = case["metrics"]["code_side_effects"]
            if sum(metric["baseline"]) / len(metric["baseline"]) - metric["score"] > 5:
                assert f"`{case['id']}`" in outcome.summary


def test_an_agent_does_not_fail_against_itself(project, corpus):
    with gzip.open(corpus / "runs/airline/gpt-4o.jsonl.gz") as file:
        runs = list(map(json.loads, file))
    early, late = (project.write(f"{n}.jsonl", [run for run in runs if run["trial"] // 2 == n]) for n in (0, 1))
    gate(project, corpus, "airline", early, out="base")
    outcome = gate(project, corpus, "airline", late, "--baseline", "base/baseline.json")
    assert outcome.results["verdict"] != "fail" and "only 2 trials a case" in outcome.summary
