import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.errors import AgentEvalError, InvalidValue
from agenteval_action.masking import Masker
from agenteval_action.model.run import Run, Tokens
from agenteval_action.stand_in.exchange import Exchange
from agenteval_action.stand_in.recordings import read_recording, recording_path, write_recording
from tests.stand_in.driving import KEY, KEYS, TOOL, agent, case, play, user
from tests.stand_in.provider import ANSWER

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "recordings/order.json"


@pytest.fixture
def record(tmp_path, provider, file):
    return lambda answer, **options: play("record", tmp_path, answer, upstream=provider.upstream, **options)


@pytest.fixture
def replay(tmp_path, file):
    return lambda answer, **options: play("replay", tmp_path, answer, **{"environ": {}} | options)


def test_a_replay_is_the_recorded_run_without_the_provider(record, replay, provider):
    recorded, run = record(agent()), replay(agent())
    assert (run.mode, run.output, run.tokens, run.duration_ms) == ("replay", ANSWER, Tokens(200, 14), 12)
    assert (run.tool_calls, run.conversation) == (recorded.tool_calls, recorded.conversation)
    assert (run.error, run.stale, run.warnings, len(provider.seen)) == (None, None, [], 2)


def test_a_recording_states_the_prompt_and_the_tools_once(record, file):
    record(agent())
    assert [file.read_text(encoding="utf-8").count(text) for text in ("You answer", "Look up", "✓")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("change", "subject", "diff"),
    [
        ({"prompt": "Be rude."}, "the prompt", '- "You answer questions about orders."\n+ "Be rude."'),
        ({"model": "gpt-5"}, "the model", 'model\n- "gpt-4.1"\n+ "gpt-5"'),
        ({"temperature": 0}, "a model setting", "temperature\n- (nothing)\n+ 0"),
        ({"tools": [{"name": "new"}, TOOL]}, "a tool schema", 'tools.new\n- (nothing)\n+ {"name": "new"}\nRecord'),
        ({"found": "lost"}, "a tool's result", 'messages[3].content\n- "shipped"\n+ "lost"'),
    ],
)
def test_a_change_makes_the_recording_stale_and_is_shown(record, replay, change, subject, diff):
    record(agent())
    run = replay(agent(**change))
    assert run.stale.startswith(f"{subject} changed")
    assert diff in run.stale
    assert run.stale.endswith("agenteval record --case order")
    assert (run.error, run.metadata["aborted"]) == (None, True)


def test_the_result_that_no_longer_fits_is_still_scored(record, replay):
    record(agent())
    run = replay(agent(found="Error: Function failed."))
    assert run.stale
    assert [call.failed for call in run.tool_calls] == [True]


@pytest.mark.parametrize("ending", [" Never refund.", ""])
def test_the_diff_of_a_long_prompt_shows_the_place(record, replay, ending):
    record(agent(prompt="Rule. " * 500 + "End."))
    stale = replay(agent(prompt="Rule. " * 500 + ending)).stale
    assert 'End."' in stale
    assert len(stale) < 400


def test_tools_in_another_order_are_a_change(record, replay):
    record(agent(tools=[TOOL, {"name": "new"}]))
    assert replay(agent(tools=[{"name": "new"}, TOOL])).stale.startswith("the order of the tools changed")


def test_volatile_parts_can_be_ignored_without_recording_again(record, replay):
    record(agent(prompt="Today is 2027-01-02.", found="shipped on 2027-01-01", user="session-1"))
    later = {"prompt": "Today is 2027-03-04.", "found": "shipped on 2027-03-03", "user": "session-2"}
    assert replay(agent(**later)).stale
    assert replay(agent(**later), ignore=[r"\d{4}-\d\d-\d\d"]).stale is None
    assert replay(agent(**later | {"found": "lost on 2027-03-03"}), ignore=[r"\d{4}-\d\d-\d\d"]).stale


def test_a_missing_recording_gives_a_command_that_selects_just_that_case(tmp_path, file):
    run = play("replay", tmp_path / "evals", agent(), case("it's [a]*"))
    assert run.stale == (
        "the case has no recording.\nRecord it: agenteval record evals/agenteval.yml --case 'it'\"'\"'s [[]a][*]'"
    )


def test_requests_may_come_in_any_order_but_each_only_once(record, replay):
    def asking(*questions):
        return lambda client: [client.chat(user(question)) for question in questions]

    record(asking("a", "b"))
    assert replay(asking("b", "a")).stale is None
    assert "made request 3, and the recording has 2" in replay(asking("a", "b", "a")).stale
    assert "stopped with 1 of the recording's model turns unused" in replay(asking("a")).stale


def test_embeddings_are_replayed_too(record, replay):
    def retrieve(client):
        return agent(found=json.dumps(client.post("/embeddings", {"input": "A1"})["data"]))(client)

    record(retrieve)
    assert replay(retrieve).tool_calls[0].result == '[{"embedding": [0.25, 0.5]}]'


def test_a_recording_holds_no_credentials_and_still_replays(record, replay, provider, file):
    def leaky(token, grant):
        server = {"type": "mcp", "authorization": grant, "headers": {"x-key": grant}}
        return agent(found=f"token {token}", tools=[TOOL, server])

    provider.answer = f"Your key is {KEY}"
    run = record(leaky("shop-secret-1", "oauth-grant-1"), environ=KEYS | {"SHOP_TOKEN": "shop-secret-1"})
    assert "holds a secret" in run.warnings[0]
    assert [text for text in (KEY, "shop-secret", "oauth-grant", "127.0.0.1") if text in file.read_text()] == []
    run = replay(leaky("shop-secret-2", "oauth-grant-2"), environ={"SHOP_TOKEN": "shop-secret-2"})
    assert (run.stale, run.output) == (None, "Your key is ***")


def test_a_call_that_masking_would_whitewash_is_not_recorded(record, provider, file):
    provider.arguments = '{"ssn": "123-45-6789"}'
    run = record(agent(), masker=Masker(user_patterns=[r"\d{3}-\d{2}-\d{4}"]))
    assert "passed `find_order` a secret or a `never_pass` match" in run.error
    assert not file.exists()


def test_a_failed_recording_leaves_the_good_one(record, provider, file):
    record(agent())
    good = file.read_bytes()
    assert record(lambda client: agent()(client) and Run(error="KeyError")).error == "KeyError"
    provider.faults = [None, 500]
    assert "answered 500" in record(agent()).error
    assert (file.read_bytes(), list(file.parent.iterdir())) == (good, [file])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2, "new": 1'), "has format 2.*\n.*Upgrade"),
        (lambda text: text[:200], "cut off"),
        (lambda text: "<<<<<<< HEAD\n" + text, "invalid JSON"),
        (lambda text: text.replace('"choices"', '"other"'), "exchange 1 is damaged"),
        (lambda text: text.replace('"messages": 2', '"absent": 2'), "exchange 2 is damaged"),
    ],
)
def test_an_unusable_recording_is_refused_by_name(record, replay, file, damage, cause):
    record(agent())
    file.write_text(damage(file.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(AgentEvalError, match=cause) as caught:
        replay(agent())
    assert caught.value.location.file == "recordings/order.json"


def test_a_recording_checked_out_with_a_bom_and_crlf_replays(record, replay, file):
    record(agent())
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert replay(agent()).output == ANSWER


def test_recordings_stay_under_the_suites_folder(replay):
    with pytest.raises(InvalidValue, match="outside the suite's folder"):
        replay(agent(), recordings="../elsewhere")


def test_every_case_id_gets_a_safe_file_of_its_own(tmp_path):
    ids = [
        "a",
        "A",
        "a/b",
        "a-b",
        "a\\b",
        "../a",
        ".",
        "nul",
        "com1",
        "注文",
        "訂單",
        "x" * 300,
        "x" * 301,
        "a\0",
        "-a",
    ]
    paths = [recording_path(tmp_path, case_id) for case_id in ids]
    assert len({path.name.lower() for path in paths}) == len(ids)
    assert all(path.parent == tmp_path and path.name.isascii() and len(path.name) < 100 for path in paths)
    assert not {"nul", "com1"} & {path.stem for path in paths}


VALUES = st.sampled_from([None, True, 1, 1.0, "", "all"])
REQUESTS = st.none() | st.dictionaries(st.sampled_from("ab"), VALUES | st.lists(VALUES, max_size=3))


@given(st.lists(REQUESTS, max_size=4))
def test_any_requests_come_back_as_they_were_written(tmp_path_factory, requests):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    write_recording(path, "case", [Exchange("/other", request=request) for request in requests])
    read = [exchange.request for exchange in read_recording(path)]
    assert json.dumps(read, sort_keys=True) == json.dumps(requests, sort_keys=True)


def test_a_format_1_recording_of_a_real_model_replays():
    """Recorded from SmolLM2-1.7B-Instruct under Ollama, with `agenteval record` in the fixtures folder."""
    from tests.stand_in.fixtures.weather_agent import answer

    def ask(client):
        return answer("What is the weather in Paris?", client.url.geturl(), client.key)

    run = play("replay", FIXTURES, ask, case("weather"), environ={})
    assert (run.error, run.stale, run.warnings) == (None, None, [])
    assert [(call.name, call.arguments) for call in run.tool_calls] == [("get_weather", {"city": "Paris"})]
    assert "18" in run.output
