"""The manual's links lead somewhere, and its examples work. The action's and Python's pages have tests of their own."""

import argparse
import re
import shlex
import subprocess
import sys
from importlib import import_module

import pytest
from markdown_it import MarkdownIt

from agenteval_action.cli import COMMANDS
from agenteval_action.files.core_schemas import fields_of
from agenteval_action.files.yaml_text import parse_yaml
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.model.case import Case, Expect
from agenteval_action.model.suite import GateSettings, Settings
from agenteval_action.suite import load_suite
from tests.support import ROOT
from tests.support.project import run_of

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples/support/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [token.content for token in MarkdownIt().parse(text_of(page)) if token.info == language]


def parser_of(command):
    parser = argparse.ArgumentParser()
    import_module(f"agenteval_action.cli.{command}").add_arguments(parser)
    return parser


@each_page
def test_links_lead_somewhere(page):
    inline = [
        child
        for token in MarkdownIt("gfm-like", {"linkify": False}).parse(text_of(page))
        for child in token.children or ()
    ]
    for link in (child.attrs.get("href") or child.attrs.get("src") for child in inline):
        if link and "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"^#+ (.*)", text_of(target), flags=re.M)
                assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings], link


def test_the_readme_lists_every_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text_of("README.md")] == []


def test_commands_are_accepted():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]
    commands = [shlex.split(line.split(" > ")[0], comments=True) for line in lines if line.startswith("agenteval ")]
    assert len(commands) > 10
    for _, command, *words in commands:
        parser_of(command).parse_args(words)


def test_suites_load(project):
    written = [(page, block, parse_yaml(block, page.name).value) for page in PAGES for block in blocks(page, "yaml")]
    suites = [(page, block, value) for page, block, value in written if isinstance(value, dict)]
    suites = [
        (page, block, value)
        for page, block, value in suites
        if value.keys() & {*fields_of(Settings)} - {"name", "runs"}
    ]
    assert len(suites) > 5
    for page, block, value in suites:
        environ = dict.fromkeys(re.findall(r"\$\{(\w+)\}", block), "http://localhost")
        inline_cases = isinstance(value.get("cases"), list) and isinstance(value["cases"][0], dict)
        load_suite(project.write(f"{page.stem}.yml", block), need_cases=inline_cases, environ=environ)


def test_the_reference_is_whole():
    pages = {
        "suite.md": [name for model in (Settings, Case, Expect) for name in fields_of(model)],
        "gate.md": list(fields_of(GateSettings)),
        "metrics.md": list(FREE_METRICS),
        "reports.md": [*COMMANDS, *re.findall(r"--(?!help)[\w-]+", parser_of("run").format_usage())],
    }
    for page, names in pages.items():
        quoted = {
            word for span in re.findall("`([^`\n]+)`", text_of(f"docs/{page}")) for word in re.split("[ .]", span)
        }
        assert [name for name in names if name not in quoted] == []


def test_getting_started(project):
    page = "docs/getting-started.md"
    [agent], [suite], [said] = (blocks(page, language) for language in ("python", "yaml", "text"))
    release, change = (shlex.split(block)[1:] for block in blocks(page, "sh"))
    project.write("agent.py", agent)
    project.write("agenteval.yml", suite)
    assert project.cli(*release).code == 0
    project.write("agent.py", agent.replace("[-1]", "[0]"))
    outcome = project.cli(*change)
    assert outcome.code == 1 and set(said.splitlines()) <= set(outcome.stdout.splitlines())


def test_the_table_of_cases(project):
    project.write("cases.csv", blocks("docs/suite.md", "csv")[0])
    status, refund = load_suite(project.write("agenteval.yml", {"cases": "cases.csv"})).cases
    assert status.expect.max_cost_usd == 0.05 and refund.expect.tools[1].arguments == {"order_id": "A1001"}


def test_your_own_comment(project):
    template = project.write("comment.j2", blocks("docs/reports.md", "jinja")[0])
    outcome = project.run("--template", template, suite={"cases": [{"id": "a"}]}, runs=[run_of("a", "x")])
    assert "Passed" in outcome.summary and outcome.summary.endswith("Questions about `default`? Ask the agents team.\n")


def test_the_readme_shows_the_demos_own_comment(project):
    subprocess.run([sys.executable, ROOT / "examples/demo.py"], capture_output=True, check=True)
    shown = {line[2:] for line in text_of("README.md").splitlines() if line.startswith("> ")}
    assert len(shown) > 4 and shown <= set(text_of(project.root / "agenteval-results/demo/summary.md").splitlines())
