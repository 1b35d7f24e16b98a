"""The file itself. What a browser makes of it is in test_html_browser.py."""

import base64
import hashlib
import json
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agenteval_action import gate
from agenteval_action.cli import main
from agenteval_action.model.results import CaseResult, Evidence, MetricResult, MetricSummary, Results
from agenteval_action.reports import html
from tests.support import shop

MARKUP = [
    "</script>",
    "</SCRIPT >",
    "<!--",
    "<script>",
    "</title>",
    "<img src=x>",
    "{data}",
    "{script}",
    "\0",
    '"',
    "é😀",
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(text)
        self.data = json.loads(self.texts["data"])

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip():
            tag, attributes = self.tags[-1]
            name = attributes.get("id", tag)
            self.texts[name] = self.texts.get(name, "") + text

    def scores(self):
        return {case[0]: self.data["scores"][case[2][0]] for case in self.data["cases"]}


def page_of(results):
    return Page(b"".join(html.render_html(results)).decode())


def results_of(scores, floor=80):
    cases = [
        CaseResult(name, metrics={"code_f1": MetricResult(score, [score], floor=floor)}, runs=1, first_round=1)
        for name, score in scores.items()
    ]
    results = Results(metrics={"code_f1": MetricSummary()}, cases=cases)
    gate.decide(results)
    return results


@pytest.mark.parametrize(("order", "code", "headline"), [(7, 0, "Passed: 3 cases"), (8, 1, "Blocked: 1 of 3 cases")])
def test_a_run_writes_it_whatever_the_verdict(tmp_path, monkeypatch, order, code, headline):
    monkeypatch.chdir(tmp_path)
    for name, text in (shop.FILES | shop.runs(order=order)).items():
        (tmp_path / name).write_text(text)
    assert main(["run", "--out", "out"]) == code
    page = Page((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert page.texts["h1"].startswith(headline)
    assert page.texts["h1"] in (tmp_path / "out/summary.md").read_text(encoding="utf-8")


def test_the_policy_allows_only_its_own_script_and_style():
    page = page_of(results_of({"a": 100}))
    policy = next(a["content"] for _, a in page.tags if a.get("http-equiv") == "Content-Security-Policy")
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    for tag in ("script", "style"):
        digest = base64.b64encode(hashlib.sha256(page.texts[tag].encode()).digest()).decode()
        assert rules.pop(f"{tag}-src") == f"'sha256-{digest}'"
    assert rules == {"default-src": "'none'", "img-src": "data:", "base-uri": "'none'", "form-action": "'none'"}
    assert [a[name] for _, a in page.tags for name in ("src", "href") if name in a] == ["data:,"]


def test_a_checkout_with_crlf_gives_the_same_file(tmp_path, monkeypatch):
    results = results_of({"a": 100})
    expected = b"".join(html.render_html(results))
    (tmp_path / "report").mkdir()
    for file in (html.TEMPLATES / "report").iterdir():
        (tmp_path / "report" / file.name).write_text(file.read_text("utf-8"), "utf-8", newline="\r\n")
    monkeypatch.setattr(html, "TEMPLATES", tmp_path)
    assert b"".join(html.render_html(results)) == expected


@settings(max_examples=40)
@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=3), min_size=1).map("".join))
def test_no_text_adds_an_element(text):
    results = results_of({text: 0})
    results.suite, results.warnings, results.cases[0].evidence = text, [text], Evidence(text, text, [], None)
    page = page_of(results)
    assert page.tags == page_of(results_of({"a": 0})).tags
    case = page.data["cases"][0]
    assert case[0] == case[-1]["evidence"]["output"] == page.data["run"]["notes"][0] == text


def test_rounding_never_lifts_a_score_to_its_floor():
    scores = page_of(results_of({"under": 79.96, "at": 80, "almost": 99.7, "third": 200 / 3})).scores()
    assert {name: (score["text"], score["low"]) for name, score in scores.items()} == {
        "under": ("79.96", True),
        "at": ("80", False),
        "almost": ("99.7", False),
        "third": ("67", True),
    }


@pytest.mark.parametrize("count", [0, 1, 200, 401])
def test_every_case_is_there_once_and_the_worst_come_first(count):
    scores = {f"case-{n}": 100 - n % 3 * 30 for n in range(count)}
    page = page_of(results_of(scores))
    assert [case[0] for case in page.data["cases"]] == sorted(scores, key=scores.get)
    assert {name: score["value"] for name, score in page.scores().items()} == scores
    assert len(page.data["scores"]) == min(count, 3)


def test_a_secret_in_a_long_list_of_wrong_arguments_is_masked(tmp_path, monkeypatch):
    secret = "tok-4f9a1c77e02b5d68"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_API_KEY", secret)
    wanted = {f"field{n}": n for n in range(300)}
    case = {"id": "a", "input": "Go", "expect": {"tools": [{"name": "save", "arguments": wanted}]}}
    call = {"name": "save", "arguments": dict.fromkeys(wanted, secret), "result": secret}
    (tmp_path / "agenteval.yml").write_text(json.dumps({"runs": "runs.jsonl", "cases": [case]}))
    (tmp_path / "runs.jsonl").write_text(json.dumps({"case": "a", "output": secret, "tool_calls": [call]}))
    assert main(["run", "--out", "out"]) == 1
    text = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert secret[:10] not in text
    assert Page(text).data["cases"][0][-1]["mismatches"][0]["argument"] == "field0"
