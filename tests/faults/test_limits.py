"""Under a 1 GB cap: the most wasteful input within each limit gets a verdict, and one past it a refusal."""

import gzip
import json
import sys

import pytest

from agenteval_action import limits
from tests.faults.capped import capped

pytestmark = [pytest.mark.faults, pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")]

SUITE = "runs: runs\ncases: [{id: a, expect: {tools: [x]}}]\n"
FROM_FILES = "runs: runs\ncases: cases\n"


def run_with(value):
    return f'{{"case":"a","output":"ok","tool_calls":[{{"name":"x","arguments":{{"v":{value}}}}}]}}\n'


def suite_with(value):
    return f"runs: runs\ncases: [{{id: a, expect: {{tools: [{{name: x, arguments: {{v: {value}}}}}]}}}}]\n"


def wide(size):
    """One emoji makes Python keep four bytes for every character."""
    return f'"😀{"a" * size}"'


def many(item, count):
    return f"[{(item + ',') * count}1]"


def calls(expected, made):
    tools = [{"name": "x", "arguments": {"n": n}} for n in range(expected)]
    run = {"case": "a", "tool_calls": [{"name": "x", "arguments": {"n": -n}} for n in range(made)]}
    return {
        "agenteval.yml": {"runs": "runs", "cases": [{"id": "a", "expect": {"tools": tools}}]},
        "runs/r.jsonl": [run],
    }


def baseline(filler):
    case = {"metrics": {"m": {"trials": [1], "fingerprint": ""}}, "tools": []}
    sections = {"live": {"provenance": {}, "totals": {}, "cases": {"a": case}}}
    return {"b.json": f'{{"format": 1, "suite": "default", "sections": {json.dumps(sections)}, "more": {filler}}}'}


def table(cases):
    rows = "".join(f"{n},x\n" for n in range(cases - 1))
    return {"agenteval.yml": FROM_FILES, "cases/c.csv": f"id,tools\na,x\n{rows}"}


# Each shape takes how far to stay under its limit: a little, or less than nothing.
SHAPES = {
    "line": lambda room: {"runs/r.jsonl": run_with(wide(limits.LINE_BYTES - room)) * 3},
    "value": lambda room: {"runs/r.json": run_with(wide(limits.VALUE_BYTES - room)) * 2},
    "file": lambda room: {"runs/r.json": run_with(wide(limits.DOCUMENT_BYTES // 16 - room)) * 16},
    "objects": lambda room: {"runs/r.jsonl": run_with(many('{"a":1}', (limits.JSON_VALUES - room) // 4))},
    "numbers": lambda room: {"runs/r.jsonl": run_with(many("1.5", limits.JSON_VALUES - room))},
    "baseline values": lambda room: baseline(many('{"a":{"a":{"a":1}}}', (limits.JSON_VALUES - room) // 10)),
    "baseline size": lambda room: baseline(wide(limits.RESULTS_BYTES - room)),
    "yaml size": lambda room: {"agenteval.yml": suite_with(wide(limits.YAML_BYTES - room))},
    "yaml values": lambda room: {"agenteval.yml": suite_with(many("{a: {a: {}}}", (limits.YAML_VALUES - room) // 3))},
    "aliased text": lambda room: {
        "agenteval.yml": suite_with(f"[&a {wide((limits.VALUE_BYTES - room) // 10)}{', *a' * 9}]")
    },
    "nesting": lambda room: {"agenteval.yml": suite_with("[" * (n := limits.NESTING - room // 100) + "]" * n)},
    "table": lambda room: {
        "agenteval.yml": FROM_FILES,
        "cases/c.csv": "id,tools\na,x\n" + ",,,\n" * ((limits.TABLE_BYTES - room) // 4),
    },
    "cases": lambda room: table(limits.CASES - room),
    "calls": lambda room: calls(1, limits.CALLS_PER_RUN + (room < 0)),
    "expected calls": lambda room: calls(limits.EXPECTED_CALLS + (room < 0), limits.CALLS_PER_RUN),
    "counted repeats": lambda room: {"agenteval.yml": suite_with(f"{{$regex: 'a{{{limits.REGEX_REPEATS - room}}}'}}")},
}


def run_on(project, files, *options, cpu_seconds=30):
    defaults = {"agenteval.yml": SUITE} | ({} if "runs/" in str(list(files)) else {"runs/r.jsonl": run_with('"a"')})
    paths = [project.write(name, content) for name, content in (defaults | files).items()]
    done = capped("run", *options, *(["--baseline", "b.json"] * ("b.json" in files)), cpu_seconds=cpu_seconds)
    for path in paths:
        path.unlink()  # pytest keeps its folders
    return done


@pytest.mark.parametrize("shape", SHAPES)
def test_just_under_a_limit_there_is_a_verdict(project, shape):
    done = run_on(project, SHAPES[shape](1000), cpu_seconds=120)
    assert done.returncode in (0, 1, 3) and "Reports are in" in done.stdout, done.stderr[-1000:]


@pytest.mark.parametrize("shape", SHAPES)
def test_just_past_a_limit_there_is_a_refusal(project, shape):
    done = run_on(project, SHAPES[shape](-1000))
    assert done.returncode == 2 and ("the limit of" in done.stderr or "at most" in done.stderr), done.stderr[-1000:]


@pytest.mark.parametrize(("name", "piece"), [("r.json.gz", b" "), ("r.jsonl.gz", b" "), ("r.jsonl.gz", b"\n")])
def test_four_gigabytes_in_a_small_archive_are_refused(project, name, piece):
    done = run_on(project, {f"runs/{name}": gzip.compress(piece * 16 * limits.MB) * 256})
    assert done.returncode == 2 and ("the limit of" in done.stderr or "unpacks to" in done.stderr), done.stderr


def test_a_template_that_writes_too_much_is_refused(project):
    done = run_on(project, {"t.j2": "{% for _ in range(99999) %}{{ 'a' * 9999 }}{% endfor %}"}, "--template", "t.j2")
    assert done.returncode == 2 and "it writes more than" in done.stderr


def test_results_past_their_limit_are_refused_unread(project):
    with project.write("r.json", "{\n").open("ab") as file:
        file.truncate(limits.RESULTS_BY_LINE_BYTES + 1)  # sparse, so it takes no room
    done = capped("merge", "r.json")
    assert done.returncode == 2 and "r.json: the file is over the limit of" in done.stderr
