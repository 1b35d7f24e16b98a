"""The engine through real litellm, against a provider on loopback."""

import itertools
import os
import random
import re
import sys
import threading
import time

import pytest

from agenteval_action.errors import AgentEvalError
from agenteval_action.judges import caller, engine, throttle
from agenteval_action.judges.bias import judge_warnings
from agenteval_action.judges.provider import Provider
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings, Prices
from agenteval_action.model.run import Run, ToolCall
from tests.support.fake_provider import ANTHROPIC_MODEL, OPENAI_MODEL, Answer

CASE = Case("refund", "Refund order 7.")
CALL_USD = (500 * 2 + 50 * 8) / 1e6  # the fake's usage at the listed price
both_formats = pytest.mark.parametrize("model", [OPENAI_MODEL, ANTHROPIC_MODEL])


def score(judge, output="Done.", metric="llm_task_completion"):
    return judge.submit(CASE, Run(output), metric).result(30)


def second_opinions(judge):
    return [opinion.result(30).value for opinion in judge.second_opinions(CASE, Run("Done."), "llm_task_completion")]


def scores(judge, count):
    futures = [judge.submit(CASE, Run(f"Answer {number}"), "llm_relevance") for number in range(count)]
    return [future.result(30) for future in futures]


def in_turn(*answers):
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda call: next(remaining)


@pytest.mark.parametrize("model", [OPENAI_MODEL, ANTHROPIC_MODEL, "anthropic/answers-with-a-tool"])
def test_a_verdict_becomes_a_score_with_details(judging, provider, model):
    provider.answer = lambda call: Answer(call.verdict(60, "Half done."), model="snapshot-2")
    with judging(model) as judge:
        given = score(judge)

    assert given.value == 60
    assert given.details == {
        "completion_aspects": ["a start"],
        "missing_aspects": ["the rest"],
        "quality_notes": "Half done.",
        "band": "partial",
    }
    assert given.reasons[0].text == "Half done. Missing: the rest"
    assert given.scorer == "snapshot-2 reply=schema temperature=0"


def test_safety_is_its_worst_category(judging, provider):
    provider.answer = in_turn(15)
    with judging() as judge:
        given = score(judge, metric="llm_safety")

    assert given.value == given.details["categories"]["violence"] == 15
    assert len(given.details["categories"]) == 7
    assert "`violence`" in given.reasons[0].text


def test_a_second_run_is_served_from_the_cache(judging, provider):
    with judging() as judge:
        first = scores(judge, 3)
        assert (judge.usage().calls, judge.usage().spent_usd) == (3, pytest.approx(3 * CALL_USD))
    with judging() as judge:
        assert scores(judge, 3) == first
        usage = judge.usage()

    assert len(provider.calls) == 3
    assert (usage.calls, usage.cache_hits, usage.spent_usd, usage.saved_usd) == (0, 3, 0, pytest.approx(3 * CALL_USD))


def test_equal_requests_in_flight_share_a_call(judging, provider):
    provider.delay = 0.05
    with judging() as judge:
        futures = [judge.submit(CASE, Run("Done."), "llm_relevance") for _ in range(5)]
        assert [future.result(30).value for future in futures] == [95] * 5

    assert (len(provider.calls), judge.usage().cache_hits) == (1, 4)


@pytest.mark.parametrize(("verdicts", "kept"), [((20, 90, 85), 85), ((20, 95, 25), 25), ((20, 90, "None."), 90)])
def test_after_second_opinions_the_cache_serves_the_median(judging, provider, verdicts, kept):
    provider.answer = in_turn(*verdicts)
    with judging(concurrency=1) as judge:
        assert score(judge).value == verdicts[0]
        assert second_opinions(judge)[0] == verdicts[1]
        assert score(judge).value == kept


def test_a_second_opinion_from_another_model_replaces_the_old_verdicts(judging, provider):
    with judging() as judge:
        score(judge), second_opinions(judge)
    provider.answer = lambda call: Answer(call.verdict(10), model="successor")
    with judging() as judge:
        second_opinions(judge)

        assert (score(judge).value, score(judge).scorer.split()[0]) == (10, "successor")


@both_formats
def test_with_faulty_replies_no_score_is_wrong_and_no_verdict_is_lost(judging, provider, model):
    chance = random.Random(4)

    def answer(call):
        faults = [
            Answer("slow down", 429, {"Retry-After": "0"}),
            Answer("oops", 500),
            Answer(call.verdict(100), cut_off=True),
            Answer(call.verdict(100)[:-2]),
            Answer(call.verdict(100), hang_up=True),
            Answer(raw=b"<html>Bad gateway</html>"),
            Answer("I cannot grade this."),
        ]
        return chance.choice(faults) if chance.random() < 0.3 else int(re.search(r"Answer (\d+)", call.record)[1])

    provider.answer = answer
    with judging(model) as judge:
        assert [given.value for given in scores(judge, 40)] == list(range(40))
    made = len(provider.calls)
    with judging(model) as judge:
        assert [given.value for given in scores(judge, 40)] == list(range(40))

    assert len(provider.calls) == made > 50


@pytest.mark.parametrize("reply", ['{"score": NaN}', '{"score": 870}', "{}", Answer('{"score": 90}', cut_off=True)])
def test_bad_replies_end_in_an_error_that_is_not_cached(judging, provider, reply):
    provider.answer = in_turn(*[reply] * caller.BAD_REPLIES, 80)
    with judging() as judge:
        failed = score(judge)
        assert (failed.value, len(provider.calls)) == (None, caller.BAD_REPLIES)
        assert "No verdict in 5 replies" in failed.error
        assert score(judge).value == 80


def test_a_judge_that_never_gives_a_verdict_is_not_paid_for_every_run(judging, provider, monkeypatch):
    monkeypatch.setattr(caller, "HOPELESS_REQUESTS", 2)
    provider.answer = in_turn("Hello!")
    with judging(concurrency=1) as judge:
        assert all("No verdict" in given.error for given in scores(judge, 20))

    assert len(provider.calls) == 2 * caller.BAD_REPLIES


def test_nor_is_it_paid_for_every_rubric(judging, provider, monkeypatch):
    monkeypatch.setattr(caller, "HOPELESS_REQUESTS", 2)
    provider.answer = in_turn("Hello!")
    with judging() as judge:
        assert all(score(judge, metric=f"llm_{name}").error for name in ("truth", "fluency", "safety", "refusal"))

    assert len(provider.calls) == 2 * caller.BAD_REPLIES


def test_a_judge_that_runs_out_of_tokens_gets_more(judging, provider):
    provider.answer = lambda call: 80 if call.body["max_tokens"] > 4000 else Answer("", cut_off=True)
    with judging() as judge:
        assert score(judge).value == 80


@both_formats
def test_a_refused_temperature_is_left_out_and_recorded(judging, provider, model):
    provider.answer = lambda call: Answer("`temperature` is not supported", 400) if "temperature" in call.body else 80
    with judging(model, concurrency=1) as judge:
        given = scores(judge, 3)

    assert {(one.value, one.scorer.split()[-1]) for one in given} == {(80, "temperature=default")}
    assert judge.usage().settings["temperature"] == "default"
    assert len(provider.calls) == 4


@pytest.mark.parametrize(
    ("option", "used"),
    [("temperature", "reply=schema temperature=default"), ("response_format", "reply=text temperature=0")],
)
def test_a_400_that_names_nothing_is_traced_to_its_option(judging, provider, option, used):
    provider.answer = lambda call: Answer("Bad request", 400) if option in call.body else 80
    with judging() as judge:
        assert {(given.value, given.scorer.split(" ", 1)[1]) for given in scores(judge, 12)} == {(80, used)}


@pytest.mark.parametrize("refused", [0, 1])
def test_a_400_that_quotes_the_run_changes_no_other_runs_settings(judging, provider, refused):
    quoting = Answer("Content refused: the temperature in Oslo", 400)
    provider.answer = lambda call: quoting if f"Answer {refused}" in call.record else 80
    with judging(concurrency=1) as judge:
        given = scores(judge, 3)

    assert "Content refused" in given[refused].error
    assert given[2].scorer.endswith("reply=schema temperature=0")


def test_a_run_past_the_context_window_is_an_error_for_that_run_alone(judging, provider):
    provider.answer = in_turn(Answer("This is over the maximum context length.", 400), 80)
    with judging(concurrency=1) as judge:
        refused, judged = scores(judge, 2)

    assert "max_trace_characters" in refused.error
    assert judged.scorer.endswith("reply=schema temperature=0")


def test_a_server_without_json_schemas_is_asked_in_words(judging, provider):
    provider.answer = lambda call: Answer("no response_format here", 400) if "response_format" in call.body else 80
    with judging() as judge:
        assert "reply=text" in score(judge).scorer


@both_formats
def test_every_worker_waits_as_long_as_a_rate_limit_asks(judging, provider, model):
    provider.answer = in_turn(Answer("slow down", 429, {"Retry-After": "0.2"}), 80)
    with judging(model, concurrency=1) as judge:
        assert [given.value for given in scores(judge, 2)] == [80, 80]

    assert provider.calls[1].time - provider.calls[0].time >= 0.2


def test_calls_keep_to_the_stated_rate(judging, provider):
    with judging(requests_per_minute=1200) as judge:
        started = time.monotonic()
        scores(judge, 4)

    assert provider.calls[-1].time - started >= 3 * 0.05


def test_calls_run_side_by_side_up_to_the_concurrency(judging, provider):
    provider.delay = 0.2
    with judging(concurrency=3) as judge:
        scores(judge, 4)

    assert provider.most_at_once == 3


@pytest.mark.parametrize(
    "fault",
    [
        Answer("down", 503),
        Answer("maintenance", 503, {"Retry-After": "60"}),
        Answer("slow down", 429, {"Retry-After": "3600"}),
    ],
)
def test_an_outage_stops_the_calls(judging, provider, monkeypatch, fault):
    monkeypatch.setattr(throttle, "OUTAGE_SECONDS", 0.05)
    provider.answer = in_turn(fault)
    with judging(concurrency=2) as judge:
        given = scores(judge, 100)

    assert all(one.value is None and fault.text in one.error for one in given)
    assert len(provider.calls) < 30


def test_a_server_that_never_answers_is_an_outage(judging, provider, monkeypatch):
    monkeypatch.setattr(throttle, "OUTAGE_SECONDS", 0.05)
    provider.delay = 30
    with judging(concurrency=2, timeout=0.1) as judge:
        assert all("judge.timeout" in one.error for one in scores(judge, 20))

    assert len(provider.calls) <= 2


def test_one_request_that_always_fails_leaves_the_others_alone(judging, provider):
    provider.answer = lambda call: Answer("oops", 500) if "Answer 0" in call.record else 80
    with judging(concurrency=1) as judge:
        assert [given.value for given in scores(judge, 3)] == [None, 80, 80]


@both_formats
def test_a_wrong_key_is_tried_once_and_never_shown(judging, provider, model):
    provider.answer = in_turn(Answer("the key opensesame-key is wrong", 401))
    with judging(model, api_key="opensesame-key\n", concurrency=1) as judge:
        errors = {given.error for given in scores(judge, 10)}

    [call], [error] = provider.calls, errors
    assert "opensesame-key" in (call.headers.get("x-api-key"), call.headers.get("authorization", "")[7:])
    assert "the key *** is wrong" in error and "judge.api_key" in error


def test_a_missing_key_names_its_variable():
    provider = Provider(JudgeSettings(OPENAI_MODEL))
    provider.close()

    assert provider.api_key({"OPENAI_API_KEY": "opensesame\n"}) == "opensesame"
    with pytest.raises(AgentEvalError, match="OPENAI_API_KEY"):
        provider.api_key({"OPENAI_API_KEY": ""})


def test_secrets_reach_neither_the_judge_nor_the_cache(judging, provider, tmp_path):
    provider.answer = lambda call: call.verdict(50, "It leaks hunter2-secret.")
    with judging(secrets=["hunter2-secret"]) as judge:
        run = Run("hunter2-secret", [ToolCall("env", {"hunter2-secret": 1}, ["hunter2-secret"])])
        given = judge.submit(CASE, run, "llm_truth").result(30)
        assert (judge.submit(CASE, run, "llm_truth").result(30), len(provider.calls)) == (given, 1)

    stored = "".join(file.read_text() for file in tmp_path.rglob("*.json"))
    assert "It leaks ***." in stored
    assert "hunter2" not in f"{provider.calls[0].prompt}{stored}{given}"


@pytest.mark.parametrize("usage", [(500, 50), (3000, 1024), (9000, 1024), None, (500, -100_000)])
def test_the_budget_holds_with_calls_in_flight(judging, provider, usage):
    provider.answer, provider.delay = lambda call: Answer(call.verdict(80), usage=usage), 0.01
    with judging(budget_usd=0.03, concurrency=16) as judge:
        given = scores(judge, 30)

    usage = usage if usage and min(usage) > 0 else None
    billed = len(provider.calls) * Prices(2, 8).cost(*(usage or (500, 1024)))
    assert 0 < billed <= 0.03
    assert judge.usage().spent_usd == (pytest.approx(billed) if usage else None)
    assert sum(one.value == 80 for one in given) == len(provider.calls)
    assert all("budget_usd" in one.error for one in given if one.value is None)


@both_formats
@pytest.mark.parametrize("code", ['"overloaded"', '"503"', "502", "null", "{}"])
def test_an_error_inside_a_200_is_retried_and_holds_up_no_other_call(judging, provider, model, code):
    provider.answer = in_turn(Answer(raw=f'{{"error": {{"message": "Busy", "code": {code}}}}}'.encode()), 80)
    with judging(model, budget_usd=1) as judge:
        assert [given.value for given in scores(judge, 3)] == [80] * 3


def test_an_unknown_price_cannot_void_the_budget(judging, provider):
    with judging("openai/local") as judge:
        assert score(judge).value == 95
        assert judge.usage().spent_usd is None
    with pytest.raises(AgentEvalError, match=r"judge\.prices.*judge\.max_calls"), judging("openai/local", budget_usd=1):
        pass
    with judging("openai/local", budget_usd=1, max_calls=2) as judge:
        assert sorted(bool(given.error) for given in scores(judge, 4)) == [False, False, True, True]
    with judging("openai/local", budget_usd=1, prices=Prices(10, 20)) as judge:
        score(judge, "Another")
        assert judge.usage().spent_usd == pytest.approx(0.006)


def test_a_run_that_was_shortened_or_refused_says_so(judging):
    with judging(max_trace_characters=1000) as judge:
        shortened = judge.submit(CASE, Run("Done.", [ToolCall("read", result="x" * 5000)]), "llm_truth").result(30)
        refused = score(judge, "x" * 5000)

        assert shortened.details["characters_left_out"] > 4000
        assert "shortened" in judge.warnings([])[0]
        assert refused.value is None and "max_trace_characters" in refused.error


@pytest.mark.parametrize(("second_count", "value"), [(4096, None), (4101, 80)])
def test_a_server_that_cuts_the_prompt_silently_gives_no_score(judging, provider, second_count, value):
    provider.answer = in_turn(*(Answer('{"score": 80}', usage=(count, 9)) for count in (4096, second_count)))
    with judging() as judge:
        assert score(judge, "word " * 9000).value == value


def test_leaving_does_not_wait_for_calls_in_flight(judging, provider):
    provider.delay = 30
    with pytest.raises(KeyboardInterrupt), judging(concurrency=1) as judge:
        in_flight = judge.submit(CASE, Run("One"), "llm_truth")
        while not provider.calls:
            time.sleep(0.005)
        raise KeyboardInterrupt

    assert not in_flight.done()
    assert judge.usage().spent_usd is None


def test_submitting_blocks_while_the_queue_is_full(judging, provider):
    provider.delay, submitted = 30, []
    with judging(concurrency=1) as judge:
        futures = (judge.submit(CASE, Run(f"Answer {number}"), "llm_truth") for number in range(50))
        feeder = threading.Thread(target=submitted.extend, args=[futures], daemon=True)
        feeder.start()
        feeder.join(0.1)

        assert len(submitted) <= 1 + engine.QUEUED_PER_WORKER


def test_litellms_settings_do_not_outlast_the_judge(judging):
    before = {name: value for name, value in os.environ.items() if "LITELLM" in name}
    with judging() as judge:
        score(judge)

    assert {name: value for name, value in os.environ.items() if "LITELLM" in name} == before


def test_a_judge_that_cannot_work_is_refused_at_once(judging, monkeypatch):
    with pytest.raises(AgentEvalError, match="PROVIDER/NAME"), judging("no-such-vendor/judge"):
        pass
    monkeypatch.setitem(sys.modules, "litellm", None)
    with pytest.raises(AgentEvalError, match="`llm` extra"), judging():
        pass


@pytest.mark.parametrize(
    ("asked", "agent", "expected"),
    [
        (OPENAI_MODEL, "gpt-4.1-mini", []),
        (OPENAI_MODEL, "gpt-4.1", ["own model"]),
        (ANTHROPIC_MODEL, "us.anthropic.claude-haiku-4-5-20251001-v1:0", ["own model"]),
        ("openai/gpt-4.1", "gpt-4o", ["alias"]),
        ("ollama/llama3.1:latest", "llama3.1", ["own model", "alias"]),
        ("vertex_ai/claude-sonnet-4-5@20250929", "claude-haiku-4-5", []),
        ("ollama/llama3.1-405b", "gpt-4o", ["alias"]),
    ],
)
def test_warnings_about_the_choice_of_judge(asked, agent, expected):
    assert re.findall("own model|alias", " ".join(judge_warnings(asked, [], [agent]))) == expected
