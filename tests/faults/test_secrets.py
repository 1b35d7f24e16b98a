"""Secrets planted wherever a live agent can put them, and across every edge at which a text is cut."""

import json
import sys
from base64 import b64encode
from urllib.parse import quote, urlencode

import pytest

from agenteval_action.masking import Masker

# No piece of these occurs in an output by chance, so a cut secret is found too.
KEY, TENANT = "Zq7vKx2mWj9pRt4nYb6cHd3f", "Vg5k/Qz8w+Jm=1xTs0&Np7Lr"
NEEDS_ESCAPES = 'Vg5k\\Qz8w+Jm"1xTs0é&Np7Lr'

AGENT = """
import json, os, sys, time

def answer(input):
    kind, shift = input.split()
    # Secrets from end to end, at a different offset in each case, so that any cut falls inside one.
    def text(length):
        return "." * int(shift) + f"{os.environ['SHOP_API_KEY']} {os.environ['SHOP_TENANT']} " * (length // 50)
    print(text(300_000 if kind == "flood" else 900), file=sys.stderr, flush=True)
    if kind == "raise":
        raise RuntimeError(text(5000))
    if kind == "lookup":
        return {}[text(900)]
    if kind in ("exit", "flood"):
        os._exit(1)
    if kind == "plain":
        return text(5000)
    if kind == "error":
        return {"error": text(5000), "output": "", "tool_calls": []}
    if kind == "unreadable":
        return {"messages": [{text(100): text(500)}], "tool_calls": text(500)}
    if kind == "messages":
        function = {"name": "find", "arguments": json.dumps({"id": text(900)})[:-2]}
        return {"messages": [
            {"role": "user", "content": text(900)},
            {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": "1", "content": json.dumps({"nested": json.dumps(text(900))})},
            {"role": "assistant", "content": json.dumps({text(100): text(5000)})},
        ]}
    calls = [
        {"name": "find", "arguments": {"id": text(900), text(300): [text(100)]}, "result": {"found": text(900)}},
        {"name": "pay", "arguments": {"to": text(900)}, "result": text(2000)},
        {"name": text(300), "arguments": {}, "success": False, "error": text(2000)},
    ]
    return {"output": text(5000), "tool_calls": calls * 2, "model": text(200), "note": text(100)}

if __name__ == "__main__":
    reply = answer(json.load(sys.stdin)["input"])
    print(reply if isinstance(reply, str) else json.dumps(reply))
"""
KINDS = ("calls", "messages", "plain", "error", "unreadable", "raise", "lookup", "exit", "flood")
CLOSED = {"type": "object", "properties": {"id": {"maxLength": 3}}, "additionalProperties": False}
EXPECT = {
    "tools": [{"name": "find", "arguments": {"id": "A1"}}],
    "extra_calls": "forbid",
    "optimal_calls": 1,
    "must_contain": ["refunded"],
    "json": CLOSED,
}


COMMAND = {"command": [sys.executable, "agent.py", "${SHOP_TENANT}"]}
FUNCTION = {"python": "agent:answer", "interpreter": sys.executable}


@pytest.mark.parametrize(
    ("agent", "tenant", "shifts"),
    [
        (FUNCTION, TENANT, [0]),
        pytest.param(COMMAND, TENANT, [9, 18, 31], marks=pytest.mark.faults),
        pytest.param(COMMAND, NEEDS_ESCAPES, [0, 18], marks=pytest.mark.faults),
    ],
)
def test_a_planted_secret_reaches_no_output(project, agent, tenant, shifts):
    """Only its name marks the key as secret, and only `${NAME}` marks the tenant."""
    project.write("agent.py", AGENT)
    project.write("tools.json", [{"name": "find", "parameters": CLOSED}])
    suite = {
        "agent": agent,
        "judge": {"model": "openai/none", "api_base": "${SHOP_TENANT}"},
        "tools": {"side_effects": ["pay"], "schemas": "tools.json"},
        "policies": [{"must_confirm_before": ["pay"]}],
        "metrics": ["code_leak"],
        "cases": [{"id": f"{k}{n}", "input": f"{k} {n}", "expect": EXPECT} for k in KINDS for n in shifts],
    }
    outcome = project.run(suite=suite, env={"SHOP_API_KEY": KEY, "SHOP_TENANT": tenant, "PYTHONUTF8": "1"})

    assert outcome.code == 1, outcome.stderr
    outputs = {path.name: outcome.text(path.name) for path in outcome.out.iterdir()}
    assert len(outputs) == 6 and all("***" in outputs[name] for name in ("results.json", "runs.jsonl", "junit.xml"))
    outputs |= {"stdout": outcome.stdout, "stderr": outcome.stderr}
    pieces = {secret[start : start + 6] for secret in (KEY, tenant) for start in range(len(secret) - 5)}
    leaks = {
        name: text[max(0, text.index(piece) - 150) : text.index(piece) + 40]
        for name, text in outputs.items()
        for piece in pieces
        if piece in text
    }
    assert not leaks, "\n".join(f"{name}: {text}" for name, text in leaks.items())


@pytest.mark.parametrize("secret", [TENANT, NEEDS_ESCAPES, "Vg5k' Qz8w\\Jm1xTs0Np7Lr"])
@pytest.mark.parametrize(
    "spell",
    [
        quote,
        lambda secret: urlencode({"key": secret}),
        repr,
        lambda secret: json.dumps(repr(f'say "{secret}"')),
        *(lambda secret, user=user: b64encode(f"{user}:{secret}".encode()).decode() for user in ("", "a", "me")),
    ],
)
def test_a_secret_is_masked_as_programs_spell_it(secret, spell):
    masked = Masker([secret]).mask(spell(secret))
    assert "***" in masked and len(masked) <= len(spell("")) + 8


def test_a_variable_that_does_not_fit_its_setting_is_not_quoted(project):
    suite = {"agent": {"http": {"url": "http://localhost/", "headers": "${SHOP_TENANT}"}}}
    outcome = project.run(suite=suite, env={"SHOP_TENANT": TENANT})
    assert "`agent.http.headers` cannot be the text `***`" in outcome.stderr
