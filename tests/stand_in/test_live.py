import json
import socket
from contextlib import suppress

import pytest

from agenteval_action.errors import InvalidValue
from agenteval_action.model.run import Tokens
from agenteval_action.stand_in.environment import DUMMY_KEY
from tests.stand_in.driving import KEY, KEYS, Refused, agent, case, play, standing_in, user
from tests.stand_in.provider import ANSWER

QUESTIONS = {
    "/chat/completions": {"messages": [user("Hi")], "stream_options": {"include_usage": True}},
    "/responses": {"input": [user("Hi")]},
    "/messages": {"messages": [user("Hi")]},
}


@pytest.fixture
def live(tmp_path, provider):
    return lambda answer, **options: play("live", tmp_path, answer, **{"upstream": provider.upstream} | options)


def test_traffic_is_passed_through_and_captured(live, tmp_path):
    run = live(agent())
    assert (run.mode, run.output, run.model, run.tokens) == ("live", ANSWER, "served-1", Tokens(200, 14))
    assert [(call.arguments, call.result) for call in run.tool_calls] == [({"order_id": "A1"}, "shipped")]
    assert run.duration_ms == 12
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", QUESTIONS)
def test_a_stream_reaches_the_agent_while_it_is_still_coming(live, provider, path):
    def listen(client):
        provider.flowing.clear()
        with client.open(path, QUESTIONS[path] | {"stream": True}) as response:
            assert response.readline()
            provider.flowing.set()
            response.read()

    run = live(listen)
    assert [(call.name, call.arguments) for call in run.tool_calls] == [("find_order", {"order_id": "A1"})]
    assert (run.error, run.tokens) == (None, Tokens(100, 7))


def test_a_stream_without_usage_leaves_the_tokens_unknown(live):
    run = live(lambda client: client.post("/chat/completions", {"messages": [user("Hi")], "stream": True}))
    assert (len(run.tool_calls), run.tokens) == (1, None)


def test_each_provider_gets_its_own_key_and_the_agent_gets_neither(live, provider, tmp_path):
    live(lambda client: [client.post(path, question) for path, question in QUESTIONS.items()])
    assert [(seen.get("authorization"), seen.get("x-api-key")) for seen in provider.seen] == [
        (f"Bearer {KEY}", None),
        (f"Bearer {KEY}", None),
        (None, KEYS["ANTHROPIC_API_KEY"]),
    ]
    with standing_in("live", tmp_path, [case()], upstream=provider.upstream) as stand_in:
        assert {stand_in.new_lane().environment[name] for name in KEYS} == {DUMMY_KEY}


def test_the_jobs_own_base_url_is_the_upstream_and_may_need_no_key(live, provider):
    assert live(agent(), upstream={}, environ={"OPENAI_BASE_URL": provider.upstream["openai"] + "/"}).output == ANSWER
    assert "authorization" not in provider.seen[0]


def test_a_missing_key_is_named_without_asking_the_provider(live, provider, monkeypatch):
    monkeypatch.setattr("agenteval_action.stand_in.upstream._DEFAULT_URLS", provider.upstream)
    assert "OPENAI_API_KEY is not set" in live(agent(), upstream={}, environ={}).error
    assert provider.seen == []


def test_a_pasted_key_is_trimmed_and_a_broken_one_is_not_shown(live, provider):
    assert live(agent(), environ={"OPENAI_API_KEY": f" {KEY}\n"}).error is None
    error = live(agent(), environ={"OPENAI_API_KEY": f"{KEY}\nmore"}).error
    assert "Copy the key again" in error
    assert KEY not in error


def test_a_redirect_is_followed_by_no_one(live, provider):
    def ask(client):
        with client.open("/responses", QUESTIONS["/responses"]) as response:
            return f"{response.status} {response.getheader('location')}"

    provider.faults = [307]
    assert (live(ask).output, len(provider.seen)) == ("307 None", 1)


@pytest.mark.parametrize("headers", [{"x-stainless-retry-count": "1"}, {}], ids=["by the SDK", "by the agent"])
def test_a_retry_is_counted_once(live, provider, headers):
    def persist(client):
        with suppress(Refused):
            client.chat(user("Hi"))
        client.chat(user("Hi"), headers=headers)

    provider.faults = [429]
    run = live(persist)
    assert (run.error, len(run.tool_calls), len(run.conversation), run.tokens) == (None, 1, 1, Tokens(100, 7))


@pytest.mark.parametrize(
    ("fault", "cause"), [(401, "answered 401"), ("cut", "cut off"), ("nonsense", "not in the form")]
)
@pytest.mark.parametrize("path", QUESTIONS)
def test_a_providers_fault_is_not_the_agent_getting_worse(live, provider, path, fault, cause):
    def apologise(client):
        try:
            client.post(path, QUESTIONS[path] | {"stream": fault == "cut"})
        except Refused as refusal:
            return f"Sorry: {refusal}"

    provider.faults = [fault]
    run = live(apologise)
    assert cause in run.error
    assert KEY not in json.dumps([run.error, run.output])


def test_a_provider_that_is_down_is_named(live):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert f"the provider at {url} gave no reply" in live(agent(), upstream={"openai": url}).error


def test_an_upstream_needs_a_scheme(live):
    with pytest.raises(InvalidValue, match="not an http or https address"):
        live(agent(), upstream={"openai": "localhost/v1"})
