"""The PR comment and the job summary."""

import sys
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from agenteval_action import limits
from agenteval_action.errors import BrokenTemplate, Location
from agenteval_action.files.disk import read_text, shown
from agenteval_action.files.resources import TEMPLATES
from agenteval_action.model.figures import plural
from agenteval_action.model.results import Results
from agenteval_action.reports import text
from agenteval_action.reports.links import Links
from agenteval_action.reports.summary_view import summary_view
from agenteval_action.version import __version__

BUILT_IN = "summary.md.j2"
COMMENT_LIMIT = 65_000  # GitHub takes 65,536 characters, and the action adds its marker
# How many blocking cases, and how many of each other kind, to try in turn. Passes go first.
_ROOMS = ((100, 30), (100, 0), (50, 0), (20, 0), (5, 0), (1, 0), (0, 0))


def render_summary(
    results: Results, template: Path | None = None, links: Links | None = None, limit: int = COMMENT_LIMIT
) -> str:
    try:
        compiled = (
            _environment().from_string(read_text(template)) if template else _environment().get_template(BUILT_IN)
        )
        for rooms in _ROOMS:
            summary = _render(compiled, summary_view(results, links or Links(), *rooms))
            if len(summary.encode()) <= limit:
                return summary
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError, RecursionError) as error:
        if template is None:
            raise
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        location = Location(shown(template), getattr(error, "lineno", None) or next(reversed(lines), None))
        remedy = "Correct it. The variables and blocks are listed in docs/reports.md."
        raise BrokenTemplate(f"the template failed: {error}", remedy, location) from None
    notice = "\n\nThe rest is cut off at the size limit."
    return summary.encode()[: limit - len(notice)].decode(errors="ignore").rpartition("\n")[0] + notice


def _render(template: jinja2.Template, view: dict[str, Any]) -> str:
    pieces, size = [], 0
    for piece in template.generate(view):
        pieces.append(piece)
        if (size := size + len(piece)) > limits.TEMPLATE_OUTPUT_CHARACTERS:
            raise ValueError(f"it writes more than {limits.TEMPLATE_OUTPUT_CHARACTERS:,} characters")
    return "".join(pieces).strip() + "\n"


def _as_text(value: Any) -> Markup:
    """Whatever a template prints is escaped for Markdown, in the user's templates too."""
    return value if isinstance(value, Markup) else Markup(text.markdown(str(value)))


def _link(label: Any, url: str | None) -> Markup:
    return Markup(f"[{_as_text(label)}]({url})") if url else _as_text(label)


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Kept beside the built-in template if that is allowed, as Python keeps a module's bytecode."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            if not sys.dont_write_bytecode:
                Path(self.directory).mkdir(exist_ok=True)
                super().dump_bytecode(bucket)


@cache
def _environment() -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
        bytecode_cache=_CompiledTemplates(str(TEMPLATES / "__pycache__"), f"%s.{__version__}.{jinja2.__version__}"),
    )
    environment.filters |= {
        "code": lambda value: Markup(text.code(str(value))),
        "cell": lambda value: Markup(text.code(str(value), in_table=True)),
        "in_cell": lambda value: Markup(text.markdown(str(value), in_table=True)),
        "fenced": lambda value, language="": Markup(text.fenced(str(value), language)),
        "lines": "\n".join,
        "link": _link,
        "plural": plural,
    }
    return environment
