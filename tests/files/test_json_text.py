import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action import limits
from agenteval_action.errors import AgentEvalError, LimitExceeded, UnwritableFile
from agenteval_action.files.disk import write_atomically
from agenteval_action.files.json_text import parse_json, read_records


def records(path, **options):
    return [(record[0], record[1].line) for record in read_records(path, **options)]


def test_each_record_has_its_line(project):
    assert records(project.write("a.jsonl", '\ufeff{"a": 1}\r\n\r\n[2]')) == [({"a": 1}, 1), ([2], 3)]
    assert records(project.write("a.json", '\ufeff[\n{"a":\n 1},\n\n 2]\n')) == [({"a": 1}, 2), (2, 5)]
    assert records(project.write("a.json", '["à😀",\n"\x85"]')) == [("à😀", 1), ("\x85", 2)]
    assert records(project.write("A.JSONL.gz", gzip.compress(b"1\n2\n"))) == [(1, 1), (2, 2)]


@given(st.text(st.characters(categories=["Cs", "Ll", "So"]) | st.just("\\")))
def test_only_lone_surrogates_are_replaced(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert parse_json(json.dumps(text)).replace("\ufffd", "") == expected.replace("\ufffd", "")


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.jsonl", '{}\n{"a": NaN}\n', 2, "invalid JSON"),
        ("a.jsonl", '{}\n{"a": \n', 2, "cut off"),
        ("a.json", '[\n{},\n{"a": 1,}]', 3, "invalid JSON"),
        ("a.json", "[\n{}\n", 3, "cut off"),
        ("a.jsonl", b'{}\n{"a": "\xe9"}', 2, "not UTF-8"),
        ("a.json", b'[{},\n{"a": "\xe9"}]', 2, "not UTF-8"),
        ("a.json", "[{}]".encode("utf-16"), 1, "not UTF-8"),
        ("a.json", '[\n"' + "é" * 2000, 2, "cut off"),
        ("a.jsonl", "[\n{}\n]", 1, "an array belongs in .json"),
        ("a.jsonl", "{}\r{}\r", 1, "ends in LF or CRLF"),
        ("a.jsonl", "```json\n{}\n```", 1, "code fences"),
        ("a.jsonl", '{}\n{"a": {"b": ":", "b": 2}}', 2, "`b` appears twice"),
        ("a.jsonl", "[" * 100_000, 1, "nested past the limit"),
        ("a.json", "[" * 100_000, 1, "nested past the limit"),
        ("a.jsonl.gz", gzip.compress(b"{}\n" * 100)[:-9], None, "cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(project, name, content, line, cause):
    with pytest.raises(AgentEvalError, match=cause) as caught:
        records(project.write(name, content), unique_keys=True)
    assert caught.value.location == (name, line)


def test_sizes_are_bounded(project, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10_000)
    for name, content in (("a.jsonl", b" " * 101), ("a.jsonl.gz", gzip.compress(b"1\n" * 10**6))):
        with pytest.raises(LimitExceeded):
            records(project.write(name, content))


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def pieces():
        yield b"half"
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "a", "old")
    with pytest.raises(UnwritableFile, match="No space left"):
        write_atomically(tmp_path / "a", pieces())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}
