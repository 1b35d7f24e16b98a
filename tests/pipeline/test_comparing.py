import json

import pytest

from tests.support.project import run_of

SUITE = {"gate": {"known_failures": "allow"}, "cases": [{"id": f"c{n}", "expect": {"tools": ["x"]}} for n in range(24)]}


def runs(broken=0, trials=1, cost=0.01):
    return [run_of(f"c{n}", "y" if n < broken else "x", cost_usd=cost, duration_ms=n) for n in range(24)] * trials


@pytest.mark.parametrize(
    ("broken", "trials", "decision", "words"),
    [
        (0, 3, "good enough", "95%"),
        (0, 1, "undecided", "not ruled out"),
        (1, 1, "undecided", "not ruled out"),
        (1, 5, "worse", "1 case broke"),
        (12, 1, "worse", "100 to 50"),
    ],
)
def test_compare_reaches_a_decision(project, broken, trials, decision, words):
    project.run(suite=SUITE, runs=runs(trials=trials), out="large")
    project.run(runs=runs(broken, trials=trials, cost=0.001), out="small")
    printed = project.cli("compare", "large", "small/results.json").stdout
    assert f"small: {decision.upper()}" in printed and words in printed and "$0.0010" in printed
    comparison = json.loads(project.cli("compare", "large", "small", "--json").stdout)[1]["comparison"]
    assert len(comparison["moved"]) == broken
    if broken == 12:
        assert comparison["metrics"][0]["interval"] == pytest.approx([-71.57, -28.43], abs=0.01)
