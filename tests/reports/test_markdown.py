import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agenteval_action.baseline import load_results
from agenteval_action.model.figures import figure
from agenteval_action.model.results import TrendPoint
from agenteval_action.reports import Links, text
from agenteval_action.reports.markdown import render_summary
from tests.support.project import call, run_of

GITHUB = MarkdownIt("gfm-like")
GITHUB.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # it takes more for those than GitHub does
HOSTILE = "@team </details> a|b ``` <img src=x> [l](http://e.example) #12\n::error::x ##[error]y \x1b[31m **b**"
SUITE = {"cases": [{"id": "a", "expect": {"tools": ["find", {"name": "pay", "arguments": {"sum": 5}}]}}]}
GOOD, BAD = [run_of("a", "find", call("pay", sum=5))], [run_of("a", call("pay", sum=50))]


def test_a_clean_pass_is_three_lines_and_a_fold(project):
    visible = project.change(SUITE, GOOD, GOOD).summary.partition("<details>")[0]
    assert [line for line in visible.splitlines() if line] == [
        "## ✅ Passed: 1 case checked, none got worse",
        "Suite `default`, recorded runs, against the baseline `base/baseline.json`.",
        "**1 unchanged**",
    ]


def test_a_failure_explains_itself(project):
    results = load_results(project.change(SUITE, GOOD, BAD).out / "results.json")
    summary = render_summary(results, links=Links("https://host.example/o/r", "c0ffee123", "https://host.example/run"))
    for words in (
        "## ❌ Blocked: 1 of 1 case got worse",
        "at `c0ffee1`",
        "[`a`](https://host.example/o/r/blob/c0ffee123/agenteval.yml#L4)",
        "| `code_tool_selection` | 100 | 50 | -50 | floor 100, drop 5 |",
        "`pay` argument `sum`: expected `5`, got `50`.",
        "- find\n  pay\n",
        "agenteval run --baseline base/baseline.json --case a\nagenteval accept a --reason",
        "may be out of date",
    ):
        assert words in summary


def test_hostile_text_stays_text_in_the_comment_and_the_log(project):
    cases = [{"id": name, "expect": {"tools": [], "must_contain": "zzz"}} for name in (HOSTILE, "::error::x")]
    before = [run_of(case["id"], output="zzz") for case in cases]
    after = [run_of(HOSTILE, call(HOSTILE, x=HOSTILE), output=HOSTILE), {"case": "::error::x", "error": HOSTILE}]
    outcome = project.change({"name": HOSTILE, "cases": cases}, before, after)
    html = GITHUB.render(outcome.summary)
    assert html.count("<details") == html.count("</details>") and html.count("<table>") == 2
    prose = re.sub(r"<code.*?</code>", "", html, flags=re.S)
    assert not re.search(r"<img|<a |@team|#12|<strong>b", prose)
    assert not re.search(r"^\s*::|##\[|\x1b", outcome.stdout, flags=re.M)


@given(
    st.lists(st.sampled_from([*"`*_[]()<>|\\!#@&~-+=1. \n", "a", "www.a.com", "http://a.com", "a@b.com"])).map("".join)
)
def test_escaped_text_renders_as_text_and_code_only(value):
    table = f"| h | h |\n|--|--|\n| {text.code(value, in_table=True)} | end |"
    assert set(re.findall(r"<(\w+)", GITHUB.render(f"- {text.markdown(value)}\n"))) <= {"ul", "li", "code"}
    assert "<td>end</td>" in GITHUB.render(table)
    assert GITHUB.render(text.fenced(value) + "\n\nend").endswith("</pre>\n<p>end</p>\n")


def test_two_thousand_failures_fit_and_are_counted(project):
    ids = [f"case-{n}" for n in range(2000)]
    project.write("cases.jsonl", [{"id": name, "expect": {"must_contain": list("αβγδε")}} for name in ids])
    summary = project.run(
        suite={"cases": "cases.jsonl"}, runs=[run_of(name, output="長" * 900) for name in ids]
    ).summary
    left_out = int(re.search(r"([\d,]+) more cases did not fit", summary)[1].replace(",", ""))
    assert len(summary.encode()) <= 65_000 and "2,000 of 2,000 cases" in summary and "To reproduce" in summary
    assert left_out + summary.count("failing | `code_output`") == 2000


@pytest.mark.parametrize(
    ("value", "shown"), [(200 / 3, "67"), (79.6, "79.6"), (79.996, "79.996"), (80, "80"), (99.7, "99.7")]
)
def test_rounding_never_reaches_the_floor(value, shown):
    assert figure(value, 80) == shown


def test_the_trend_breaks_where_the_basis_changed(project):
    results = load_results(project.run(suite=SUITE, runs=GOOD).out / "results.json")
    results.trend = [
        TrendPoint("", None, "pass", {"m": mean}, {"m": basis}) for mean, basis in ((90, "a"), (80, "a"), (40, "b"))
    ]
    assert "90 → 80 ┃ 40" in render_summary(results) and "the judge or the suite changed" in render_summary(results)


def test_a_template_can_override_a_block_or_replace_everything(project):
    project.write(
        "t.j2", '{% extends "summary.md.j2" %}{% block footer %}Ask {{ "@" ~ results.suite }} first.{% endblock %}'
    )
    extended = project.run("--template", "t.j2", suite=SUITE, runs=BAD).summary
    assert "Blocked" in extended and "To reproduce" not in extended and extended.endswith("Ask @\u200ddefault first.\n")
    project.write("t.j2", "{{ results.verdict }}: {{ results.violations | length }}")
    assert project.run("--template", "t.j2").summary == "fail: 2\n"


@pytest.mark.parametrize(
    "source",
    [
        "\n{{ nope }}",
        "\n{% if %}",
        "\n{{ results.__class__.__mro__ }}",
        "\n{{ results.cases.clear() }}",
        "\n{{ 1 / 0 }}",
    ],
)
def test_a_broken_template_is_located_and_loses_nothing(project, source):
    project.write("t.j2", source)
    outcome = project.run("--template", "t.j2", suite=SUITE, runs=BAD)
    assert outcome.code == 2 and "t.j2:2" in outcome.stderr and "Blocked" in outcome.summary


def test_a_row_gives_its_cause_and_its_trials_if_there_are_several(project):
    assert "| Limit | Why |" in project.change(SUITE, GOOD, BAD).summary
    assert "| 5/5 before, 0/6 now | `find` was not called |" in project.change(SUITE, GOOD * 5, BAD * 6).summary
