"""Checks cases, wherever they were written."""

import sys
from collections.abc import Iterable

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue
from agenteval_action.files.validation import KeyPath, validate
from agenteval_action.matching.arguments import find_bad_matcher
from agenteval_action.model.case import Case
from agenteval_action.model.suite import Settings
from agenteval_action.model.tools import is_named
from agenteval_action.suite.case_files import Entry
from agenteval_action.suite.metric_plan import check_names

Problem = tuple[KeyPath, InvalidValue]


def build_cases(entries: Iterable[Entry], settings: Settings) -> list[Case]:
    cases: dict[str, Case] = {}
    for entry in entries:
        try:
            case = validate(Case, entry.data, entry.locate)
            if isinstance(case.floor, dict):
                check_names(case.floor, ("floor",), settings, entry.locate)
            if problem := _find_problem(case):
                raise problem[1].at(entry.locate(problem[0]))
        except InvalidValue as error:
            if isinstance(entry.data, dict) and isinstance(entry.data.get("id"), str | int):
                error.cause = f"case `{entry.data['id']}`: {error.cause}"
            raise
        case.location = entry.location
        for call in case.expect.tools or ():
            call.name = sys.intern(call.name)
        if (first := cases.setdefault(case.id, case)) is not case:
            cause = f"duplicate case id `{case.id}`, first used at {first.location}"
            raise InvalidValue(cause, "Give each case its own id.", case.location)
    return list(cases.values())


def _find_problem(case: Case) -> Problem | None:
    expect = case.expect
    if case.input is not None and case.turns is not None:
        return ["turns"], InvalidValue("it has both `input` and `turns`", "Make the input the first turn.")
    if expect.tools is None and (expect.order != "any" or expect.extra_calls != "allow"):
        cause = "`order` and `extra_calls` check nothing without `tools`"
        return ["expect"], InvalidValue(cause, "List the expected calls under `tools`.")
    for index, call in enumerate(expect.tools or ()):
        if bad := find_bad_matcher(call.arguments):
            return ["expect", "tools", index, "arguments", *bad[0]], bad[1]
        if expect.forbidden_tools and is_named(call.name, expect.forbidden_tools):
            cause = f"`{call.name}` is both expected and forbidden"
            return ["expect", "forbidden_tools"], InvalidValue(cause, "Take it out of one list.")
    for key, phrases in (("must_contain", expect.must_contain), ("must_not_contain", expect.must_not_contain)):
        for index, phrase in enumerate(phrases or ()):
            try:
                if phrase == {}:
                    raise InvalidValue(f"`{key}` has an empty mapping", "Give text, or `{$regex: ...}`.")
                if isinstance(phrase, dict):
                    patterns.compile_pattern(phrase["$regex"], True)
            except InvalidValue as error:
                return ["expect", key, index], error
    if isinstance(expect.json, dict):
        from agenteval_action.matching.json_schemas import check_schema

        try:
            check_schema(expect.json)
        except InvalidValue as error:
            return ["expect", "json"], error
    return None
