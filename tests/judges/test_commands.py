"""`run --llm`, `estimate` and `calibrate`, as a user types them."""

import json
import re
import subprocess
import sys
import time

import pytest

from agenteval_action.cli import main
from agenteval_action.judges import throttle
from agenteval_action.judges.calibration import FILLER
from tests.support.fake_provider import OPENAI_MODEL, Answer

TASK = "llm_task_completion"


@pytest.fixture
def project(tmp_path, monkeypatch, provider, quick_retries):
    """Writes a suite with one case for each run. The judge gives the score that the answer names."""
    monkeypatch.chdir(tmp_path)
    provider.answer = lambda call: int(re.search(r"worth (\d+)", call.record)[1])

    def write(runs, judge=None, /, **settings):
        runs = [{"case": f"c{number}"} | run for number, run in enumerate(runs)]
        suite = {
            "judge": {"model": OPENAI_MODEL, "api_base": provider.api_base()} | (judge or {}),
            "cases": [{"id": run["case"], "input": f"Task {run['case']}", "expect": {"tools": []}} for run in runs],
        }
        (tmp_path / "agenteval.yml").write_text(json.dumps(suite | (settings or {"runs": "runs.jsonl"})))
        (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))

    return write


@pytest.fixture
def printed(capsys):
    def run(*words, status=0):
        capsys.readouterr()
        assert main(list(words), {}) == status
        text = "".join(capsys.readouterr())
        return json.loads(text) if "--json" in words else text

    return run


def worth(*scores, **keys):
    return [{"output": f"An answer worth {score}."} | keys for score in scores]


def judged(folder):
    return json.loads((folder / "agenteval-results/results.json").read_text())["cases"][0]["metrics"][TASK]


def in_a_new_process(*words):
    check = "import sys, agenteval_action.cli as c; print(c.main(sys.argv[1:], {}), 'litellm' in sys.modules)"
    status, imported = subprocess.check_output([sys.executable, "-c", check, *words], text=True).split()[-2:]
    return {"exit": int(status), "litellm": imported == "True"}


def test_a_fully_cached_run_does_not_import_litellm(project, printed, provider):
    project(worth(90, 80), {"budget_usd": 1})
    printed("run", "--llm")

    assert in_a_new_process("run", "--llm") == {"exit": 0, "litellm": False}
    assert len(provider.calls) == 2


def test_an_outage_is_inconclusive_and_reaches_no_baseline(project, printed, provider, monkeypatch, tmp_path):
    monkeypatch.setattr(throttle, "OUTAGE_SECONDS", 0.05)
    project(worth(90, 80))
    provider.answer = lambda call: Answer("down", 500)

    assert "down" in printed("run", "--llm", status=3)
    assert "llm_task_completion" not in (tmp_path / "agenteval-results/baseline.json").read_text()


def test_one_harsh_verdict_neither_fails_the_run_nor_comes_back(project, printed, provider):
    project(worth(90))
    provider.answer = lambda call: 10 if len(provider.calls) == 1 else 90

    printed("run", "--llm")
    printed("run", "--llm")
    assert len(provider.calls) == 3


def test_a_verdict_that_was_overruled_leaves_no_reason_behind(project, printed, provider, tmp_path):
    project(worth(90))
    provider.answer = lambda call: call.verdict(10, "Dreadful.") if len(provider.calls) == 1 else 100

    printed("run", "--llm")
    assert "Dreadful" not in (tmp_path / "agenteval-results/results.json").read_text()


def test_equal_trials_share_their_second_opinions(project, printed, provider, tmp_path):
    project(worth(10))
    (tmp_path / "runs.jsonl").write_text(((tmp_path / "runs.jsonl").read_text() + "\n") * 5)

    printed("run", "--llm", status=1)
    assert len(provider.calls) == 3


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ([], 3),
        ([90], 3),
        ([15], 1),
        ([Answer('{"score": 90}', model="successor")] * 2, 3),
        ([Answer('{"score": 15}', model="successor")] * 2, 1),
    ],
)
def test_a_low_score_fails_the_run_only_if_it_was_given_twice(project, printed, provider, later, status):
    project(worth(10), {"max_calls": 1 + len(later)})
    provider.answer = lambda call: [10, *later][len(provider.calls) - 1]

    assert ("gave 10 once" in printed("run", "--llm", status=status)) == (status == 3)


def test_a_failure_that_was_confirmed_before_stands_while_the_judge_is_down(project, printed, provider):
    project(worth(10))
    printed("run", "--llm", status=1)
    provider.answer = lambda call: Answer("bad key", 401)

    printed("run", "--llm", status=1)
    assert len(provider.calls) > 3


@pytest.mark.parametrize(
    ("judge", "answering", "status"),
    [({}, None, 1), ({}, "successor", 0), ({"temperature": 1}, None, 0), ({"rubrics": {TASK: "Done?"}}, None, 0)],
)
def test_a_drop_counts_only_under_the_same_judge(project, printed, provider, tmp_path, judge, answering, status):
    project(worth(95))
    printed("run", "--llm", "--out", "released")
    project(worth(75), judge)
    provider.answer = lambda call: Answer(call.verdict(75), model=answering)

    printed("run", "--llm", "--baseline", "released/baseline.json", status=status)
    assert judged(tmp_path)["status"] == ("regressed" if status else "changed")


def test_a_free_run_lists_the_judges_metrics_as_not_run_and_does_not_import_litellm(project, printed, tmp_path):
    project(worth(90))
    printed("run", "--llm", "--out", "released")

    assert in_a_new_process("run", "--baseline", "released/baseline.json") == {"exit": 0, "litellm": False}
    assert judged(tmp_path)["status"] == "not_run"


def test_a_killed_run_keeps_the_verdicts_that_it_paid_for(project, printed, provider, tmp_path):
    project(worth(*range(70, 100)), {"concurrency": 1})
    provider.delay = 0.1
    with subprocess.Popen([sys.executable, "-m", "agenteval_action", "run", "--llm"]) as process:
        while len(provider.calls) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    provider.delay = 0

    printed("run", "--llm")
    assert len(provider.calls) in (30, 31)  # one may have been in flight


def test_a_rubric_needs_the_llm_prefix(project, printed):
    project(worth(90), {"rubrics": {"tone": "Polite?"}})

    assert "Start its name with `llm_`" in printed("run", status=2)


def test_the_estimate_spends_nothing_and_matches_the_calls_then_made(project, printed, provider):
    project(worth(90, 80, 95), {"rubrics": {"llm_tone": "Polite?"}}, runs="runs.jsonl", metrics=["llm_fluency"])
    printed("run", "--llm", "--case", "c0")

    estimate = printed("estimate", "--json", "--configurations", "3")
    assert (len(provider.calls), estimate["cache_hits"], estimate["judge"]["calls"]) == (2, 2, 4)
    assert (estimate["total"]["calls"], estimate["total_without_cache"]["calls"]) == (12, 18)
    assert estimate["total"]["usd"] == pytest.approx(3 * estimate["judge"]["usd"])
    assert 0.004 < estimate["judge"]["usd"] < 0.012
    printed("run", "--llm")
    assert len(provider.calls) == 2 + 4
    assert re.search(r"Total +0 calls +\$0\.00", printed("estimate"))


def test_an_agent_is_estimated_from_its_last_runs_without_being_started(project, printed, tmp_path):
    runs = worth(90, 80, tool_calls=["search", "fetch"], cost_usd=0.05, duration_ms=4000)
    project(runs, agent={"command": "no-such-program", "concurrency": 2}, trials=3)

    blind = printed("estimate", "--json")
    assert (blind["runs"], blind["judge"]["calls"], blind["agent"]["usd"], blind["total"]["usd"]) == (6, 6, None, None)
    (tmp_path / "agenteval-results").mkdir()
    (tmp_path / "runs.jsonl").rename(tmp_path / "agenteval-results/runs.jsonl")
    assert printed("estimate", "--json")["agent"] == {"calls": 18, "usd": pytest.approx(0.3), "seconds": 12}


@pytest.mark.parametrize(
    ("judge", "note"),
    [
        ({"budget_usd": 0.01}, "may stop the run early"),
        ({"max_calls": 1}, "after 1 call"),
        ({"model": "openai/local", "budget_usd": 1}, "price of `openai/local` is unknown"),
    ],
)
def test_the_estimate_says_what_would_stop_the_run(project, printed, judge, note):
    project(worth(90, 80), judge)

    assert note in printed("estimate")


def test_the_limits_must_allow_for_a_live_agent_that_answers_differently(project, printed, tmp_path):
    project(worth(90, 80))
    printed("run", "--llm")
    project(worth(90, 80), {"budget_usd": 0.001, "max_calls": 1})
    assert "may stop" not in printed("estimate")

    project(worth(90, 80), {"budget_usd": 0.001, "max_calls": 1}, agent={"command": "no-such-program"})
    (tmp_path / "runs.jsonl").rename(tmp_path / "agenteval-results/runs.jsonl")
    text = printed("estimate")
    assert "2 more cached" in text and text.count("may stop") == 2
    assert "needs `model`" in printed("estimate", "--mode", "script", status=2)


def test_calibration_reports_agreement_a_floor_and_length_bias(project, printed, provider):
    project([*worth(95, 90, 65, 60, label="PASS"), *worth(75, 40, 30, 20, label=False), *worth(50)])
    plain_score = provider.answer
    provider.answer = lambda call: min(plain_score(call) + 8 * (FILLER in call.record), 100)

    found = printed("calibrate", "--json")
    table = {"both_pass": 2, "false_fails": 2, "false_passes": 1, "both_fail": 3}
    assert found["at_floor"] == {"floor": 70, "agreement": 5 / 8, "kappa": 0.25} | table
    assert (found["suggested"]["floor"], found["suggested"]["kappa"]) == (50, 0.75)
    assert found["length_bias"] == {"runs": 8, "mean_change": 61 / 8, "rose": 8, "fell": 0, "now_pass": 1}
    text = printed("calibrate")
    assert "runs.jsonl:5: labelled fail, scored 75" in text
    assert "Left out 1 run" in text and "0 calls, 16 cache hits" in text


@pytest.mark.parametrize(
    ("runs", "words", "message"),
    [
        ([*worth(90, label="pass"), *worth(90, label="maybe")], [], "runs.jsonl:2: `label` cannot be `maybe`"),
        (worth(90, verdict="pass"), [], "no labelled runs"),
        (worth(90, label="pass"), ["--metric", "llm_fluent"], "Did you mean `llm_fluency`?"),
        (worth(90, label="pass"), ["--metric", "llm_failure_honesty"], "applies to none"),
    ],
)
def test_calibration_refuses_bad_input_before_any_call(project, printed, provider, runs, words, message):
    project(runs)

    assert message in printed("calibrate", *words, status=2)
    assert not provider.calls


def test_a_judge_error_makes_calibration_inconclusive(project, printed, provider):
    project(worth(90, review={"ok": 1}))
    provider.answer = lambda call: "No idea."

    assert "2 judge errors" in printed("calibrate", "--label", "review.ok", status=3)


def test_the_worst_case_keeps_its_timeline_wherever_it_comes(project, printed, monkeypatch, tmp_path):
    monkeypatch.setattr("agenteval_action.pipeline.evidence._TIMELINES", {"flawed": 1, "flawless": 0})
    project([{"output": f"An answer worth {score}."} for score in (90, 80, 10)])
    printed("run", "--llm", status=1)
    cases = json.loads((tmp_path / "agenteval-results/results.json").read_text(encoding="utf-8"))["cases"]
    assert [bool(case["evidence"]) for case in cases] == [False, False, True]
