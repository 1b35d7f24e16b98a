"""What a door asks of the pipeline."""

from dataclasses import dataclass, field
from pathlib import Path

from agenteval_action.baseline import load_baseline
from agenteval_action.files.disk import shown
from agenteval_action.model.baseline import Baseline
from agenteval_action.model.results import BaselineInfo, Results, TrendPoint
from agenteval_action.model.stand_in import Mode


@dataclass(slots=True)
class Reference:
    """What a run is compared with."""

    baseline: Baseline | None = None
    info: BaselineInfo = field(default_factory=BaselineInfo)
    first_baseline: bool = False  # the run is to be published, and no baseline came before it
    main: Results | None = None  # the default branch's latest run; what fails there only warns here
    history: list[TrendPoint] | None = None  # None: keep no trend

    @classmethod
    def from_file(cls, path: Path) -> "Reference":
        return cls(load_baseline(path), BaselineInfo("found", shown(path), file=shown(path)))


@dataclass(slots=True)
class RunOptions:
    out: Path = Path("agenteval-results")  # the runs that an agent makes are saved here
    runs: list[str] = field(default_factory=list)  # paths and globs, from the working folder
    base_suite: Path | None = None
    llm: bool = False
    mode: Mode | None = None  # in place of the suite's `model.mode`
    trials: int | None = None
    confirm_floors: bool = False  # a live agent runs again for a floor failure too, not only for a drop
    cases: list[str] = field(default_factory=list)  # globs of ids
    tags: list[str] = field(default_factory=list)
    shard: str | None = None  # I/N
    sample: float | None = None
    commit: str | None = None
