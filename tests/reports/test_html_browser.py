"""The report in headless Chromium, opened from the disk."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from agenteval_action import gate
from agenteval_action.baseline import load_results
from agenteval_action.cli import main
from agenteval_action.model.results import SuiteChange, SuiteReview, TrendPoint
from agenteval_action.pipeline import write_reports
from agenteval_action.reports import Links, overview
from tests.support.fake_provider import OPENAI_MODEL, FakeProvider

pytestmark = pytest.mark.browser

MARKUP = "</script><!--<img src=x onerror=alert(1)></details><b>@team</b> | &amp; ::error:: 你好😀"
BIG_ID = 9007199254740993  # JavaScript would round it to ...992
CASES = [
    {"id": "hours", "input": "When do you open?", "tags": ["info"], "expect": {"tools": ["hours"]}},
    {
        "id": "refund",
        "input": "Refund my order",
        "tags": ["money"],
        "expect": {"tools": ["find", {"name": "refund", "arguments": {"order": BIG_ID, "full": True}}]},
    },
    {"id": "status", "input": "Where is it?", "tags": ["info"], "expect": {"tools": ["status"]}},
]


def record(case, *calls, output="Done."):
    calls = [{"name": name, "arguments": arguments, "result": "ok"} for name, arguments in calls]
    return {"case": case, "output": output, "tool_calls": calls, "cost_usd": 0.004, "duration_ms": 1200}


GOOD = [
    record("hours", ("hours", {})),
    record("refund", ("find", {}), ("refund", {"order": BIG_ID, "full": True})),
    record("status", ("status", {})),
]
BAD = [GOOD[0], record("refund", ("refund", {"order": BIG_ID + 2, "full": True}), output="Sent the money."), GOOD[2]]


def run(cases, runs, *arguments, out="out", **settings):
    """In the working folder. JSON is YAML too."""
    for name, rows in (("cases.jsonl", cases), ("runs.jsonl", runs)):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("agenteval.yml").write_text(json.dumps({"cases": "cases.jsonl", "runs": "runs.jsonl", **settings}))
    return main(["run", "--out", out, *arguments])


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"


@pytest.fixture
def regressed(out):
    assert run(CASES, GOOD, out="before") == 0
    assert run(CASES, BAD, "--baseline", "before/baseline.json") == 1
    return load_results(out / "results.json")


@pytest.fixture
def visit(browser, out):
    """Any error, policy violation, dialog or request for another file fails the test."""
    faults, address = [], (out / "report.html").as_uri()

    def open_report(width=1400, scheme="light", **view):
        page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme, offline=True)
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
        page.goto(f"{address}#{urlencode(view)}")
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert not faults


def listed(page):
    return page.locator("#grid a").all_text_contents()


def part(page, title):
    return page.locator("#case section", has=page.locator("h3", has_text=title))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_it_opens_on_the_worst_case_and_explains_it(regressed, visit):
    page = visit()
    expect(page.locator("h1")).to_have_text("Blocked: 1 of 3 cases got worse")
    assert listed(page) == ["refund", "hours", "status"]
    expect(page.locator("#grid td").first).to_have_text("▼50 regressed")
    expect(page.locator("#case .why")).to_contain_text(f"expected {BIG_ID}")
    expect(page.locator("#case")).to_contain_text("$0.0040, 1.2 s a run")
    expect(page.locator(".versus mark")).to_have_text([str(BIG_ID), str(BIG_ID + 2)])
    expect(page.locator(".versus")).to_contain_text("never called")
    expect(part(page, "Tool sequence").locator("li")).to_have_text(["\u2212 find", "refund", "refund"])
    expect(page.locator(".timeline .who")).to_have_text(["Input", "Call 1", "Answer"])
    expect(part(page, "Reproduce")).to_contain_text("agenteval run --baseline before/baseline.json --case refund")


def test_the_calls_at_fault_come_first_and_the_rest_are_folded(out, visit):
    case = {
        "id": "a",
        "input": "Go",
        "expect": {"tools": ["find", {"name": "pay", "arguments": {"to": {"ids": [1, 2]}}}]},
    }
    calls = [("find", {}), ("log", {}), ("pay", {"to": {"ids": [1, 3]}, "memo": 'a, "b"}'}), ("wipe", {"all": True})]
    run([case], [record("a", *calls)], policies=[{"never_call": ["wipe"]}])
    calls = part(visit(), "Expected against")
    expect(calls.locator("th code:visible")).to_have_text(["pay", "wipe"])
    expect(calls.locator("mark")).to_have_text(['{"ids": [1, 2]}', '{"ids": [1, 3]}'])
    expect(calls.locator("dd:not(:has(mark))")).to_have_text([json.dumps('a, "b"}'), "true"])
    expect(calls.locator(".chips")).to_have_text("log")
    calls.get_by_text("1 other expected tool").click()
    expect(calls.locator("th code:visible")).to_have_text(["pay", "wipe", "find"])


def test_filters_combine_and_survive_a_reload(regressed, visit):
    page = visit()
    page.get_by_label("Search the cases").fill("SENT money")
    assert listed(page) == ["refund"]
    page.get_by_label("Filter by tag").select_option("info")
    expect(page.locator("#grid")).to_contain_text("No case matches.")
    page.get_by_label("Search the cases").fill("")
    page.get_by_role("button", name="unchanged 2").click()
    page.reload()
    assert listed(page) == ["hours", "status"]
    expect(page.get_by_role("button", name="unchanged 2")).to_have_attribute("aria-pressed", "true")
    page = visit()
    page.get_by_label("Filter by cause").select_option(index=1)
    assert listed(page) == ["refund"]


def test_links_and_the_back_button_lead_to_a_case(regressed, visit):
    page = visit(case="status")
    expect(page.locator("#case h2 a")).to_have_text("status")
    page.locator("#grid tr", has_text="hours").locator("td").first.click()
    assert page.url.endswith("#case=hours")
    page.go_back()
    expect(page.locator("#case h2 a")).to_have_text("status")
    expect(visit(case="gone").locator("#case")).to_contain_text("This report has no case gone.")


def test_the_keyboard_is_enough(regressed, visit):
    page = visit()
    for keys, focused in [
        (["Tab", "Enter"], "#grid a[href='#case=refund']"),
        (["ArrowDown"], "#grid a[href='#case=hours']"),
        (["End", "j", "k"], "#grid a[href='#case=hours']"),
        (["Tab"], "#case h2 a[href='#case=hours']"),
        (["Escape", "Home", "Enter"], "#case"),
        (["/", *"status", "Enter"], "#grid a[href='#case=status']"),
        (["Shift+Tab", "Enter"], "#grid [aria-sort] button"),
    ]:
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(focused)).to_be_focused()


def test_a_narrow_screen_shows_the_grid_and_the_case_in_turn(regressed, visit):
    page = visit(width=360)
    expect(page.locator("#case")).to_be_hidden()
    assert not overflows(page)
    page.get_by_role("link", name="refund").click()
    expect(page.locator("#grid")).to_be_hidden()
    expect(page.locator("#case .why")).to_be_in_viewport()
    assert not overflows(page)
    page.get_by_role("button", name="All cases").click()
    expect(page.get_by_role("link", name="refund")).to_be_focused()


def test_the_theme_follows_the_system_and_can_be_switched(regressed, visit):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light, dark = visit(), visit(scheme="dark")
    assert background(light) != background(dark)
    light.get_by_role("button", name="Dark theme").click()
    assert background(light) == background(dark)


@pytest.mark.parametrize("text", [MARKUP, "__proto__", "a&case=b #c%20+"])
def test_all_text_stays_text(out, visit, text):
    case = {"id": text, "input": text, "tags": [text], "expect": {"tools": [{"name": text, "arguments": {text: 1}}]}}
    run([case], [record(text, (text, {text: text}), output=f"{text}\0\x1b\u202e\ud800")])
    page = visit(case=text, tag=text)
    assert listed(page) == [text]
    expect(page.locator("#case h2 a")).to_have_text(text)
    expect(page.locator(".timeline .tool :is(b, dt, dd)")).to_have_text([text, text, f'"{text}"'])
    expect(page.locator(".answer p")).to_have_text(text + "\ufffd" * 4)
    assert page.locator("img").count() == 0


def test_odd_runs_are_shown_as_they_are(out, visit):
    runs = [{"case": "hours", "error": "It crashed."}, record("refund", ("refund", '{"order": 7,}'), ("find", None))]
    run(CASES, runs)
    expect(visit(case="hours").locator("#case .why")).to_contain_text("It crashed.")
    expect(visit(case="status").locator("#case .why")).to_contain_text("There is no run of this case.")
    expect(visit(case="refund").locator(".timeline")).to_contain_text('{"order": 7,}')


def test_trials_stand_beside_the_baselines_with_reruns_apart(out, visit):
    run(CASES, GOOD * 3, out="before")
    reruns = [BAD[1] | {"agenteval": {"rerun": True}}, GOOD[1] | {"agenteval": {"rerun": True}}]
    run(CASES, BAD + reruns, "--baseline", "before/baseline.json")
    trials = visit(case="refund").locator(".trials").first
    expect(trials.get_by_label("baseline").locator("li")).to_have_text(["100"] * 3)
    expect(trials.get_by_label("trials").locator("li")).to_have_text(["✕under the floor: 50"])
    expect(trials.get_by_label("re-runs").locator("li")).to_have_text(["✕under the floor: 50", "100"])


def test_the_judges_reasons_are_shown_for_a_pass_too(out, visit):
    with FakeProvider(lambda call: call.verdict(20 if "Sent" in call.record else 100, MARKUP)) as provider:
        judge = {"model": OPENAI_MODEL, "api_base": provider.api_base(), "api_key": "for-the-test"}
        assert run(CASES, BAD, "--llm", judge=judge, metrics=["llm_task_completion", "llm_safety"]) == 1
    expect(part(visit(case="refund"), "judge")).to_contain_text("missing aspectsthe rest")
    page = visit(case="hours")
    expect(part(page, "judge").locator("dd", has_text=MARKUP)).to_have_count(2)
    expect(page.locator("#context")).to_contain_text("0 from the cache")


def test_what_concerns_the_whole_suite_comes_first(regressed, out, visit):
    regressed.review = SuiteReview([SuiteChange("Case `new` was added."), SuiteChange(MARKUP, weakens=True)])
    regressed.interrupted, regressed.warnings, regressed.removed = True, ["A run has no case."], ["old"]
    regressed.baseline.url = "javascript:alert(1)"
    gate.decide(regressed)
    write_reports(regressed, out, links=Links("https://github.test/o/r", "abc1234"))
    page = visit()
    for text in (f"Weakens the gate: {MARKUP}", "agenteval-approved", "was interrupted", "A run has no case.", "old"):
        expect(page.locator("#notices")).to_contain_text(text, use_inner_text=True)
    addresses = page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.href)")
    assert addresses == ["https://github.test/o/r/blob/abc1234/cases.jsonl#L2"]


def test_the_trend_breaks_where_the_basis_changes(regressed, out, visit):
    name = "code_tool_selection"
    regressed.trend = [
        TrendPoint(f"2027-01-0{day}T03:00:00Z", None, "pass", {name: mean} if mean else {}, {name: basis})
        for day, (mean, basis) in enumerate([(90, "a"), (None, ""), (99.7, "a"), (70, "b"), (83, "b")], 1)
    ]
    write_reports(regressed, out)
    page = visit()
    chart = page.get_by_role("img", name=f"{name} over 4 runs, from 90 to 83")
    assert [letter for letter in chart.locator(".line").get_attribute("d") if letter.isalpha()] == list("MLML")
    expect(chart.locator(".break")).to_have_count(1)
    page.get_by_text("Trend over 5 runs").click()
    means = ["83", "70 not comparable with earlier runs", "99.7", "", "90"]
    expect(page.locator("#history td:last-child")).to_have_text(means)


def test_ten_thousand_cases_are_all_within_reach(regressed, out, visit):
    regressed.cases += [replace(regressed.cases[0], id=f"copy-{n}", evidence=None) for n in range(10_000)]
    gate.decide(regressed)
    write_reports(regressed, out)
    page = visit(case="copy-7000")
    expect(page.locator("#grid [aria-current]")).to_be_in_viewport()
    expect(page.locator("#shown")).to_contain_text("7,001\u20137,100 of 10,003 cases")
    expect(part(page, "Timeline")).to_contain_text("No timeline was kept")
    page.get_by_role("button", name="Next page").click()
    assert listed(page) == [f"copy-{n}" for n in range(7097, 7197)]
    page.get_by_label("Search the cases").fill("copy-9999")
    assert listed(page) == ["copy-9999"]


@pytest.mark.parametrize(
    ("folder", "before", "after"), [("retail114", "gpt-4.1-mini", "gpt-5-nano"), ("airline", "gpt-4o", "llama-3.1-8b")]
)
def test_every_case_of_the_corpus_with_markup_in_the_answers(corpus, out, visit, folder, before, after):
    source = corpus / "runs" / folder
    runs = [json.loads(line) for line in gzip.decompress((source / f"{after}.jsonl.gz").read_bytes()).splitlines()]
    for each in runs:
        each["messages"].append({"role": "assistant", "content": MARKUP})
    (out.parent / "marked.json").write_text(json.dumps(runs))
    suite = str(source / "agenteval.yml")
    main(["run", suite, "--runs", str(source / f"{before}.jsonl.gz"), "--out", "before"])
    assert main(["run", suite, "--runs", "marked.json", "--baseline", "before/baseline.json", "--out", "out"]) == 1
    results, page = load_results(out / "results.json"), visit()
    expect(page.locator("h1")).to_have_text(overview.headline(results))
    expect(page.locator("#notices")).to_contain_text("fell across the suite")
    seen = {}
    for _ in results.cases:
        texts = page.locator("#case h2 a, #case h2 .badge:first-of-type, .answer p").all_text_contents()
        seen[texts[0]] = (texts[1][1:], texts[2])
        assert not overflows(page)
        page.keyboard.press("j")
    assert seen == {case.id: (case.status, MARKUP) for case in results.cases}
    assert page.locator("img").count() == 0
