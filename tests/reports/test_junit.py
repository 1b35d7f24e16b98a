import pytest
from junitparser import JUnitXml

from tests.support.project import run_of

SUITE = """\
runs: runs.jsonl
policies: [{never_call: [wipe]}]
cases:
  - {id: good, expect: {tools: [x], must_contain: done}}
  - {id: bad, expect: {tools: [x], must_contain: done}}
  - {id: known, known_failure: later, expect: {tools: [x]}}
  - {id: crashed, expect: {tools: [x]}}
"""


def read(outcome):
    xml = JUnitXml.fromfile(str(outcome.out / "junit.xml"))
    stated = (xml.tests, xml.failures, xml.errors, xml.skipped)
    xml.update_statistics()
    assert stated == (xml.tests, xml.failures, xml.errors, xml.skipped)
    tests = [test for suite in xml for test in suite]
    assert len({test.name for test in tests}) == len(tests) and all(test.time is not None for test in tests)
    return xml, {test.name: test for test in tests}


def test_counts_agree_with_the_comment_and_the_exit_code(project):
    before = [run_of(name, "x") for name in ("good", "bad", "crashed")] + [run_of("known", "y")]
    after = [before[0], before[3], run_of("bad", "wipe", output="no"), {"case": "crashed", "error": "boom"}]
    outcome = project.change(SUITE, before, after)
    xml, tests = read(outcome)
    assert (outcome.code, xml.failures, xml.errors, xml.skipped) == (1, 3, 1, 1)
    assert "(3 failed checks)" in outcome.summary and "1 errored" in outcome.summary
    test = tests["bad: code_tool_selection"]
    assert (test._elem.get("file"), test._elem.get("line")) == ("agenteval.yml", "5")
    assert "was never called" in test.result[0].message and "dropped from 100 to 0" in test.result[0].text
    passing = project.run(runs=before)
    assert (passing.code, read(passing)[0].failures, read(passing)[0].errors) == (0, 0, 0)


@pytest.mark.parametrize("count", [2, 1100])
def test_any_text_and_any_size_is_well_formed(project, count):
    ids = [f"{n // 2}日本😀<&>{chr(27 * (n % 2))}\ud800\uffff" for n in range(count)]
    project.write("cases.jsonl", [{"id": name, "expect": {"tools": [], "must_contain": "x"}} for name in ids])
    outcome = project.run(suite={"cases": "cases.jsonl"}, runs=[run_of(name, output=f"]]>{name}") for name in ids])
    xml, tests = read(outcome)
    assert (xml.tests, xml.failures) == (2 * count, count)
    assert all("日本😀<&>" in name for name in tests)
