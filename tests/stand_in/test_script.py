import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from agenteval_action import limits
from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.model.run import Run
from agenteval_action.stand_in.environment import DUMMY_KEY
from agenteval_action.stand_in.scripted_model import ScriptedModel
from tests.stand_in.driving import KEY, KEYS, Client, Refused, agent, calling, case, play, play_in, standing_in, user

LOOKUP = case(script=[calling("find_order", order_id="A1"), {"content": "It shipped."}])


def test_the_run_is_built_from_the_traffic_and_what_is_not_real_is_unknown(tmp_path):
    run = play("script", tmp_path, agent(), LOOKUP)
    assert [(c.name, c.arguments, c.result, c.failed) for c in run.tool_calls] == [
        ("find_order", {"order_id": "A1"}, "shipped", False)
    ]
    assert [message.role for message in run.conversation] == ["system", "user", "assistant"]
    assert (run.case, run.mode, run.output, run.model) == ("order", "script", "It shipped.", "gpt-4.1")
    assert (run.error, run.failure, run.warnings) == (None, None, [])
    assert (run.tokens, run.cost_usd, run.duration_ms) == (None, None, 12)


def test_a_script_that_runs_dry_stops_the_agent_and_fails_the_case(tmp_path):
    run = play("script", tmp_path, agent(), case(script=[calling("find_order")] * 2))
    assert run.failure == "probable tool loop: the agent asked the model for turn 3, and the script has 2"
    assert (run.error, run.metadata["aborted"]) == (None, True)
    assert [call.result for call in run.tool_calls] == ["shipped", "shipped"]


def test_unused_turns_are_reported(tmp_path):
    run = play("script", tmp_path, agent(), case(script=[{"content": "Hi"}, {"content": "Bye"}]))
    assert run.warnings == ["the agent left 1 of 2 script turns unused"]


def test_a_tool_error_that_the_agent_swallows_is_no_success(tmp_path):
    def gives_up(client):
        client.chat(user("Where is A1?"))
        return "Something went wrong."

    assert [call.failed for call in play("script", tmp_path, gives_up, LOOKUP).tool_calls] == [True]
    ends_in_a_call = case(script=[calling("hand_over")])
    assert [call.failed for call in play("script", tmp_path, gives_up, ends_in_a_call).tool_calls] == [False]


@pytest.mark.parametrize("mode", ["script", "replay", "live", "record"])
def test_an_agent_that_goes_round_the_stand_in_is_not_scored(tmp_path, provider, mode):
    run = play(mode, tmp_path, lambda _: "It shipped.", LOOKUP, upstream=provider.upstream)
    assert "never called the stand-in" in run.error
    assert not list(tmp_path.iterdir())


def test_an_empty_script_says_that_a_guardrail_answers_without_the_model(tmp_path):
    assert play("script", tmp_path, lambda _: "I can't help with that.", case(script=[])).error is None
    assert "probable tool loop" in play("script", tmp_path, agent(), case(script=[])).failure


def test_a_crash_stays_a_crash(tmp_path):
    run = play("script", tmp_path, lambda client: agent()(client) and Run(error="KeyError"), LOOKUP)
    assert (run.error, run.failure) == ("KeyError", None)


def test_a_case_without_a_script_is_refused_before_any_agent_starts(tmp_path):
    bare = case("bare")
    bare.location = ("agenteval.yml", 9)
    with pytest.raises(InvalidValue, match="`bare` has no `script`") as caught:
        play("script", tmp_path, agent(), bare)
    assert caught.value.location == bare.location


def test_concurrent_cases_never_mix(tmp_path):
    cases = [case(f"c{n}", script=[calling("find_order", n=n)] * 3 + [{"content": str(n)}]) for n in range(32)]
    with standing_in("script", tmp_path, cases) as stand_in, ThreadPoolExecutor(8) as pool:

        def work(start):
            lane = stand_in.new_lane()
            return [play_in(lane, played, agent(found=played.id)) for played in cases[start : start + 4]]

        runs = [run for batch in pool.map(work, range(0, 32, 4)) for run in batch]
    assert [(run.output, [(call.arguments, call.result) for call in run.tool_calls]) for run in runs] == [
        (str(n), [({"n": n}, f"c{n}")] * 3) for n in range(32)
    ]


def test_an_sdk_retry_gets_the_same_turn_and_any_other_repeat_the_next(tmp_path):
    def asks_three_times(client):
        retries = ({"x-stainless-retry-count": count} for count in "010")
        return " ".join(client.chat(user("Hi"), headers=retry)["content"] for retry in retries)

    assert (
        play("script", tmp_path, asks_three_times, case(script=[{"content": "a"}, {"content": "b"}])).output == "a a b"
    )


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/embeddings", {"input": "x"}, "a script cannot answer `POST /embeddings`"),
        ("/chat/completions", b"{nope", "malformed request"),
        ("/chat/completions", {"messages": ["Hi"]}, "malformed request"),
        ("/messages", b"[]", "malformed request"),
        ("/chat/completions", {"messages": [], "stream": True, "stream_options": "all"}, "malformed request"),
    ],
)
def test_a_request_that_cannot_be_answered_is_the_runs_error(tmp_path, path, body, cause):
    run = play("script", tmp_path, lambda client: client.post(path, body), LOOKUP)
    assert cause in run.error
    assert run.failure is None


def test_no_provider_key_reaches_the_agent(tmp_path):
    environ = KEYS | {"MY_COPY": KEY, "GEMINI_API_KEY": "gemini", "SHOP_TOKEN": "needed-by-a-tool", "no_proxy": "corp"}
    for mode in ("script", "replay"):
        with standing_in(mode, tmp_path, [LOOKUP], environ) as stand_in:
            seen = environ | dict(stand_in.new_lane().environment)
        assert {seen[name] for name in (*KEYS, "MY_COPY", "GEMINI_API_KEY")} == {DUMMY_KEY}
        assert (seen["SHOP_TOKEN"], seen["no_proxy"]) == ("needed-by-a-tool", "corp,127.0.0.1")


def test_only_a_running_trial_at_its_own_address_is_answered(tmp_path):
    with standing_in("script", tmp_path, [LOOKUP]) as stand_in:
        lane = stand_in.new_lane()
        client, stranger = Client(lane.environment), Client(lane.environment)
        assert client.url.hostname == "127.0.0.1"
        with pytest.raises(Refused, match="no case is running"):
            client.chat(user("Hi"))
        lane.begin(LOOKUP, 0, lambda: None)
        for path in ("/v1", "", "/0123456789abcdef/v1"):
            stranger.url = client.url._replace(path=path)
            with pytest.raises(Refused, match="404"):
                stranger.chat(user("Hi"))
        assert "never called" in lane.finish(Run()).error


def test_a_fixed_address_serves_an_agent_that_is_already_running(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = {"port": taken.getsockname()[1], "token": "0123456789abcdef"}
        with pytest.raises(UsageError, match="cannot listen"):
            play("script", tmp_path, agent(), LOOKUP, **address)
    known = {"OPENAI_BASE_URL": "http://127.0.0.1:{port}/{token}/v1".format(**address), "OPENAI_API_KEY": DUMMY_KEY}
    assert play("script", tmp_path, lambda _: agent()(Client(known)), LOOKUP, **address).output == "It shipped."
    with pytest.raises(InvalidValue, match="16 or more"):
        play("script", tmp_path, agent(), LOOKUP, **address | {"token": "short"})


def test_bodies_may_be_chunked_but_not_endless():
    body = json.dumps({"messages": [user("Hi")]}).encode()
    with ScriptedModel(["Hello"]) as model:
        client = Client(model.environment)
        with pytest.raises(Refused, match="limit of 32 MB"):
            client.post("/chat/completions", b"", {"content-length": str(limits.LINE_BYTES + 1)})
        client.post("/chat/completions", iter([body[:5], body[5:]]))
    assert (model.run.input, model.run.output) == ("Hi", "Hello")


def test_the_scripted_model_shows_its_requests_and_its_run():
    with ScriptedModel([calling("find_order", order_id="A1")]) as model:
        model.script("It shipped.")
        assert agent()(Client(model.environment)) == "It shipped."
        assert model.base_url == model.environment["OPENAI_BASE_URL"]
    assert [request["messages"][-1]["content"] for request in model.requests] == ["Where is A1?", "shipped"]
    assert [call.name for call in model.run.tool_calls] == ["find_order"]


@pytest.mark.parametrize(("turn", "cause"), [({"tool_call": []}, "Did you mean `tool_calls`"), ({}, "turn is empty")])
def test_a_mistyped_turn_is_refused(turn, cause):
    with pytest.raises(InvalidValue, match=cause):
        ScriptedModel([turn])
