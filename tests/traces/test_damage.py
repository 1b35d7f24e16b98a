"""A damaged trace gives runs or a located error: never a traceback, and never a clean run with its calls gone."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agenteval_action.errors import AgentEvalError
from agenteval_action.traces import UnknownFormat, formats, read_runs, run_to_json
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.plain_chat import read_plain_chat
from tests.traces.samples import CHAT, PLACE, SAMPLES, read

DELETE, RENAME = object(), object()
FAULTS = [DELETE, RENAME, None, "", "x", -1, 1e308, True, [], {}, [None], [[]], {"type": []}]


def places(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(item, (*path, key))


def damage(sample, path, fault):
    holder = sample = copy.deepcopy(sample)
    for key in path[:-1]:
        holder = holder[key]
    if fault is DELETE or fault is RENAME:
        item = holder.pop(path[-1])
        if fault is RENAME and isinstance(holder, dict):
            holder[f"{path[-1]}s"] = item
    else:
        holder[path[-1]] = fault
    return sample


def check(name, path, fault):
    # These leave a well-formed run in which no call was made.
    emptied = (name, path) == ("own", ("tool_calls",)) and fault in (DELETE, None, [])
    emptied = emptied or (name == "vercel-ai-ui" and path == ("messages", 1, "parts"))
    try:
        run = read(damage(SAMPLES[name], path, fault))
    except AgentEvalError as error:
        assert error.location == PLACE
        # An agent's reply in no known format is taken as its answer, which must not happen while calls are left in it.
        assert not isinstance(error, UnknownFormat) or "Atlantis\\" not in json.dumps(
            damage(SAMPLES[name], path, fault)
        )
    else:
        assert run.tool_calls or run.error or emptied
        assert read(json.loads(json.dumps(run_to_json(run), allow_nan=False))).tool_calls == run.tool_calls


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=40)
@given(data=st.data())
def test_one_damaged_value(name, data):
    check(name, data.draw(st.sampled_from(list(places(SAMPLES[name])))), data.draw(st.sampled_from(FAULTS)))


@given(name=st.sampled_from(list(SAMPLES)), share=st.floats(0, 0.999), suffix=st.sampled_from([".json", ".jsonl"]))
def test_a_file_that_is_cut_off(tmp_path_factory, name, share, suffix):
    text = json.dumps(SAMPLES[name])
    path = tmp_path_factory.getbasetemp() / f"cut{suffix}"
    path.write_text(text[: int(len(text) * share)])
    with pytest.raises(AgentEvalError) as caught:
        list(read_runs(path))
    assert caught.value.location.file.endswith(path.name)


@settings(max_examples=300)
@given(data=st.data())
def test_the_fast_path_agrees_with_the_general_reader(data):
    plain = [{key: value for key, value in message.items() if key != "is_error"} for message in CHAT]
    messages = data.draw(st.just(plain) | st.lists(st.sampled_from(plain), min_size=1, max_size=8))
    messages = damage(messages, data.draw(st.sampled_from(list(places(messages)))), data.draw(st.sampled_from(FAULTS)))
    if fast := read_plain_chat(messages):
        formats.read(builder := RunBuilder(), messages)
        assert fast == builder.finish()
