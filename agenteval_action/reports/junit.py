"""JUnit XML: a test for each case and metric, and one for whatever else blocks or is undecided."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from agenteval_action.model.results import CaseResult, MetricResult, Results
from agenteval_action.reports.text import one_line, printable

_TESTS_AT_A_TIME = 2000  # the library builds a tree, which would cost a kilobyte a test

Messages = dict[tuple[str | None, str | None], list[str]]


def render_junit(results: Results) -> Iterator[bytes]:
    counts: Counter[str] = Counter()
    seconds, bodies = 0.0, []
    tests = _tests(results)
    while batch := list(islice(tests, _TESTS_AT_A_TIME)):
        element = TestSuite("", batch).build_xml_doc()
        counts.update({name: int(element.attrib[name]) for name in ("tests", "failures", "errors", "skipped")})
        seconds += float(element.attrib["time"])
        for test in element:
            test.attrib.setdefault("time", "0")  # the library leaves out a time of zero, and readers want one
        element.attrib = {}
        bodies.append(ElementTree.tostring(element, "unicode").removeprefix("<testsuite>").removesuffix("</testsuite>"))
    totals = {name: str(counts[name]) for name in ("tests", "failures", "errors", "skipped")}
    attributes = {"name": one_line(results.suite), **totals, "time": f"{seconds:.3f}"}
    root = ElementTree.Element("testsuites", attributes)
    ElementTree.SubElement(root, "testsuite", attributes, timestamp=results.provenance.created[:19]).text = "\0"
    opening, closing = ElementTree.tostring(root, "unicode").split("\0")
    return (piece.encode() for piece in ('<?xml version="1.0" encoding="utf-8"?>\n', opening, *bodies, closing, "\n"))


def _tests(results: Results) -> Iterator[Any]:
    failures: Messages = {}
    for violation in results.violations:
        if violation.kind != "weakening":
            failures.setdefault((violation.case, violation.metric), []).append(violation.message)
    errors: Messages = {}
    for item in results.undecided:
        errors.setdefault((item.case, item.metric), []).append(item.message)
    suite, names = one_line(results.suite), set()
    for case in results.cases:
        name = one_line(case.id)
        while name in names:  # two ids that differ only in what XML cannot hold
            name += "'"
        names.add(name)
        yield from _case_tests(case, name, suite, results, failures, errors)
    whole = [(f"suite: {name}", texts, None) for (case_id, name), texts in failures.items() if case_id is None]
    weakenings = dict.fromkeys((v.case, v.message) for v in results.violations if v.kind == "weakening")
    whole += [(f"suite: weakening {number}", [text], None) for number, (_, text) in enumerate(weakenings, 1)]
    for name, texts, _ in whole:
        yield _judged(TestCase(one_line(name), suite, file=one_line(results.suite_file), line=1), texts, None)
    if (None, None) in errors:
        yield _judged(
            TestCase("suite: run", suite, file=one_line(results.suite_file), line=1), None, errors[None, None]
        )


def _case_tests(
    case: CaseResult, name: str, suite: str, results: Results, failures: Messages, errors: Messages
) -> Iterator[Any]:
    metrics = {key: m for key, m in case.metrics.items() if m.score is not None or m.error or m.status == "not_run"}
    seconds = (case.duration_ms or 0) / 1000 / max(1, len(metrics))
    file = one_line(case.file)

    def test(check: str) -> Any:
        return TestCase(f"{name}: {check}", suite, seconds, file=file, line=case.line)

    for key, metric in metrics.items():
        yield _judged(test(key), failures.get((case.id, key)), errors.get((case.id, key)), metric)
    if results.policies:
        yield _judged(test("policies"), failures.get((case.id, None)), None)
    if (case.id, None) in errors:
        yield _judged(test("run"), None, errors[case.id, None])


def _judged(test: Any, failures: list[str] | None, errors: list[str] | None, metric: MetricResult | None = None) -> Any:
    if messages := failures or errors:
        reasons = [reason.text for reason in metric.reasons[1:]] if metric else []
        report = test.add_failure_info if failures else test.add_error_info
        report(one_line(messages[0]), printable("\n".join([*(failures or ()), *(errors or ()), *reasons])))
    elif metric and metric.status == "not_run":
        test.add_skipped_info("not run: the judge runs nightly, or with --llm")
    elif metric and (metric.note or metric.status in ("flaky", "errored")):
        test.add_skipped_info(one_line(metric.note or f"{metric.status}: it dropped, and does not block"))
    return test
