import json
import sys

import pytest

from agenteval_action import AgentEvalError, Run, evaluate_suite
from agenteval_action.metrics.base import Subject
from agenteval_action.metrics.custom import custom_metric
from agenteval_action.model.case import Case, Expect
from agenteval_action.model.tools import Toolset


@pytest.fixture
def metric(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def make(source, spec="checks:check"):
        (tmp_path / "checks.py").write_text(source)
        return custom_metric(spec, tmp_path)

    return make


def score(metric):
    return metric.score(Subject(Case("a"), Run("hello"), Toolset()))


@pytest.mark.parametrize(
    ("returned", "value"),
    [("True", 100), ("False", 0), ("len(run.output)", 5), ("62.5", 62.5), ("None", None), ("40, 'curt'", 40)],
)
def test_what_a_function_may_return(metric, returned, value):
    result = score(metric(f"def check(run): return {returned}"))
    assert (result.value, result.error, bool(result.reasons)) == (value, None, value not in (None, 100))


@pytest.mark.parametrize("returned", ["float('nan')", "101", "-1", "10**400", "'90'", "[]", "1/0", "exit(0)"])
def test_anything_else_is_an_error_and_no_score(metric, returned):
    result = score(metric(f"def check(run): return {returned}"))
    assert result.value is None
    assert result.error.startswith("`check` ")


def test_a_function_may_be_async_and_take_the_case(metric):
    assert score(metric("async def check(run, case): return 7, case.id")).reasons[0].text == "a"


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        ("", "other:check", "no module `other`"),
        ("def chek(run): ...", "checks:check", "Did you mean `chek`"),
        ("def check(): ...", "checks:check", "wrong parameters"),
        ("\ndef check(:", "checks:check", r"checks.py:2: .*SyntaxError"),
        ("\n\nimport not_installed_anywhere", "checks:check", r"(?s)checks.py:3: .*same Python"),
        ("", "checks.py:check", "does not name a function"),
        ("", "checks:code_output", "built-in"),
    ],
)
def test_a_function_that_cannot_be_used_is_bad_input(metric, source, spec, message):
    with pytest.raises(AgentEvalError, match=message):
        score(metric(source, spec))


def test_the_basis_follows_the_source_without_running_it(metric, tmp_path):
    def basis(limit=1, neighbour=1, imported=1, body="LIMIT + extra()"):
        (tmp_path / "shared.py").write_text(f"def extra(): return {imported}")
        source = (
            f"raise SystemExit\nfrom shared import extra\nLIMIT = {limit}\n"
            f"def other(run): return {neighbour}\ndef check(run): return {body}"
        )
        return metric(source).basis(Case("a"), Toolset())

    assert basis() == basis(neighbour=2)
    assert len({basis(), basis(limit=2), basis(imported=2), basis(body="0")}) == 4
    assert custom_metric("a.b:c", tmp_path / "nowhere").basis(Case("a"), Toolset()) is not None


def test_expectations_join_the_basis_of_a_function_that_reads_them(metric):
    reading = metric("def check(run, case): ...")
    assert reading.basis(Case("a"), Toolset()) != reading.basis(Case("a", expect=Expect(reference="x")), Toolset())


def test_a_suite_gates_on_it(metric, tmp_path):
    metric("def is_brief(run): return len(run.output) < 3, 'It rambles.'")
    (tmp_path / "a.json").write_text(json.dumps({"output": "hello"}))
    (tmp_path / "agenteval.yml").write_text("runs: a.json\nmetrics: [checks:is_brief]\ncases: [{id: a}]")
    [violation] = evaluate_suite(tmp_path / "agenteval.yml", out=tmp_path / "out").violations
    assert (violation.kind, violation.metric) == ("floor", "is_brief")
    assert "It rambles." in (tmp_path / "out/summary.md").read_text(encoding="utf-8")
