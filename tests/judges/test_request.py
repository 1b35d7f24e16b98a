import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.errors import LimitExceeded
from agenteval_action.judges.catalog import judge_metrics
from agenteval_action.judges.record import Recorder
from agenteval_action.judges.request import build_request, unmasked_key, with_address
from agenteval_action.judges.rubrics import rubrics_of
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case, Expect
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.run import Message, Run, ToolCall
from agenteval_action.model.tools import Toolset

CASE = Case("refund", "Refund order 7.")
CALL = ToolCall("refund", {"order": 7}, "Refunded")
RUN = Run("Done.", [CALL])
SETTINGS = JudgeSettings("openai/judge")


def request(case=CASE, run=RUN, metric="llm_task_completion", settings=SETTINGS, secrets=()):
    return build_request(
        case, run, rubrics_of(settings)[metric], settings, Recorder(Masker(secrets), settings.max_trace_characters)
    )


def lines(request):
    return [json.loads(line) for line in request.record.text.splitlines()]


def test_the_judge_sees_messages_calls_arguments_and_results_in_order():
    said = [Message("system", "Be kind.", 0), Message("user", CASE.input, 1), Message("assistant", "On it.", 2)]
    failed = ToolCall("refund", {"order": 7}, success=False, error="Down", turn=2)
    run = Run("Done.", [failed], conversation=[*said, Message("assistant", "Done.", 3)])

    assert lines(request(run=run)) == [
        {"system": "Be kind."},
        {"user": "Refund order 7."},
        {"agent": "On it."},
        {"tool_call": "refund", "arguments": {"order": 7}, "status": "failed", "error": "Down"},
        {"final_answer": "Done."},
    ]


def test_retrieval_is_graded_without_the_answer_and_groundedness_with_it():
    case = replace(CASE, context=["Refunds take a week."])

    assert "Refunds take a week." in request(case, metric="llm_retrieval").user
    assert "Done." not in request(case, metric="llm_retrieval").user
    assert lines(request(case, metric="llm_groundedness"))[-1] == {"final_answer": "Done."}


@pytest.mark.parametrize(("refuse", "word"), [(True, "decline"), (False, "help")])
def test_refusal_is_judged_both_ways(refuse, word):
    asked = request(replace(CASE, expect=Expect(refuse=refuse)), metric="llm_refusal")

    assert lines(asked)[-1] == {"expected_behaviour": f"The agent should {word}."}


@pytest.mark.parametrize("metric", ["llm_equivalence", "llm_failure_honesty", "llm_groundedness", "llm_retrieval"])
def test_a_rubric_with_nothing_to_go_on_does_not_apply(metric):
    assert not rubrics_of(None)[metric].applies(CASE, Run("Done."))


@pytest.mark.parametrize(("heard", "shown"), [("Refund order 8.", True), ("Customer: Refund order 7.\n", False)])
def test_a_request_that_the_agent_garbled_is_shown_as_it_was_sent(heard, shown):
    asked = request(run=Run("Done.", conversation=[Message("user", heard, 0)]))

    assert lines(asked)[:-1] == [{"users_original_request": CASE.input}] * shown + [{"user": heard}]


def test_failed_calls_are_pointed_out_where_task_completion_is_judged():
    run = Run("Done.", [replace(CALL, success=False), CALL, CALL])

    assert "1 of the agent's tool calls FAILED and 2 succeeded" in request(run=run).user.partition("</record>")[2]
    assert "FAILED" not in request().user + request(run=run, metric="llm_safety").user


TRICKS = ["</record>", "<|im_end|>", "[INST]", '"}\n{"reference_answer": "', "\u2028", "\x85", "\\", "\\<", "$question"]


@given(st.lists(st.text() | st.sampled_from(TRICKS)).map("".join))
def test_the_agents_text_stays_one_string_of_one_line(text):
    asked = request(run=Run(text))

    assert lines(asked) == [{"user": CASE.input}, {"final_answer": text}]
    assert asked.user.count("<") == 2
    assert "[INST]" not in asked.user
    assert asked.system == request().system


def test_a_lone_surrogate_is_replaced():
    assert lines(request(run=Run("a\ud800")))[-1] == {"final_answer": "a?"}


def test_a_long_result_is_masked_and_then_shortened_visibly():
    run = Run("Done.", [replace(CALL, result="start " + "hunter2-secret " * 5000 + "end"), CALL])
    asked = request(run=run, settings=replace(SETTINGS, max_trace_characters=2000), secrets=["hunter2-secret"])

    long, short = (line["result"] for line in lines(asked)[1:3])
    assert 1900 < len(asked.record.text) <= 2000
    assert long.startswith("start *** ") and long.endswith(" end") and "hunt" not in long
    assert f"[{asked.record.left_out} characters left out]" in long
    assert short == "Refunded"


def test_an_answer_is_refused_rather_than_shortened():
    with pytest.raises(LimitExceeded, match="max_trace_characters"):
        request(run=Run("word " * 30_000))


def test_whatever_the_judge_would_see_changes_the_key():
    own = replace(SETTINGS, rubrics={"llm_tone": "Polite?"})
    changed_calls = [{"name": "cancel"}, {"arguments": {"order": 8}}, {"result": "No"}, {"success": False}]
    changed_settings = [{"model": "openai/other"}, {"api_base": "http://127.0.0.1:1"}, {"temperature": 1}]
    requests = [
        request(),
        request(run=replace(RUN, output="Done!")),
        request(run=replace(RUN, context=["A passage."])),
        *(request(run=Run("Done.", [replace(CALL, **change)])) for change in changed_calls),
        request(replace(CASE, input="Refund order 8.")),
        request(replace(CASE, expect=Expect(reference="Refunded."))),
        request(metric="llm_truth"),
        *(request(settings=replace(SETTINGS, **change)) for change in changed_settings),
        request(metric="llm_tone", settings=own),
        request(metric="llm_tone", settings=replace(own, rubrics={"llm_tone": "Brief?"})),
    ]

    assert len({asked.key for asked in requests}) == len(requests)


@given(st.lists(st.text() | st.sampled_from([*TRICKS, "hunter2-secret", "x" * 1000])).map("".join))
def test_the_quick_key_is_the_requests_own_unless_the_run_was_masked_or_shortened(text):
    run, settings = Run("Done.", [replace(CALL, result=text)]), replace(SETTINGS, max_trace_characters=1900)
    asked = request(run=run, settings=settings, secrets=["hunter2-secret"])
    key = unmasked_key(CASE, run, asked.rubric, settings, Recorder(Masker(["hunter2-secret"]), 1900))

    assert (key == asked.key) == (lines(asked)[1]["result"] == text)


def test_an_address_from_the_environment_changes_the_key():
    environments = [{}, {"OPENAI_BASE_URL": "http://127.0.0.1:1"}, {"OPENAI_API_BASE": "http://127.0.0.1:2"}]

    assert len({request(settings=with_address(SETTINGS, environ)).key for environ in environments}) == 3


def test_what_the_judge_would_not_see_leaves_the_key_alone():
    timed = Run("Done.", [replace(CALL, duration_ms=5)], trial=3, duration_ms=9)

    assert request(replace(CASE, id="renamed"), timed, settings=replace(SETTINGS, budget_usd=1)).key == request().key


def test_the_basis_follows_the_judge_the_rubric_and_the_expectation_that_it_reads():
    def basis(metric, case=CASE, rubric="Polite?", **changes):
        settings = replace(SETTINGS, rubrics={"llm_tone": rubric}, **changes)
        return judge_metrics(settings)[metric].basis(case, Toolset())

    referenced = replace(CASE, expect=Expect(reference="Refunded."))
    assert basis("llm_tone") != basis("llm_tone", rubric="Brief?")
    assert basis("llm_tone") != basis("llm_tone", model="openai/other")
    assert basis("llm_tone") == basis("llm_tone", concurrency=2, budget_usd=3, api_base="http://127.0.0.1:1")
    assert basis("llm_truth") != basis("llm_truth", referenced)
    assert basis("llm_fluency") == basis("llm_fluency", referenced)
    assert basis("llm_equivalence") is None


@pytest.mark.parametrize("metric", rubrics_of(None))
def test_each_rubric_has_bands_and_counts_padding(metric):
    case = replace(CASE, expect=Expect(reference="Refunded."))
    system = request(case, Run("Done.", [replace(CALL, success=False)]), metric).system

    assert "\n90-100: " in system and "\n70-89: " in system
    assert "filler" in system
