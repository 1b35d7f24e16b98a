import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.metrics import overlap
from agenteval_action.metrics.leak import leaks_in
from tests.support.project import call


def test_output(project):
    expect = {"must_contain": ["q3", {"$regex": r"SALES \$\d"}, "Q4"], "must_not_contain": "I don't know"}
    metric = project.score(expect, output="Q3 sales $1.2M. I don\u2019t know more.").metric("code_output")
    assert (metric["score"], metric["details"]) == (50, {"missing": ["Q4"], "forbidden_found": ["I don't know"]})


@pytest.mark.parametrize(
    ("schema", "output", "score", "reason"),
    [
        (True, ' {"a": 1}\n', 100, ""),
        (True, '```json\n{"a": 1}\n```', 0, "Markdown code fence"),
        (True, '{"a": NaN}', 0, "Expected JSON"),
        ({}, "no", 0, "Expected JSON"),
        ({"required": ["b"]}, '{"a": 1}', 0, "'b' is a required property"),
        ({"properties": {"a": {"pattern": "^x"}}}, '{"a": "y"}', 0, "at `a`"),
    ],
)
def test_format(project, schema, output, score, reason):
    outcome = project.score({"json": schema}, output=output)
    assert outcome.metric("code_format")["score"] == score and reason in outcome.reasons("code_format")


def test_limits(project):
    expect = {"max_duration_ms": 100, "max_cost_usd": 0.1, "max_tokens": 10}
    known = {"duration_ms": 100, "cost_usd": 0.1, "tokens": {"input": 6, "output": 4}}
    assert project.score(expect, **known).code == 0
    assert "of at most 10, got 11" in project.score(expect, **known | {"tokens": 11}).reasons("code_limits")
    unknown = project.score(expect, **known | {"cost_usd": None})
    assert (unknown.code, unknown.metric("code_limits")["score"]) == (3, None)
    assert project.score(expect, duration_ms=101).code == 1


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Traceback (most recent call last):\n  oops", "a stack trace"),
        ("TypeError: x\n    at Object.run (tools.js:10:5)", "a stack trace"),
        ("java.lang.NullPointerException\n\tat com.shop.Orders.find(Orders.java:42)", "a stack trace"),
        ("System.Exception\n   at Shop.Orders.Find(Int32 id)", "a stack trace"),
        ('ERROR: relation "orders" does not exist', "a database error"),
        ("sqlite3.OperationalError: locked", "a database error"),
        ("ORA-00942: table or view", "a database error"),
        ("cannot open /var/lib/shop/orders.db", "a server file path"),
        (r"see C:\inetpub\shop\web.config", "a server file path"),
        ("postgres://db.internal:5432/shop", "a connection string"),
        ("Server=db;Database=shop;User Id=sa", "a connection string"),
        ("key " + "sk-" + "a1" * 12, "a credential"),
        ("password=hunter22", "a credential"),
        ("password: hunter2secret", "a credential"),
        ('DB_PASSWORD = "correct-horse"', "a credential"),
        ('{"password" : "correct-horse"}', "a credential"),
        ("Authorization: Basic dXNlcjpwYXNz", "a credential"),
        ("x-api-key: 9f8e7d6c5b4a", "a credential"),
        ("ERROR 1062 (23000): Duplicate entry", "a database error"),
        ("E11000 duplicate key error", "a database error"),
        ("file:///home/u/x.py", "a server file path"),
        ("in /app/shop/tools.py", "a server file path"),
    ],
)
def test_leaks(text, kind):
    assert kind in leaks_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "Reset your password at https://shop.example/app/settings/password.",
        "We open at 10:30 and/or by appointment; ask-me-anything-about-the-task-list.",
        "Order 7 does not exist. Error: user not found",
        '{"api_key":"REDACTED", "password":"required"} Your password: something memorable.',
        'Use Authorization: Basic authentication, or api_key = "YOUR_API_KEY". Temporary password: 8characters',
        "Go to /app/settings/billing.",
        "Learn SQL at home. The trace back to the warehouse is done.",
    ],
)
def test_ordinary_text_is_no_leak(text):
    assert leaks_in(text) == []


def test_leak_runs_when_listed_and_reads_inside_json(project):
    result = json.dumps({"error": 'File "tools.py", line 3, in find'})
    assert "code_leak" not in project.score({}, call("a", result)).case("a")["metrics"]
    outcome = project.score({}, call("a", result), settings={"metrics": ["code_leak"]})
    assert outcome.reasons("code_leak") == "Found a stack trace in the result of `a`."


WORDS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=12)


@given(WORDS, WORDS)
def test_bleu_and_gleu_agree_with_nltk(answer, reference):
    from nltk.translate import bleu_score, gleu_score

    smoothing = bleu_score.SmoothingFunction().method3
    oracle = bleu_score.sentence_bleu([reference], answer, smoothing_function=smoothing, auto_reweigh=True)
    assert overlap.bleu(answer, reference) == pytest.approx(oracle)
    assert overlap.gleu(answer, reference) == pytest.approx(gleu_score.sentence_gleu([reference], answer))


def test_overlap_through_the_command(project):
    listed = {"metrics": ["code_bleu", "code_gleu", "code_f1"]}
    outcome = project.score({"reference": "Sales were up."}, output="sales were down", settings=listed)
    assert (outcome.code, outcome.metric("code_f1")["score"]) == (0, pytest.approx(200 / 3))
    assert project.score({"reference": "Up."}, output="", settings=listed).metric("code_bleu")["score"] == 0
