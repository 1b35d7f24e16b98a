"""What `never_pass` matched is in no output, and a saved run gets the same verdict."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action import evaluate_suite
from agenteval_action.masking import Masker

AGENT = """\
import json, sys
value = json.load(sys.stdin)["input"]["value"]
call = {"name": "send", "arguments": {"to": value, "cc": [{"to": value}]}, "result": {"sent": value}}
print(json.dumps({"output": f"Sent to {value} today", "tool_calls": [call], "duration_ms": 6789}))
"""


@pytest.mark.parametrize(
    ("pattern", "value", "hidden", "breaks"),
    [
        (r"^\d{3}-\d{2}-\d{4}$", "123-45-4321", "45-4321", True),
        (r"^\d{3}-\d{2}-\d{4}$", "ref 123-45-4321", "45-4321", False),
        (r"\A\d{4,7}\Z", 7654321.0, "7654321", True),
        (r'pin:\s"\w+"', 'pin:\n"tulip"', "tulip", True),
        (r"\bsk-\w+", "sk-" + "a1" * 12, "a1a1", True),
    ],
)
def test_every_output(tmp_path, pattern, value, hidden, breaks):
    (tmp_path / "agent.py").write_text(AGENT)
    expect = {"tools": [{"name": "send", "arguments": {"to": "Bo"}}], "must_contain": "Bo"}
    suite = {
        "agent": {"command": f'"{sys.executable}" -S agent.py'},
        "policies": [{"never_pass": pattern}],
        "cases": [{"id": "a", "input": {"value": value}, "expect": expect}],
    }
    path = tmp_path / "agenteval.yml"
    path.write_text(json.dumps(suite))
    live = evaluate_suite(path, out=tmp_path / "live")
    again = evaluate_suite(path, runs=tmp_path / "live/runs.jsonl", out=tmp_path / "again")
    for results in (live, again):
        assert any(violation.kind == "policy" for violation in results.violations) == breaks
    outputs = [*(tmp_path / "live").iterdir(), *(tmp_path / "again").iterdir()]
    assert len(outputs) >= 9
    assert [file.name for file in outputs if hidden in file.read_text(encoding="utf-8")] == []


@given(st.text('ab"\\\n é', max_size=8), st.text('ab"\\\n é', max_size=8))
def test_a_value_is_masked_however_json_escapes_its_surroundings(before, after):
    masker = Masker(user_patterns=[r"(?m)^key\t\d+$"])
    value = f"{before}\nkey\t777\n{after}"
    assert "777" not in masker.mask(f"`send(a={json.dumps(value)})`")


def test_other_text_and_figures_are_left_alone():
    masker = Masker(user_patterns=[r"^[^$]\$\d$", r"\d{16}"])
    data = {"result": json.dumps({"a": "é\n"}), "efficiency_ratio": 2 / 3, "note": "costs a$12"}
    assert masker.data(data) == data
