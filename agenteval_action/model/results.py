"""`results.json`. The gate reads nothing else, and every report is a view of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from agenteval_action.model.baseline import Provenance, Section, Totals
from agenteval_action.model.rules import Name, Points, Scores
from agenteval_action.model.score import Reason

RESULTS_FORMAT = 1
EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}

Verdict = Literal["pass", "fail", "inconclusive"]
Source = Literal["recorded", "live", "scripted", "replayed"]

# Worst first. A case has the status of its worst metric.
Status = Literal[
    "regressed",  # blocks: worse than the baseline
    "failing",  # blocks: under the floor or against a policy, with no drop to show
    "errored",
    "unconfirmed",  # dropped, and the trials can neither confirm nor clear it
    "inherited",  # would block, but the default branch already has it
    "accepted",  # would block, but `agenteval accept` recorded it
    "flaky",  # dropped by no more than noise explains
    "improved",
    "changed",  # the baseline's score was made under other expectations
    "new",
    "unchanged",
    "not_run",  # a judge metric on a free run
    "not_applicable",
]


@dataclass(slots=True)
class MetricResult:
    score: Points | None = None  # the mean of the trials that have a score
    trials: list[Points | None] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # of the worst trial, as are the reasons
    reasons: list[Reason] = field(default_factory=list)
    error: str | None = None
    status: Status = "new"
    floor: Points = 0
    max_drop: Points = 0
    fingerprint: str = ""
    baseline: Scores | None = None  # its trials, if they are comparable
    baseline_changed: bool = False  # it has trials, and they are not
    main: Scores | None = None  # the default branch's trials, if it fails there too
    accepted: Scores | None = None  # the trials that `agenteval accept` recorded
    accepted_because: str | None = None
    note: str | None = None  # why a low score does not block


@dataclass(slots=True)
class Step:
    """One line of a timeline: a message, or a call with its result."""

    kind: Literal["user", "assistant", "call", "gap"]
    text: str  # the message, or the call's arguments as JSON
    tool: str | None = None
    result: str | None = None
    failed: bool = False
    turn: int | None = None
    duration_ms: float | None = None


@dataclass(slots=True)
class Evidence:
    """A case's worst trial, masked and shortened."""

    input: str
    output: str
    steps: list[Step]
    expected: list[Step] | None


@dataclass(slots=True)
class CaseResult:
    id: str
    status: Status = "new"
    file: str = ""
    line: int | None = None
    tags: list[str] | None = None
    known_failure: str | None = None
    runs: int = 0
    first_round: int = 0  # trials after these are re-runs, which only dropped cases get
    steady: bool = False  # its shard saw no noise and stopped its re-runs early, so the plain rules decide
    partial: bool = False  # a recording went stale, so the scores cover only the calls up to there
    errors: list[str] = field(default_factory=list)
    breaches: list[Reason] = field(default_factory=list)  # of policies
    tools: list[str] = field(default_factory=list)  # called in the worst trial
    baseline_tools: list[str] | None = None
    duration_ms: float | None = None  # means of a run
    cost_usd: float | None = None
    tokens: float | None = None
    evidence: Evidence | None = None
    metrics: dict[str, MetricResult] = field(default_factory=dict)  # last, so that `dump_results` can add to them

    @property
    def changed_since_baseline(self) -> bool:
        """A score of this run was left uncompared, as the baseline's was made under other expectations."""
        return any(metric.baseline_changed and metric.trials for metric in self.metrics.values())


@dataclass(slots=True)
class Violation:
    kind: Literal["floor", "delta", "policy", "suite", "weakening"]
    case: str | None
    metric: str | None
    message: str


@dataclass(slots=True)
class Undecided:
    """Something that makes the verdict inconclusive."""

    kind: Literal["error", "unconfirmed", "baseline", "interrupted"]
    case: str | None
    metric: str | None
    message: str


@dataclass(slots=True)
class BaselineInfo:
    state: Literal["found", "none", "unavailable"] = "none"
    label: str = ""  # a release's tag, a branch or a file
    url: str | None = None
    note: str | None = None  # why it is missing, or why it is not the usual one
    file: str | None = None  # what to pass to --baseline to reproduce the run
    fetch: list[str] | None = None  # the words of a command that downloads that file
    id: str = ""
    totals: Totals | None = None

    @property
    def reference(self) -> str:
        """How an accepted drop names it."""
        return self.id or "none"


@dataclass(slots=True)
class GateRules:
    """The settings and baseline-wide facts that the verdict depends on, so that it can be reached again."""

    known_failures: Literal["block", "allow"] = "block"
    unconfirmed: Literal["block", "warn"] = "block"
    max_trials: int | None = None
    first_baseline: bool = False  # this run is to be published, and no baseline came before it
    eligible: int = 0  # scores in the whole baseline that could become suspects
    noisy_baseline: bool = False
    noisy: bool = False  # set by the gate


@dataclass(slots=True)
class MetricSummary:
    by_judge: bool = False
    cases: int = 0
    mean: float | None = None
    passed: int = 0  # cases at or over their floor
    change: float | None = None  # of the mean, over the cases that have a comparable baseline
    p_value: float | None = None  # of the suite test, if the mean fell
    k: int = 1
    pass_k: float | None = None  # pass^k: the chance that k trials of a case all pass
    baseline_cases: int | None = None  # for samples of traces, which have no cases in common
    baseline_passed: int | None = None


@dataclass(slots=True)
class AcceptedDrop:
    """An entry of the file that `agenteval accept` writes."""

    case: Name
    metric: Name
    score: Points
    reason: Name
    baseline: Name  # its id; under any other baseline the entry has lapsed
    fingerprint: Name
    section: Section = "live"
    trials: list[Points] = field(default_factory=list)  # behind the score, if there were several


@dataclass(slots=True)
class SuiteChange:
    """A difference from the base branch's suite."""

    text: str
    case: str | None = None
    weakens: bool = False
    approved: bool = False


@dataclass(slots=True)
class SuiteReview:
    changes: list[SuiteChange] = field(default_factory=list)
    blocking: bool = True  # the base suite's `gate.weakening`


@dataclass(slots=True)
class JudgeUsage:
    model: str
    calls: int = 0
    cache_hits: int = 0
    spent_usd: float | None = None
    saved_usd: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class TrendPoint:
    """One run in the score history. Each run's results carry the points before it, so no server is needed."""

    created: str
    commit: str | None
    verdict: Verdict
    means: dict[str, float]
    basis: dict[str, str]  # per metric; where it differs between two points, the suite or the judge changed


@dataclass(slots=True)
class Shard:
    index: int  # from 1
    count: int
    suite_id: str  # shards can be merged only if they are cuts of one suite
    positions: list[int]  # of its cases in the suite


@dataclass(slots=True)
class Results:
    format: int = RESULTS_FORMAT
    verdict: Verdict = "inconclusive"
    suite: str = "default"
    suite_file: str = "agenteval.yml"
    source: Source = "recorded"
    section: Section = "live"
    provenance: Provenance = field(default_factory=Provenance)
    command: list[str] = field(default_factory=list)  # the words of the command that reproduces the run
    baseline: BaselineInfo = field(default_factory=BaselineInfo)
    rules: GateRules = field(default_factory=GateRules)
    policies: int = 0  # how many every run was held to
    counts: dict[str, int] = field(default_factory=dict)  # cases by status, and `removed`
    metrics: dict[str, MetricSummary] = field(default_factory=dict)
    totals: Totals = field(default_factory=Totals)
    violations: list[Violation] = field(default_factory=list)
    undecided: list[Undecided] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)  # from the gate
    warnings: list[str] = field(default_factory=list)  # from every stage before it
    accepted: list[AcceptedDrop] = field(default_factory=list)
    review: SuiteReview | None = None
    judge: JudgeUsage | None = None
    shard: Shard | None = None
    interrupted: bool = False
    run_files: list[str] = field(default_factory=list)  # the recorded runs that were read
    trend: list[TrendPoint] = field(default_factory=list)  # oldest first, this run last
    filtered_out: list[str] = field(default_factory=list)  # by --case or --tag, and so not removed
    removed: list[str] = field(default_factory=list)
    cases: list[CaseResult] = field(default_factory=list)

    @property
    def declined_metrics(self) -> list[str]:
        """Those that fell across the suite."""
        return [violation.metric or "" for violation in self.violations if violation.kind == "suite"]
