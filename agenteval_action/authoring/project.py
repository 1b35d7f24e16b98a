"""The files that `init` and `cases` add to a repository. None ever replaces a file that is there."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import jinja2

from agenteval_action.authoring.draft import Draft
from agenteval_action.authoring.yaml_writer import comment, inline, list_item
from agenteval_action.errors import AgentEvalError
from agenteval_action.files.disk import find_files, read_text, write_atomically
from agenteval_action.files.resources import TEMPLATES
from agenteval_action.model.case import Case
from agenteval_action.model.suite import Settings
from agenteval_action.model.tools import Toolset
from agenteval_action.suite import load_suite
from agenteval_action.suite.case_files import CASE_KINDS, read_case_file
from agenteval_action.suite.cases import build_cases
from agenteval_action.traces import run_to_json

SUITE = Path("agenteval.yml")
CASES, RUNS = Path("agenteval/cases"), Path("agenteval/runs")  # beside the suite
SAMPLE_CASES, SAMPLE_RUNS = CASES / "sample.yml", RUNS / "sample.jsonl"
WORKFLOWS = {Path(f".github/workflows/agenteval-{name}.yml"): f"{name}.yml" for name in ("pr", "nightly", "release")}


def exists(path: Path) -> bool:
    return os.path.lexists(path)


def from_folder(path: Path, folder: Path) -> str:
    """The path as a suite in that folder would give it. One that lies elsewhere is left whole."""
    path, folder = (Path(os.path.normpath(each.expanduser().absolute())) for each in (path, folder))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def free_name(root: Path) -> str:
    """A stem that neither a file of cases nor one of runs has yet."""
    stems = ("drafted" if number == 1 else f"drafted-{number}" for number in count(1))
    return next(s for s in stems if not exists(root / CASES / f"{s}.yml") and not exists(root / RUNS / f"{s}.jsonl"))


def existing_cases(suite: Path) -> list[Case]:
    """Those of the suite and those drafted earlier. A suite that has none yet is no fault here."""
    cases: list[Case] = []
    with suppress(AgentEvalError):
        cases += load_suite(suite).cases
    with suppress(AgentEvalError):
        for file in find_files(str(CASES), suite.parent, CASE_KINDS):
            cases += build_cases(read_case_file(file), Settings())
    return cases


def write_cases(path: Path, drafts: Sequence[Draft]) -> None:
    items = ("".join(map(comment, draft.notes)) + list_item(draft.case) for draft in drafts)
    write_atomically(path, "\n".join([_template("cases-header.yml"), *items]))


def write_runs(path: Path, drafts: Sequence[Draft], fields: dict[str, str]) -> None:
    """The suite's `fields` apply to every file of runs, so each value also goes where those point."""

    def lines() -> Iterator[bytes]:
        for draft in drafts:
            for run in draft.runs:
                record = run_to_json(run)
                exchange = [{"role": "user", "content": run.input or ""}, {"role": "assistant", "content": run.output}]
                record |= {path: exchange if name == "messages" else record.get(name) for name, path in fields.items()}
                yield json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"

    write_atomically(path, lines())


def write_sample() -> list[Path]:
    files = {SAMPLE_CASES: "sample-cases.yml", SAMPLE_RUNS: "sample-runs.jsonl"}
    return [path for path, template in files.items() if _write_new(path, _template(template))]


def write_workflows() -> list[Path]:
    return [path for path, name in WORKFLOWS.items() if _write_new(path, read_text(TEMPLATES / "workflows" / name))]


def write_suite(toolset: Toolset, **facts: Any) -> None:
    jinja = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    jinja.filters |= {"yaml": inline, "comment": lambda text: comment(text).rstrip()}
    name = "-".join(re.findall(r"[a-z0-9]+", Path.cwd().name.lower())) or "agent"
    template = jinja.from_string(_template("agenteval.yml.j2"))
    write_atomically(SUITE, template.render(name=name, tools=toolset, cases=CASES.as_posix(), **facts))


def _template(name: str) -> str:
    return read_text(TEMPLATES / "init" / name)


def _write_new(path: Path, text: str) -> bool:
    if new := not exists(path):
        write_atomically(path, text)
    return new
