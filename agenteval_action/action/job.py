"""What one stage hands to the next, in a folder of the runner's."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import to_json

from agenteval_action.action.event import Event
from agenteval_action.action.inputs import Inputs
from agenteval_action.action.plan import Evaluation
from agenteval_action.errors import Location
from agenteval_action.files.disk import read_bytes, write_atomically
from agenteval_action.files.json_text import parse_json
from agenteval_action.files.validation import validate
from agenteval_action.model.results import BaselineInfo, TrendPoint, Verdict


@dataclass(slots=True)
class Outcome:
    verdict: Verdict | None  # None after an error
    body: str  # of the comment or the tracking issue
    changed: bool = True
    approved: list[str] | None = None  # None if the suite was not reviewed
    fluke: bool = False  # it failed, but not in its fresh trials


@dataclass(slots=True)
class Job:
    folder: str
    inputs: Inputs
    event: Event
    name: str
    key: str
    role: str
    evaluations: list[Evaluation]

    # From `prepare`. Files are named by their paths.
    baseline: BaselineInfo = field(default_factory=BaselineInfo)
    baseline_file: str | None = None
    stands_in: bool = False  # it is the default branch's run, as no release has a baseline
    main_file: str | None = None
    base_suite: str | None = None
    shard_files: list[str] = field(default_factory=list)
    history: list[TrendPoint] | None = None
    changed_files: list[str] | None = None  # by the pull request, as absolute paths; None if that is not known
    approved: list[str] = field(default_factory=list)  # ids of weakenings that the label was given for
    release_id: int | None = None  # of the release to publish to
    rebaselining: bool = False  # that release is out already, with a baseline
    locked: bool = False  # and it takes no other, so the new one is kept as an artifact
    warnings: list[str] = field(default_factory=list)

    # From `evaluate`, unless an error in `prepare` left nothing to evaluate.
    outcome: Outcome | None = None
    scored: bool = False

    @property
    def under_new_judge(self) -> bool:
        return self.rebaselining and bool(self.inputs.judge_from)

    @property
    def reports(self) -> Path:
        return Path(self.folder, "reports")

    def keep(self, name: str, content: bytes) -> Path:
        write_atomically(path := Path(self.folder, name), content)
        return path

    def save(self) -> None:
        self.keep("job.json", to_json(self))


def load_job(folder: str) -> Job:
    path = Path(folder, "job.json")
    return validate(Job, parse_json(read_bytes(path)), lambda _: Location(str(path)))
