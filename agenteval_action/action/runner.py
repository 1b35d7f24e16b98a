"""Speaks to the Actions runner: outputs, the job summary and annotations."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from agenteval_action.errors import AgentEvalError, Location
from agenteval_action.masking import Masker
from agenteval_action.reports.text import markdown, printable

# The files through which a step changes later steps. The agent is not told where they are.
COMMAND_FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
ANNOTATIONS = 10  # the runner shows no more of one level for a step
SUMMARY_BYTES = 1_000_000  # the runner drops a summary of more than 1 MiB

Level = Literal["error", "warning", "notice"]


class Runner:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._outputs = Path(environ["GITHUB_OUTPUT"])
        self._summary = Path(environ["GITHUB_STEP_SUMMARY"])

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        end = os.urandom(8).hex()
        _append(self._outputs, "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))

    def summarise(self, text: str) -> None:
        _append(self._summary, text + "\n")

    def report_error(self, error: AgentEvalError, masker: Masker) -> str:
        """Annotate and summarise it, and return the summary. An error can quote a file, and so a secret."""
        cause, remedy = masker.sentence(error.located_cause), masker.sentence(error.remedy)
        annotate("error", f"{cause}\n{remedy}", error.location)
        summary = f"## ⚠️ Error: AgentEval could not finish\n\n{markdown(cause)}\n\n{markdown(remedy)}\n"
        self.summarise(summary)
        return summary


def annotate(level: Level, message: str, location: Location | None = None, title: str = "AgentEval") -> None:
    properties = {"title": title, **(location._asdict() if location else {})}
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    print(f"::{level} {listed}::{_escaped(message)}", flush=True)


@contextmanager
def commands_off() -> Iterator[None]:
    """Whatever is printed meanwhile stays text, though it may look like a command to the runner."""
    key = os.urandom(16).hex()
    print(f"::stop-commands::{key}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{key}::", flush=True)


def _escaped(text: str) -> str:
    """Of the line breaks, `printable` leaves only this one."""
    return printable(text).replace("%", "%25").replace("\n", "%0A").replace("##[", "## [")


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(text)
