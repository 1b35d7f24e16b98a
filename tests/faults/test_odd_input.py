"""Paths, numbers, patterns and schemas that once crashed or hung the command."""

import itertools
import json
import os
import threading

import pytest

from agenteval_action import limits, patterns
from agenteval_action.cli import main
from agenteval_action.errors import LimitExceeded
from tests.support.project import run_of

SUITE = {"cases": [{"id": "a", "expect": {"tools": ["x"]}}]}
EXPONENTIAL = "^(a|a)+$"
pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")


@pytest.mark.parametrize("path", ["a\0", "a\0/*", "~nobody-here/x", "x" * 300])
@pytest.mark.parametrize("key", ["runs", "cases"])
def test_an_impossible_path_is_located(project, key, path):
    outcome = project.run(suite=SUITE | {key: path})
    assert outcome.code == 2 and outcome.stderr.startswith("error: agenteval.yml:")


@pytest.mark.parametrize("make", [os.mkdir, pytest.param(lambda name: os.mkfifo(name), marks=pipes)])
@pytest.mark.parametrize("option", [[], ["--baseline"], ["--runs"], ["--template"], ["--base-suite"]])
def test_a_folder_or_an_idle_pipe_in_place_of_a_file(project, make, option):
    make("odd.json")
    outcome = project.run(*option, "odd.json", suite=SUITE, runs=[run_of("a", "x")])
    assert outcome.code == 2 and "odd.json" in outcome.stderr


@pipes
def test_a_pipe_with_a_writer_is_read_to_its_end(project):
    reading, writing = os.pipe()
    write = threading.Timer(0.05, lambda: (os.write(writing, json.dumps(run_of("a", "x")).encode()), os.close(writing)))
    write.start()
    assert project.run("--runs", f"/dev/fd/{reading}", suite=SUITE).code == 0
    os.close(reading)


def test_an_expected_number_too_large_for_a_float_is_refused(project):
    project.write("c.json", '{"id": "a", "expect": {"tools": [{"name": "x", "arguments": {"n": 1e999}}]}}')
    assert "c.json:1: the number `1e999` is too large" in project.run(suite={"cases": "c.json"}).stderr


def test_searches_just_under_the_time_limit_add_up_and_quick_ones_do_not(monkeypatch):
    def each_search_takes(seconds):
        for clock in ("thread_time", "perf_counter"):
            monkeypatch.setattr(patterns, clock, itertools.count(step=seconds).__next__)

    monkeypatch.setattr(patterns, "_overtime", 0.0)
    monkeypatch.setattr(patterns, "_watched", 0)
    each_search_takes(0.0005)
    assert all(patterns.search("a", "a") for _ in range(20_000))
    each_search_takes(0.95 * limits.REGEX_SECONDS)
    assert all(patterns.search("b", "b") for _ in range(3))  # the first only starts the watch
    with pytest.raises(LimitExceeded, match="`c` is slow on many texts"):
        patterns.search("c", "c")


@pytest.mark.faults
def test_a_pattern_that_is_slow_on_each_of_many_runs_is_refused(project):
    outcome = project.run(
        suite={"cases": [{"id": "a", "expect": {"must_contain": {"$regex": EXPONENTIAL}}}]},
        runs=[run_of("a", output="a" * 18 + "!")] * 20_000,
    )
    assert outcome.code == 2 and "is slow on many texts" in outcome.stderr


@pytest.mark.parametrize(
    ("pattern", "code"), [("((a{999}){999}){999}", 2), (r"^(\d{3}-){2}[{(]{4}x{0,999999}|Done", 0)]
)
def test_counted_repeats(project, pattern, code):
    outcome = project.score({"must_contain": {"$regex": pattern}})
    assert outcome.code == code and (not code or outcome.stderr.startswith("error: agenteval.yml:"))


@pytest.mark.parametrize(
    "schema",
    [
        {"patternProperties": {EXPONENTIAL: {}}},
        {"additionalProperties": False, "patternProperties": {EXPONENTIAL: {}}},
        {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "properties": {"in": {"$ref": "#"}},
            "additionalProperties": {"pattern": EXPONENTIAL},
        },
    ],
)
def test_a_schemas_patterns_are_timed(project, monkeypatch, schema):
    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.02)
    text = "a" * 50 + "!"
    outcome = project.score({"json": schema}, output=json.dumps({"in": {"x": text}, text: 1}))
    assert outcome.code == 2 and "ran past the limit" in outcome.stderr


@pytest.mark.parametrize(("answer", "code"), [({"x1": 1, "id": "a"}, 0), ({"x1": "a"}, 1), ({"y": 1}, 1)])
def test_pattern_properties_keep_their_meaning(project, answer, code):
    schema = {"properties": {"id": {}}, "patternProperties": {"^x": {"type": "integer"}}, "additionalProperties": False}
    assert project.score({"json": schema}, output=json.dumps(answer)).code == code


@pytest.mark.parametrize(
    ("schema", "code"),
    [
        ({"$schema": [1]}, 2),
        ({"$schema": "http://["}, 2),
        ({"$ref": "#/title", "title": "x"}, 2),
        ({"multipleOf": 0.5}, 1),
    ],
)
def test_odd_schemas(project, schema, code):
    assert project.score({"json": schema}, output="9" * 400).code == code


@pytest.mark.parametrize("schema", [{"additionalProperties": False}, {"properties": {"it's": False}}])
def test_what_a_schema_rules_out_is_quoted_as_json(project, schema):
    reasons = project.score({"json": schema}, output=json.dumps({"it's": "it's"})).reasons("code_format")
    assert """the schema does not allow `"it's"`""" in reasons


def test_a_panic_in_a_library_is_not_a_failed_gate(project, monkeypatch, capsys):
    def panic(*_, **__):
        raise BaseException("PyObject pointer is null")

    monkeypatch.setattr("agenteval_action.cli.run.load_suite", panic)
    assert main(["run"]) == 3 and "This is a fault in agenteval" in capsys.readouterr().err
