"""Suites with a stand-in model or a judge, as far as the action is concerned."""

import json

import pytest

from agenteval_action.cli import main as agenteval
from tests.support import shop
from tests.support.fake_provider import OPENAI_MODEL, FakeProvider

AGENT = """\
import json, os, urllib.request

def answer(question):
    body = json.dumps({"model": "any", "messages": [{"role": "user", "content": question}]}).encode()
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
"""
SUITE = """\
name: shop
agent: {python: "agent:answer"}
model: {mode: script, nightly: live}
cases:
  - {id: hello, input: Hi, script: [content: Hello], expect: {must_contain: Hello}}
"""


@pytest.mark.parametrize("live_answer", ["Hello there", "Go away"])
def test_a_release_fills_a_section_for_each_mode_and_needs_both_to_pass(action, project, hub, live_answer):
    project.write({"agenteval.yml": SUITE, "agent.py": AGENT})
    draft = hub.add_release("v1", draft=True)
    with FakeProvider(lambda call: live_answer) as provider:
        keys = {"OPENAI_BASE_URL": provider.api_base(), "OPENAI_API_KEY": "a-test-key"}
        finished = action.step(project.on_main(), env=keys, publish_baseline="v1")
    if live_answer == "Go away":
        assert (finished.code, draft["assets"]) == (1, [])
        return
    sections = json.loads(hub.assets_of(draft)[shop.ASSET])["sections"]
    trials = {name: section["cases"]["hello"]["metrics"]["code_output"]["trials"] for name, section in sections.items()}
    assert trials == {"live": [100] * 5, "script": [100]}


def test_the_comment_lists_changed_recordings(action, project):
    project.write({"agenteval.yml": SUITE, "agent.py": AGENT})
    project.merge()
    project.write({"recordings/hello.yml": "", "notes/other.yml": ""})
    action.step(project.push_to_pull())
    assert "`hello.yml`" in project.comments()[0]
    assert "other.yml" not in project.comments()[0]


def test_a_new_modes_first_section_may_hold_known_failures(action, project, hub):
    scripted = SUITE.replace(", nightly: live", "") + "gate: {known_failures: allow}\n"
    project.write({"agenteval.yml": scripted, "agent.py": AGENT})
    hub.add_release("v1")
    assert action.step(project.on_main(), publish_baseline="v1").code == 0
    project.edit("agenteval.yml", "mode: script", "mode: script, nightly: live")
    hub.add_release("v2")
    with FakeProvider(lambda call: "Go away") as provider:
        keys = {"OPENAI_BASE_URL": provider.api_base(), "OPENAI_API_KEY": "a-test-key"}
        assert action.step(project.on_main(), env=keys, publish_baseline="v2").code == 0


@pytest.fixture
def rebaseline(action, project):
    def under_a_judge_that_gives(score):
        with FakeProvider(lambda call: score) as provider:
            judge = f"judge: {{model: {OPENAI_MODEL}, api_base: '{provider.api_base()}', api_key: a-test-key}}\n"
            project.write({"today/agenteval.yml": judge})
            trigger = project.on_main("workflow_dispatch")
            return action.step(trigger, publish_baseline="v1", judge_from="today/agenteval.yml")

    return under_a_judge_that_gives


@pytest.mark.act  # for litellm's slow import
def test_an_old_release_is_scored_under_todays_judge_however_strict(rebaseline, project, hub, release):
    assert rebaseline(40).code == 0
    [section] = json.loads(hub.assets_of(release)[shop.ASSET])["sections"].values()
    assert section["cases"]["refund"]["metrics"]["llm_task_completion"]["trials"] == [40]
    project.write(shop.runs(order=8))
    assert rebaseline(40).code == 1  # this is not the agent that was released


@pytest.mark.act
def test_an_accepted_drop_outlasts_a_new_judge(rebaseline, action, project, release):
    project.write(shop.runs(lookups=6))
    dropped = action.step(project.push_to_pull())
    assert agenteval(["accept", "steady", "--reason", "Intended", "--results", dropped.outputs["results"]]) == 0
    project.write(shop.runs())
    assert rebaseline(95).code == 0
    project.write(shop.runs(lookups=6))
    assert action.step(project.push_to_pull()).code == 0
