"""`report.html`: one file that needs no network. The results go in as JSON, and the browser draws them."""

import hashlib
from binascii import b2a_base64
from collections.abc import Iterator
from itertools import islice
from typing import Any

from markupsafe import escape
from pydantic_core import to_json

from agenteval_action.files.resources import TEMPLATES
from agenteval_action.model.results import Results
from agenteval_action.reports import overview
from agenteval_action.reports.html_cases import CaseViews
from agenteval_action.reports.html_overview import run_view
from agenteval_action.reports.links import Links
from agenteval_action.reports.text import one_line

_STYLES = ("page.css", "grid.css", "case.css")
_SCRIPTS = ("dom.js", "overview.js", "trend.js", "grid.js", "calls.js", "case.js", "main.js")
_CASES_A_PIECE = 200


def render_html(results: Results, links: Links | None = None) -> Iterator[bytes]:
    """In pieces, so that a large report is never whole in memory."""
    links = links or Links()
    style, script = _read(*_STYLES), _read(*_SCRIPTS)
    opening, closing = _read("page.html").split("{data}")
    yield opening.format(
        policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        style=style,
        suite=escape(one_line(results.suite)),
        verdict=escape(results.verdict),
        headline=escape(overview.headline(results)),
    ).encode()
    views = CaseViews(results, links)
    cases, separator = iter(views), b""
    yield b'{"cases":['
    while piece := list(islice(cases, _CASES_A_PIECE)):
        yield separator + _embedded(piece)[1:-1]
        separator = b",\n"
    yield b'],"scores":%b,"run":%b}' % (_embedded(views.scores), _embedded(run_view(results, links)))
    yield closing.format(script=script).encode()


def _read(*names: str) -> str:
    """As text, which turns CRLF into LF just as a browser does before it checks a hash."""
    return "".join((TEMPLATES / "report" / name).read_text(encoding="utf-8") for name in names)


def _source(inline: str) -> str:
    """How a Content Security Policy names this one script or style sheet."""
    return f"'sha256-{b2a_base64(hashlib.sha256(inline.encode()).digest(), newline=False).decode()}'"


def _embedded(value: Any) -> bytes:
    """With no `<` left, nothing in the JSON can end its element."""
    return to_json(value, inf_nan_mode="null").replace(b"<", rb"\u003c")
