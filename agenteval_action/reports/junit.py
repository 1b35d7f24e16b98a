"""JUnit XML: a test for each case and metric, and one for whatever else blocks or is undecided."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from agenteval_action.model.results import CaseResult, MetricResult, Results
from agenteval_action.reports.text import one_line, printable

Messages = dict[tuple[str | None, str | None], list[str]]
Outcome = tuple[str, str, str | None]  # which count it adds to, its message and its text

_COUNTS = ("tests", "failures", "errors", "skipped")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def render_junit(results: Results) -> Iterator[bytes]:
    tests = _Tests(results)
    bodies = [tests.of_case(case).encode() for case in results.cases] + [tests.of_suite().encode()]
    totals = {name: str(tests.counts[name]) for name in _COUNTS}
    attributes = {"name": tests.suite, **totals, "time": f"{tests.seconds:.3f}"}
    root = ElementTree.Element("testsuites", attributes)
    timestamp = one_line(results.provenance.created[:19])
    ElementTree.SubElement(root, "testsuite", attributes, timestamp=timestamp).text = "\0"
    opening, closing = ElementTree.tostring(root, "unicode").split("\0")
    return iter([f'<?xml version="1.0" encoding="utf-8"?>\n{opening}'.encode(), *bodies, f"{closing}\n".encode()])


class _Tests:
    """Writes tests, and counts them."""

    def __init__(self, results: Results) -> None:
        self.suite = one_line(results.suite)
        self.counts: Counter[str] = Counter()
        self.seconds = 0.0
        self._results = results
        self._names: set[str] = set()
        self._attribute = cache(_attribute)
        self._failures: Messages = {}
        for violation in results.violations:
            if violation.kind != "weakening":
                self._failures.setdefault((violation.case, violation.metric), []).append(violation.message)
        self._errors: Messages = {}
        for item in results.undecided:
            self._errors.setdefault((item.case, item.metric), []).append(item.message)

    def of_case(self, case: CaseResult) -> str:
        name = one_line(case.id)
        while name in self._names:  # two ids that differ only in what XML cannot hold
            name += "'"
        self._names.add(name)
        failures, errors = self._failures.get, self._errors.get
        checks = [
            (key, _outcome(failures((case.id, key)), errors((case.id, key)), metric))
            for key, metric in case.metrics.items()
            if metric.score is not None or metric.error or metric.status == "not_run"
        ]
        if self._results.policies and case.runs:
            checks.append(("policies", _outcome(failures((case.id, None)), None)))
        if crashes := errors((case.id, None)):
            checks.append(("run", _outcome(None, crashes)))
        return self._write(name, checks, case.file, case.line, (case.duration_ms or 0) / 1000)

    def of_suite(self) -> str:
        results = self._results
        checks = [(str(key), _outcome(texts, None)) for (case, key), texts in self._failures.items() if case is None]
        weakenings = dict.fromkeys((v.case, v.message) for v in results.violations if v.kind == "weakening")
        checks += [(f"weakening {number}", _outcome([text], None)) for number, (_, text) in enumerate(weakenings, 1)]
        if texts := self._errors.get((None, None)):
            checks.append(("run", _outcome(None, texts)))
        return self._write("suite", checks, results.suite_file, 1, 0)

    def _write(
        self, name: str, checks: list[tuple[str, Outcome | None]], file: str, line: int | None, seconds: float
    ) -> str:
        """Writes each opening tag itself, as the library's tree of every test is slow on a large, passing suite."""
        if not checks:
            return ""
        self.counts["tests"] += len(checks)
        self.seconds += seconds
        attribute, time = self._attribute, f"{seconds / len(checks):f}" if seconds else "0"
        start = f'<testcase name="{_attribute(name)}: '
        end = f'" classname="{attribute(self.suite)}" time="{time}" file="{attribute(file)}"'
        end += f' line="{line}"' if line else ""
        tests = []
        for check, outcome in checks:
            if outcome:
                self.counts[outcome[0]] += 1
            tests.append(f"{start}{attribute(check)}{end}{f'>{_element(outcome)}</testcase>' if outcome else '/>'}")
        return "".join(tests)


def _outcome(
    failures: list[str] | None, errors: list[str] | None, metric: MetricResult | None = None
) -> Outcome | None:
    if messages := failures or errors:
        reasons = [reason.text for reason in metric.reasons[1:]] if metric else []
        text = "\n".join([*(failures or ()), *(errors or ()), *reasons])
        return "failures" if failures else "errors", messages[0], text
    if metric and metric.status == "not_run":
        return "skipped", "not run: the judge runs nightly, or with --llm", None
    if metric and (metric.note or metric.status in ("flaky", "errored")):
        return "skipped", metric.note or f"{metric.status}: it dropped, and does not block", None
    return None


@lru_cache(maxsize=256)
def _element(outcome: Outcome) -> str:
    count, message, text = outcome
    test: Any = TestCase("")
    add = {"failures": test.add_failure_info, "errors": test.add_error_info, "skipped": test.add_skipped_info}[count]
    add(one_line(message) or count, text and printable(text))  # with no message, the library would write a pass
    return ElementTree.tostring(TestSuite("", [test]).build_xml_doc()[0][0], "unicode")


def _attribute(text: str) -> str:
    return one_line(text).translate(_ESCAPES)
