"""Seeded damage to each file that the command loads. AGENTEVAL_FUZZ_ROUNDS asks for a longer hunt."""

import copy
import json
import os
import random

import pytest

from agenteval_action.files.yaml_text import read_yaml
from tests.support import ROOT
from tests.support.project import call, run_of

ROUNDS = int(os.environ.get("AGENTEVAL_FUZZ_ROUNDS", "300"))
ONCE_CRASHED = {"runs": [1115], "baseline": [491], "merge": [591, 686, 1085, 1269, 2903], "compare": [586]}
STORED = ROOT / "tests/baseline/format-1"

SCHEMA = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {"n": {"multipleOf": 0.5, "maximum": 9}, "s": {"$ref": "#/definitions/s"}},
    "patternProperties": {"^x": {"enum": [1]}},
    "additionalProperties": False,
    "definitions": {"s": {"$id": "#s", "pattern": "^A"}},
}
ARGUMENTS = {"n": {"$range": [1, 5]}, "s": {"$one_of": [{"$regex": "^A"}, {"$icase": "a"}]}, "x": {"$unordered": [1]}}
CASE = {
    "id": "a",
    "input": {"text": "Go."},
    "tags": ["x"],
    "floor": {"code_output": 50},
    "known_failure": "later",
    "script": [{"tool_calls": [{"name": "x", "arguments": {}}]}, {"content": "Done."}],
    "expect": {
        "tools": [{"name": "x", "arguments": ARGUMENTS, "fails": False}, "y"],
        "order": "in_order",
        "forbidden_tools": ["drop_*"],
        "required_arguments": {"x": ["n"]},
        "optimal_calls": 2,
        "must_contain": ["n", {"$regex": "A+"}],
        "json": SCHEMA,
        "reference": "Done.",
        "max_duration_ms": 10,
        "max_cost_usd": 0.1,
        "max_tokens": 5,
    },
}
SUITE = {
    "name": "shop",
    "runs": {"path": ["runs.jsonl"], "fields": {"case": "case"}},
    "trials": 1,
    "model": {"mode": "script", "ignore": ["a"]},
    "tools": {"side_effects": ["x"], "error_pattern": "^Error", "schemas": "tools.json"},
    "policies": [{"never_call": ["z"]}, {"never_pass": r"^\d{3}$"}, {"must_confirm_before": ["y"]}],
    "metrics": ["code_leak", "code_f1"],
    "gate": {"floor": {"code_output": 70}, "max_drop": 5, "max_trials": 3},
    "judge": {"model": "${HOME}", "budget_usd": 1, "rubrics": {"llm_tone": "Polite?"}},
    "cases": [CASE],
}
YAML = """\
runs: runs.jsonl
cases:
  - &a
    id: a
    input: |
      Go, café.
    expect: &e {tools: [x, {name: y, arguments: {n: 1.5}}], must_contain: "n"}
  - {<<: *a, id: b, expect: *e}
"""
TABLE = (
    'Cases\nid,input,tools,max_cost_usd,json,floor,order\na,"Go, café","[x, {name: y}]",0.5,yes,{code_output: 1},any\n'
)
DROPS = read_yaml(ROOT / "tests/faults/format-1/agenteval.accepted.yml").value
RUN = run_of("a", call("x", n=2, s="A1", x=[1]), "y", output='{"n": 2, "s": "A", "x": 1}', cost_usd=1, tokens=9)

VALUES = [
    *(None, True, -1, 0, 1, 0.5, 1e308, 10**30, 10**400, float("inf"), [], {}, [None], [[]], {"a": {}}, {"$ref": "#"}),
    *(
        "",
        " ",
        "a",
        "\0",
        "\ud800",
        "*",
        "**",
        "(",
        "[",
        "a:b",
        "${X}",
        "~x",
        ".",
        "#",
        "#/type",
        "http://[",
        "x" * 300,
    ),
    *("(?i)a", "(?V1)(?V0)", "a{999999999}", "{0}", "%s", "script", "sample", "errored", "accepted", "delta", "suite"),
]
PIECES = [*(bytes([byte]) for byte in b"\0\xff\t\r\n\"',:;-[]{}&*!#|>?\\ "), b"---\n", b"<<: ", b"1e999", b"9" * 5000]


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def damaged(original, chance):
    if not isinstance(original, str) and chance.random() < 0.85:
        data = copy.deepcopy(original)
        for _ in range(chance.randint(1, 2)):
            node, key = chance.choice(list(places(data)) or [([0], 0)])
            if (kind := chance.random()) < 0.15:
                del node[key]
            elif kind < 0.25 and isinstance(node, dict):
                node[str(chance.choice(VALUES))] = node.pop(key)
            else:
                node[key] = copy.deepcopy(chance.choice(VALUES))
        return json.dumps(data).replace("Infinity", "1e999").encode()
    content = (original if isinstance(original, str) else json.dumps(original)).encode()
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 5, 40])
        content = content[:start] + chance.choice([*PIECES, b"", content[start:end] * 2]) + content[end:]
    return content


def stored(name):
    return json.loads((STORED / name).read_bytes())


TARGETS = {
    "suite": ("agenteval.yml", SUITE, ["run"]),
    "suite text": ("agenteval.yml", YAML, ["run"]),
    "base suite": ("base.yml", SUITE, ["run", "--base-suite", "base.yml"]),
    "json cases": ("cases/c.json", [CASE], ["run", "files.yml"]),
    "jsonl cases": ("cases/c.jsonl", CASE, ["run", "files.yml"]),
    "csv cases": ("cases/c.csv", TABLE, ["run", "files.yml"]),
    "runs": ("runs.jsonl", RUN, ["run"]),
    "tool schemas": ("tools.json", [{"name": "x", "parameters": SCHEMA}], ["run"]),
    "accepted drops": ("agenteval.accepted.yml", DROPS, ["run"]),
    "baseline": ("b.json", stored("baseline.json"), ["run", STORED / "agenteval.yml", "--baseline", "b.json"]),
    "results as baseline": (
        "r.json",
        stored("results.json"),
        ["run", STORED / "agenteval.yml", "--baseline", "r.json"],
    ),
    "merge": ("r.json", stored("results.json"), ["merge", "r.json"]),
    "compare": ("r.json", stored("results.json"), ["compare", "r.json", STORED / "results.json"]),
}


@pytest.mark.faults
@pytest.mark.parametrize("target", TARGETS)
def test_damage_gives_a_verdict_or_an_error_with_a_place(project, target):
    name, original, command = TARGETS[target]
    project.write("agenteval.yml", SUITE)
    project.write("files.yml", {"runs": "runs.jsonl", "cases": "cases"})
    project.write("tools.json", [{"name": "x", "parameters": SCHEMA}])
    project.write("runs.jsonl", [RUN])
    project.write(name, original if not name.endswith(".jsonl") else [original])
    whole = project.cli(*command)
    assert whole.code != 2, whole.stderr

    faults = {}
    for seed in (*range(ROUNDS), *ONCE_CRASHED.get(target, ())):
        project.write(name, damaged(original, random.Random(f"{target}{seed}")))
        try:
            outcome = project.cli(*command)
        except AssertionError as crash:
            frames, _, _ = str(crash).partition("This is a fault")
            last = frames[frames.rindex("File ") :]
            faults[last.partition("\n")[0]] = seed, last
            continue
        place = outcome.stderr.removeprefix("error: ").partition(":")[0]
        if outcome.code == 2 and not (os.path.exists(place) or target == "compare"):  # noqa: PTH110
            faults[outcome.stderr[:30]] = seed, outcome.stderr
    assert not faults, "\n\n".join(f"seed {seed}: {text}" for seed, text in faults.values())
