import json

import pytest

from agenteval_action.cli import main
from agenteval_action.traces import read_runs
from tests.traces.samples import CHAT, assert_is_the_story, read


@pytest.fixture
def inspect(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(record, *options, environ=None):
        (tmp_path / "trip.json").write_text(json.dumps(record))
        return main(["inspect", "trip.json", *options], environ or {}), *capsys.readouterr()

    return call


def test_the_timeline(inspect):
    assert inspect({"messages": CHAT, "model": "gpt-4o", "duration_ms": 1200})[1].splitlines() == [
        "Run trip  (trip.json:1)",
        "  3 tool calls (1 failed), 1,200 ms, model gpt-4o",
        "    1  user       Weather in Oslo and Atlantis?",
        '    2  call       weather {"city": "Oslo"}',
        "         result   sunny",
        '       call       weather {"city": "Atlantis"}',
        "         FAILED   no such city",
        '    3  call       clock {"city": "Oslo"}',
        "         result   noon",
        "    4  assistant  Oslo is sunny.",
        "  Answer: Oslo is sunny.",
    ]


def test_json_reads_back(inspect):
    status, out, _ = inspect({"log": {"traj": CHAT}}, "--json", "--messages", "log.traj")
    assert status == 0
    assert_is_the_story(read(json.loads(out)))


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_secrets_are_masked_and_text_stays_text(inspect, options):
    call = {"name": "f", "arguments": {"key": 'hunter"2hunter2'}, "result": "x" * 190 + 'hunter"2hunter2'}
    record = {"output": "\n::error::a \x1b[2J ##[error]b", "tool_calls": [call]}
    _, out, _ = inspect(record, *options, environ={"API_KEY": 'hunter"2hunter2'})
    assert "***" in out
    assert not any(text in out for text in ("hunter", "\x1b", "\n::", "##["))


def test_an_unknown_format_is_exit_2(inspect):
    status, out, err = inspect({"city": "Oslo"})
    assert (status, out) == (2, "")
    assert "trip.json:1: the run is in no known format" in err


def test_the_public_samples(corpus, capsys):
    for name, sample in json.loads((corpus / "formats/expected.json").read_text()).items():
        path = ["--messages", sample["messages"]] if "messages" in sample else []
        assert main(["inspect", str(corpus / "formats" / name), "--json", *path], {}) == 0
        runs = map(json.loads, capsys.readouterr().out.splitlines())
        for run, expected in zip(runs, sample["runs"], strict=True):
            assert [call["name"] for call in run["tool_calls"]] == expected["tools"], name
            assert sum(not call["success"] for call in run["tool_calls"]) == expected["failed_calls"], name
            assert run["output"].startswith(expected["final_output_starts"]), name
            assert expected["tokens"] in (None, run["tokens"]), name


def test_the_public_runs(corpus):
    assert [run.error for path in corpus.glob("runs/*/*.jsonl.gz") for run in read_runs(path)] == [None] * 867
