"""From the suite file to a checked Suite. Loading runs none of the user's code."""

import itertools
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agenteval_action import limits, patterns
from agenteval_action.errors import AgentEvalError, InvalidValue, LimitExceeded, Location, UnreadableFile
from agenteval_action.files.disk import find_files, shown
from agenteval_action.files.validation import validate
from agenteval_action.files.yaml_text import YamlDocument, read_yaml
from agenteval_action.model.suite import Settings, Suite
from agenteval_action.model.tools import Toolset
from agenteval_action.suite.accepted import accepted_path, load_accepted
from agenteval_action.suite.case_files import CASE_KINDS, Entry, read_case_file, yaml_entries
from agenteval_action.suite.cases import build_cases
from agenteval_action.suite.metric_plan import check_metric_names
from agenteval_action.suite.variables import Variables


def load_suite(path: Path, need_cases: bool = True, environ: Mapping[str, str] = os.environ) -> Suite:
    document = _read(path)
    variables = Variables(environ, document.locate)
    written = variables.replace_in({key: value for key, value in document.value.items() if key != "cases"})
    with variables.kept_out_of_errors():
        settings = validate(Settings, written, document.locate)
    check_metric_names(settings, document.locate)
    cases = build_cases(_at_most(_entries(document, path.parent)), settings) if need_cases else []
    if need_cases and not cases:
        raise InvalidValue("the suite has no cases", "Add one under `cases`.", document.locate(["cases"]))
    toolset = _toolset(settings, document, path.parent)
    return Suite(
        path, settings, cases, toolset, document.locate, load_accepted(path), variables.secrets, variables.unset
    )


def referenced_files(path: Path) -> list[str]:
    """The paths and globs, from the suite's folder, that loading it reads."""
    written = _read(path).value
    tools = written.get("tools")
    named = [*_case_sources(written), tools.get("schemas") if isinstance(tools, dict) else None]
    return [*(name for name in named if isinstance(name, str)), accepted_path(path).name]


def _read(path: Path) -> YamlDocument:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for too long a name)
        remedy = "Give the suite's path, or write one with `agenteval init`."
        raise UnreadableFile("there is no such suite file", remedy, Location(shown(path)))
    document = read_yaml(path)
    if not isinstance(document.value, dict):
        remedy = "A suite is a mapping, with its cases listed under `cases:`."
        raise InvalidValue("this is not a suite", remedy, Location(document.file, 1))
    return document


def _case_sources(written: dict[str, Any]) -> list[Any]:
    sources = written.get("cases")
    return sources if isinstance(sources, list) else [sources] if sources else []


def _entries(document: YamlDocument, root: Path) -> Iterator[Entry]:
    seen = set()
    for entry in yaml_entries(document, ["cases"]):
        if not isinstance(entry.data, str):
            yield entry
            continue
        with _at(document, *entry.path):
            files = find_files(entry.data, root, CASE_KINDS)
        for file in files:
            if file not in seen:
                seen.add(file)
                yield from read_case_file(file)


def _at_most(entries: Iterator[Entry]) -> Iterator[Entry]:
    yield from itertools.islice(entries, limits.CASES)
    for entry in entries:
        raise LimitExceeded(f"the suite is over the limit of {limits.CASES:,} cases", "Split it.", entry.location)


def _toolset(settings: Settings, document: YamlDocument, root: Path) -> Toolset:
    tools = settings.tools
    toolset = Toolset(tools.side_effects, tools.error_pattern)
    expressions: dict[tuple[str | int, ...], str | None] = {("tools", "error_pattern"): tools.error_pattern}
    for index, policy in enumerate(settings.policies):
        expressions["policies", index, "never_pass"] = policy.never_pass
        expressions["policies", index, "affirmative"] = policy.affirmative
    for place, expression in expressions.items():
        if expression:
            with _at(document, *place):
                patterns.compile_pattern(expression)
    if tools.schemas:
        from agenteval_action.suite.tool_schemas import demands_digest, read_tool_schemas

        with _at(document, "tools", "schemas"):
            for file in find_files(tools.schemas, root, (".json",)):
                toolset.schemas |= read_tool_schemas(file)
        toolset.schemas_digest = demands_digest(toolset.schemas)
    return toolset


@contextmanager
def _at(document: YamlDocument, *path: str | int) -> Iterator[None]:
    try:
        yield
    except AgentEvalError as error:
        raise error.at(document.locate(path)) from None
