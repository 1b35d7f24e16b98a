import random
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action import gate
from agenteval_action.gate import statistics
from agenteval_action.model.figures import mean
from agenteval_action.model.results import BaselineInfo, CaseResult, GateRules, MetricResult, MetricSummary, Results
from benchmarks.gate import Setup, simulate

PASS, FAIL = [100.0], [0.0]
FLAKY = (PASS * 3 + FAIL * 2, PASS)


def gated(*cases, live=True, floor=100, first_round=1, main=None, **rules):
    """Each case is (baseline trials, the scores that its runs will give; the last one repeats)."""
    noisy = any(len(set(before)) > 1 for before, _ in cases)
    results = Results(
        source="live" if live else "recorded", baseline=BaselineInfo("found"), metrics={"m": MetricSummary()}
    )
    results.rules = GateRules(**{"known_failures": "allow", "eligible": 50, "noisy_baseline": noisy} | rules)
    for number, (before, now) in enumerate(cases):
        metric = MetricResult(floor=floor, max_drop=5, baseline=before, main=main)
        first = first_round if live else len(now)
        results.cases.append(CaseResult(str(number), metrics={"m": metric}, first_round=first, baseline_tools=[]))

    def run(wanted):
        for case_id, count in wanted.items():
            case, now = results.cases[int(case_id)], cases[int(case_id)][1]
            case.runs += count
            metric = case.metrics["m"]
            metric.trials = [now[min(trial, len(now) - 1)] for trial in range(case.runs)]
            metric.score = mean(metric.trials)

    run({case.id: case.first_round for case in results.cases})
    if live:
        gate.settle_drops(results, run)
    gate.decide(results)
    return results


def story(results):
    return results.verdict, results.cases[0].status, results.cases[0].runs


def test_a_steady_drop_is_run_twice_more_and_blocks():
    assert story(gated((PASS, FAIL), (PASS, PASS))) == ("fail", "regressed", 3)


def test_a_suspect_is_cleared_by_one_good_trial():
    assert story(gated((PASS * 5, FAIL + PASS), FLAKY)) == ("pass", "flaky", 2)


def test_a_suspect_is_run_just_until_it_is_confirmed():
    results = gated((PASS * 5, FAIL), FLAKY)
    assert story(results) == ("fail", "regressed", 10)
    assert "5/5 before, 0/10 now" in results.violations[0].message
    assert story(gated((PASS * 4 + FAIL, FAIL)))[:2] == ("fail", "regressed")


def test_a_case_that_often_failed_is_listed_and_not_run_again():
    assert story(gated((PASS * 3 + FAIL * 2, FAIL))) == ("pass", "flaky", 1)


def test_running_out_of_trials_never_clears():
    capped = gated((PASS * 5, FAIL), FLAKY, max_trials=4)
    assert story(capped) == ("inconclusive", "unconfirmed", 4) and "max_trials: 10" in capped.undecided[0].message
    assert story(gated((PASS * 5, FAIL), FLAKY, max_trials=4, unconfirmed="warn")) == ("pass", "unconfirmed", 4)
    recorded = gated((PASS * 5, FAIL * 3), FLAKY, live=False)
    assert recorded.verdict == "inconclusive" and "Record 7 more trials" in recorded.undecided[0].message


def test_a_thin_baseline_is_named_as_the_cause():
    results = gated((PASS, FAIL), (PASS, FAIL + PASS))
    assert story(results) == ("inconclusive", "unconfirmed", 64)
    assert "too few" in results.undecided[0].message and "trials: 10" in results.advice[0]


def test_many_trials_confirm_a_case_that_now_passes_only_by_exception():
    assert story(gated((PASS * 10, PASS + FAIL * 9), live=False))[:2] == ("fail", "regressed")


def test_graded_scores():
    before = [88.0, 92, 85, 90, 95]
    assert story(gated((before, [60.0, 64, 58]), floor=70))[:2] == ("fail", "regressed")
    assert story(gated((before, [60.0, 86]), floor=70)) == ("pass", "flaky", 2)


def test_the_floor_stays_absolute_for_a_score_that_never_met_it():
    assert story(gated(FLAKY, (PASS * 3 + FAIL * 2, FAIL), known_failures="block"))[0] == "fail"


def test_a_broad_decline_blocks_though_no_case_shows_it():
    results = gated(*[(PASS * 3 + FAIL * 2, FAIL)] * 12)
    assert [violation.kind for violation in results.violations] == ["suite"]
    assert results.counts == {"flaky": 12}


def test_what_the_default_branch_already_has_warns_unless_it_gets_worse():
    assert story(gated((PASS, [50.0]), main=[50.0])) == ("pass", "inherited", 1)
    assert story(gated((PASS, [49.0]), main=[50.0]))[0] == "fail"


SCORES = st.sampled_from([0.0, 50.0, 78.0, 82.0, 96.0, 100.0])


@given(st.lists(st.tuples(SCORES, SCORES), min_size=1, max_size=30), st.integers(1, 5), st.sampled_from([0, 80, 100]))
def test_a_deterministic_agent_is_gated_by_the_plain_rules(scores, trials, floor):
    results = gated(*[([old] * trials, [new]) for old, new in scores], floor=floor, known_failures="block")
    plain = {("floor", str(n)) for n, (_, new) in enumerate(scores) if new < floor}
    plain |= {("delta", str(n)) for n, (old, new) in enumerate(scores) if old - new > 5}
    assert {(violation.kind, violation.case) for violation in results.violations} == plain


@given(
    st.lists(st.tuples(*[st.lists(SCORES, min_size=1, max_size=6)] * 2), max_size=6), st.integers(1, 10), st.booleans()
)
def test_no_other_case_hides_a_steady_drop(others, trials, live):
    results = gated(([82.0] * trials, [50.0]), *others, live=live, floor=0)
    assert results.verdict != "pass" and results.cases[0].status in ("regressed", "unconfirmed")
    first = (results.verdict, list(results.violations), list(results.undecided))
    gate.decide(results)
    assert (results.verdict, results.violations, results.undecided) == first


@given(st.lists(st.tuples(*[st.lists(SCORES, min_size=1, max_size=3)] * 2), min_size=1, max_size=3))
def test_the_suite_test_is_the_share_of_all_deals(strata):
    deals = [sum(map(sum, deal)) for deal in product(*(combinations(a + b, len(b)) for a, b in strata))]
    observed = sum(sum(now) for _, now in strata)
    share = sum(total <= observed for total in deals) / len(deals)
    assert statistics.stratified_permutation(strata) == pytest.approx(share if observed < mean(deals) - 1e-9 else 1)


def test_the_normal_curve_agrees_where_it_takes_over(monkeypatch):
    rng = random.Random(1)
    strata = [([100.0 * (rng.random() < 0.7) for _ in range(5)], [100.0 * (rng.random() < 0.63)]) for _ in range(800)]
    exact = statistics.stratified_permutation(strata)
    monkeypatch.setattr(statistics, "_EXACT_WORK", 0)
    assert exact < 0.1 and statistics.stratified_permutation(strata) == pytest.approx(exact, rel=0.15)


def test_fisher():
    assert statistics.fisher(5, 5, 0, 10) == pytest.approx(1 / 3003)
    assert statistics.fisher(3, 4, 1, 4) == pytest.approx(17 / 70)


def test_error_rates_on_a_simulated_agent():
    innocent, broken = (simulate(Setup("retail", 40, change=change), 200) for change in ("none", "steady case breaks"))
    assert innocent.fail + innocent.inconclusive <= 0.03 and innocent.runs_a_case <= 1.3 and innocent.plain_rule > 0.9
    assert broken.fail >= 0.98


def test_a_graded_score_stuck_at_the_baselines_worst_is_a_suspect():
    assert story(gated(([100.0, 100, 100, 25, 25], [25.0])))[:2] == ("fail", "regressed")


def test_one_good_trial_does_not_excuse_a_further_fall_from_the_default_branch():
    results = gated((PASS * 20, PASS + FAIL * 19), live=False, main=PASS * 14 + FAIL * 6)
    assert story(results)[:2] == ("fail", "regressed")
