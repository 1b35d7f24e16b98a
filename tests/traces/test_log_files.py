import gc
import gzip
import json
import random
import tracemalloc

import pytest

from agenteval_action.errors import UnreadableTrace
from agenteval_action.memory import collecting_rarely
from agenteval_action.model.run import Tokens, ToolCall
from agenteval_action.traces import follow, read_runs
from tests.traces.samples import CHAT, QUESTION, SAMPLES, as_otlp, assert_is_the_story, read, span, story_spans


def save(path, values):
    text = json.dumps(values, indent=1) if path.suffix == ".json" else "\n".join(map(json.dumps, values))
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.jsonl.gz"])
@pytest.mark.parametrize("values", [CHAT, SAMPLES["pydantic-ai"], SAMPLES["adk"]["events"], story_spans(), [CHAT]])
def test_a_lone_run_takes_the_files_stem(tmp_path, name, values):
    (run,) = read_runs(save(tmp_path / name, values))
    assert_is_the_story(run)
    assert run.case == "a"


def test_each_line_may_be_in_another_format(tmp_path):
    whole = [sample for name, sample in SAMPLES.items() if not name.startswith(("otel", "openinference"))]
    runs = list(read_runs(save(tmp_path / "a.jsonl", whole)))
    assert [(run.case, run.input, run.location.line) for run in runs] == [
        (None, QUESTION, line + 1) for line in range(len(whole))
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: as_otlp([one])])
def test_scattered_spans_are_grouped_by_trace(tmp_path, name, wrap):
    spans = [one for case in "abc" for one in story_spans(case, **{"agenteval.case": case})]
    spans.append(span("GET /health", 0, 1, {}, None, "d"))
    random.Random(1).shuffle(spans)
    runs = list(read_runs(save(tmp_path / name, [*map(wrap, spans), {"resourceMetrics": []}])))
    assert sorted(run.case for run in runs) == ["a", "b", "c"]
    for run in runs:
        assert_is_the_story(run)


def test_whole_traces_are_not_kept_in_memory(tmp_path):
    path = save(tmp_path / "a.jsonl", [one for n in range(150) for one in story_spans(str(n), blob="x" * 60_000)])
    tracemalloc.start()
    count = sum(1 for _ in read_runs(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 150
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize(
    ("values", "cause", "line"),
    [
        ([], "no runs", None),
        ([span("GET /health", 0, 1, {})], "no span has", None),
        ([{"messages": CHAT}, CHAT[0]], "not a whole run", 2),
        ([{"messages": CHAT}, {"traj": CHAT}], "--messages traj", 2),
    ],
)
def test_a_file_that_gives_no_run_says_why(tmp_path, values, cause, line):
    with pytest.raises(UnreadableTrace, match=cause) as caught:
        list(read_runs(save(tmp_path / "a.jsonl", values)))
    assert caught.value.location.line == line


def test_fields_unwrap_a_record_and_keep_the_rest():
    usage = {"input_tokens": 1, "output_tokens": 2}
    record = {"task": {"id": 4}, "input": QUESTION, "reply": {"log": CHAT[1:], "usage": usage}, "thumbs": "down"}
    run = read(record, {"case": "task.id", "messages": "reply.log"})
    assert_is_the_story(run)
    assert (run.case, run.input, run.tokens, run.metadata["thumbs"]) == ("4", QUESTION, Tokens(1, 2), "down")


@pytest.mark.parametrize("name", ["case", "messages", "tool_calls", "output"])
def test_a_path_that_leads_nowhere_is_named(name):
    with pytest.raises(UnreadableTrace, match=rf"runs\.jsonl:7: .*`a\.b`.*`{name}`"):
        read({"messages": CHAT}, {name: "a.b"})


def test_a_crashed_run_needs_no_messages():
    assert read({"id": "a", "why": "boom"}, {"case": "id", "messages": "traj", "error": "why"}).error == "boom"


def test_a_path_may_start_in_the_files_array(tmp_path):
    (run,) = read_runs(save(tmp_path / "a.json", [{}, {"log": CHAT}]), {"messages": "1.log"})
    assert_is_the_story(run)


def test_follow_takes_indexes_and_keys_with_dots():
    value = {"a": {"b.c": [{"d": 1}, {"d": 2}]}}
    assert [follow(value, path) for path in ("a.b.c.0.d", "a.b.c.-1.d", "a.b.c.2.d", "a.b", "")] == [
        1,
        2,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize("trial", [2, 2.0, "2"])
def test_a_trial_as_exports_write_it(trial):
    assert read({"trial": trial, "messages": CHAT}).trial == 2


def test_an_unknown_role_is_named():
    with pytest.raises(UnreadableTrace, match="message 2 has the unknown role `robot`"):
        read([CHAT[0], {"role": "robot", "content": "hi"}])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_run_that_is_let_go_is_freed_at_once(tmp_path, name):
    """The command collects garbage rarely, so a cycle in each run would fill the memory."""
    path = tmp_path / "runs.json"
    path.write_text(json.dumps(SAMPLES[name]))
    with collecting_rarely():
        gc.collect(0)
        assert list(read_runs(path))
        assert not any(isinstance(young, ToolCall) for young in gc.get_objects(0))
