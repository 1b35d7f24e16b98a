import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.action.event import Event
from agenteval_action.action.inputs import Inputs
from agenteval_action.action.plan import Evaluation, key_of, plan_evaluations
from agenteval_action.model.agent import AgentSettings
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.stand_in import ModelSettings
from agenteval_action.model.suite import Settings

AGENT, JUDGE = AgentSettings(command="agent"), JudgeSettings("some/model")


def plan(event, settings, **inputs):
    return plan_evaluations(Event(event, "acme/agent"), Inputs(**inputs), settings)


@pytest.mark.parametrize(
    ("event", "inputs", "judged"),
    [
        ("pull_request", {}, False),
        ("merge_group", {}, False),
        ("push", {}, False),
        ("schedule", {}, True),
        ("workflow_dispatch", {}, True),
        ("push", {"publish_baseline": "v1"}, True),
        ("pull_request", {"llm": "true"}, True),
        ("schedule", {"llm": "false"}, False),
    ],
)
def test_when_the_judge_runs(event, inputs, judged):
    assert plan(event, Settings(judge=JUDGE), **inputs)[0].llm == judged


def test_auto_needs_a_judge():
    assert not plan("schedule", Settings())[0].llm


def test_publishing_runs_a_live_agent_five_times_unless_told_otherwise():
    def trials(settings, **inputs):
        return plan("push", settings, publish_baseline="v1", **inputs)[0].trials

    assert trials(Settings(agent=AGENT)) == 5
    assert trials(Settings(agent=AGENT, trials=3)) == 3
    assert trials(Settings(agent=AGENT, trials=3), trials=10) == 10
    assert trials(Settings(agent=AGENT), runs=["runs.jsonl"]) is None


def test_a_suite_can_replay_by_day_and_run_live_at_night_and_a_release_does_both():
    settings = Settings(agent=AGENT, judge=JUDGE, model=ModelSettings("replay", nightly="live"))
    assert plan("pull_request", settings) == [Evaluation("replay", None, False)]
    assert plan("schedule", settings) == [Evaluation("live", None, True)]
    assert plan("push", settings, publish_baseline="v1", trials=10) == [
        Evaluation("live", 10, True),
        Evaluation("replay", None, False),
    ]


@given(st.text(min_size=1), st.text(min_size=1))
def test_names_are_safe_for_github_and_stay_distinct(one, other):
    assert re.fullmatch(r"[\w.-]{1,100}", key_of(one), re.ASCII)
    assert (key_of(one) == key_of(other)) == (one == other)
