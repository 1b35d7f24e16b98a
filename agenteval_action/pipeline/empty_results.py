"""The results before any run is scored: what is asked for, and under which rules."""

import time

from agenteval_action.files.disk import shown
from agenteval_action.metrics.base import Metric
from agenteval_action.model.baseline import Provenance
from agenteval_action.model.results import GateRules, MetricSummary, Results
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline.options import RunOptions
from agenteval_action.version import __version__


def empty_results(suite: Suite, options: RunOptions, metrics: list[Metric]) -> Results:
    settings, suite_file = suite.settings, shown(suite.path)
    return Results(
        suite=settings.name,
        suite_file=suite_file,
        provenance=Provenance(__version__, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), options.commit),
        command=_command(suite_file, options),
        rules=GateRules(settings.gate.known_failures, settings.gate.unconfirmed, settings.gate.max_trials),
        policies=len(settings.policies),
        metrics={metric.name: MetricSummary(by_judge=metric.score is None) for metric in metrics},
        accepted=suite.accepted,
    )


def _command(suite_file: str, options: RunOptions) -> list[str]:
    """The words that repeat the run. A report adds the baseline and the case."""
    words = ["agenteval", "run"]
    if suite_file != "agenteval.yml":
        words.append(suite_file)
    for path in options.runs:
        words += ["--runs", path]
    if options.llm:
        words.append("--llm")
    for flag, value in (("--mode", options.mode), ("--trials", options.trials), ("--sample", options.sample)):
        if value:
            words += [flag, str(value)]
    return words
