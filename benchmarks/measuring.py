"""What a workload is, and how one is timed and checked."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

DRIVERS = Path(__file__).resolve().parent / "drivers"
OUR_PROGRAMS = Path(sys.executable).parent
REPORTS = "agenteval-results"
COST_HEADINGS = ("Wall s", "CPU s", "Peak MB")


class WrongAnswer(Exception):
    """A time means nothing unless the work was done, and done right."""


class Sample(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float

    def cells(self) -> tuple[str, ...]:
        return f"{self.wall:.3f}", f"{self.cpu:.3f}", f"{self.peak_mb:.0f}"


class Outcome(NamedTuple):
    folder: Path
    exit_code: int
    printed: str
    errors: str

    def results(self) -> Any:
        return json.loads((self.folder / REPORTS / "results.json").read_bytes())


@dataclass
class Job:
    """A command on files that are already written, and the answer that it must give."""

    command: Sequence[str]
    answer: Callable[[Outcome], Any]
    expected: Any
    exit_code: int = 0
    set_up: Sequence[Sequence[str]] = ()  # commands that run first, untimed
    creates: Sequence[str] = (REPORTS,)  # removed before each sample

    def check(self, outcome: Outcome) -> None:
        if outcome.exit_code != self.exit_code or "Traceback" in outcome.errors:
            said = (outcome.errors or outcome.printed)[-300:]
            raise WrongAnswer(f"exit {outcome.exit_code}, where {self.exit_code} is right: {said!r}")
        if (answer := self.answer(outcome)) != self.expected:
            raise WrongAnswer(f"{answer!r:.200}, where {self.expected!r:.200} is right")


class Workload(NamedTuple):
    name: str  # `{}` stands for the size
    write: Callable[[Path, int], Job]
    sizes: Sequence[int] = (1,)


@dataclass
class Runner:
    """Runs the programs of one virtual environment, with none of the caller's variables."""

    programs: Path = OUR_PROGRAMS
    wrapper: Sequence[str] = ()  # outside the stopwatch, so it is not timed
    variables: Mapping[str, str] = field(default_factory=dict)

    def run(self, command: Sequence[str], folder: Path) -> tuple[Sample, Outcome]:
        with scratch() as home:
            stopwatch = [sys.executable, "-I", "-S", DRIVERS / "stopwatch.py", home / "cost"]
            words = [*self.wrapper, *stopwatch, self.programs / command[0], *command[1:]]
            variables = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONUTF8": "1", **self.variables}
            with (home / "out").open("w") as out, (home / "err").open("w") as err:
                subprocess.run(words, cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            printed, errors = ((home / name).read_text("utf-8") for name in ("out", "err"))
            if not (home / "cost").exists():
                raise WrongAnswer(f"`{command[0]}` did not start: {errors[-300:]!r}")
            exit_code, *cost = (home / "cost").read_text().split()
        return Sample(*map(float, cost)), Outcome(folder, int(exit_code), printed, errors)

    def sample(self, job: Job, folder: Path) -> Sample:
        for path in (folder / name for name in job.creates):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        sample, outcome = self.run(job.command, folder)
        job.check(outcome)
        return sample


def fastest(samplers: Mapping[Any, Callable[[], Sample]], repeats: int) -> dict[Any, Sample]:
    """They take turns, so that a machine that speeds up or slows down affects all alike."""
    rounds = [{name: take() for name, take in samplers.items()} for _ in range(repeats)]
    return {name: min(samples[name] for samples in rounds) for name in samplers}


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="agenteval-bench-") as name:
        yield Path(name)


def print_headings(*headings: str) -> None:
    print_row(*headings)
    print("|:--" + "|--:" * (len(headings) - 1) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
