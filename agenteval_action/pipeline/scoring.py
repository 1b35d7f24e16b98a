"""Scores each run as it arrives and lets it go, so memory does not grow with the size of the traces."""

import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from agenteval_action.errors import AgentEvalError
from agenteval_action.files.digests import digest
from agenteval_action.masking import Masker
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.case import Case
from agenteval_action.model.results import CaseResult, MetricResult, Results
from agenteval_action.model.run import Run
from agenteval_action.model.score import Reason, Score
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline.evidence import Timelines
from agenteval_action.pipeline.trials import Tally, Trial
from agenteval_action.suite.metric_plan import floor_of, max_drop_of

if TYPE_CHECKING:
    from agenteval_action.pipeline.judging import Judging

_WARNINGS_KEPT = 20


class Scorer:
    """Fills `results.cases`."""

    def __init__(
        self, suite: Suite, metrics: list[Metric], results: Results, masker: Masker, judging: "Judging | None"
    ) -> None:
        self._suite, self._metrics, self._results = suite, metrics, results
        self._masker, self._judging = masker, judging
        self._timelines = Timelines(masker)
        self._tool_names: dict[str, str] = {}
        self._models: set[str] = set()
        self._changed: dict[str, Tally] = {}
        self.tallies: dict[str, Tally] = {}

    def expect(self, cases: Iterable[Case]) -> None:
        """Give each case a result, with the floor, margin and fingerprint of each metric that can apply to it."""
        settings, toolset = self._suite.settings, self._suite.toolset
        limits = [(m, floor_of(m, None, settings), max_drop_of(m, settings)) for m in self._metrics]
        for case in cases:
            waiver = "no reason given" if case.known_failure is True else case.known_failure or None
            file, line = case.location
            result = CaseResult(case.id, file=file, line=line, tags=case.tags, known_failure=waiver)
            tally = self.tallies[case.id] = Tally(case, result, [], {} if self._judging else None)
            asked = (case.input, case.turns, case.script if self._results.section == "script" else None)
            for metric, floor, margin in limits:
                if (basis := metric.basis(case, toolset)) is None:
                    continue
                entry = result.metrics[metric.name] = MetricResult()
                entry.floor = floor if case.floor is None else floor_of(metric, case, settings)
                entry.max_drop, entry.fingerprint = margin, digest(metric.rule, asked, basis)
                if metric.score is None:
                    if tally.fingerprints is None:
                        entry.status = "not_run"
                        continue
                    tally.fingerprints[metric.name] = entry.fingerprint
                tally.metrics.append(metric)
            self._results.cases.append(result)

    def add(self, case: Case, run: Run) -> None:
        tally = self._changed[case.id] = self.tallies[case.id]
        order = (run.rerun, math.inf if run.trial is None else run.trial, len(tally.trials))
        for call in run.tool_calls:
            call.name = sys.intern(call.name)  # the metrics' details keep the name, so calls share one string
        tools = [self._tool_names.get(call.name) or self._masked_name(call.name) for call in run.tool_calls]
        trial = Trial(order, tools, run.duration_ms, run.cost_usd, run.tokens.total if run.tokens else None)
        try:
            self._score(tally, trial, Subject(case, run, self._suite.toolset))
            if trial.run is None:  # a judged trial is offered in `fold`, once its scores are in
                self._timelines.offer(tally, trial, run)
        except AgentEvalError as error:
            raise error.at(run.location or case.location) from None
        tally.trials.append(trial)
        if run.model:
            self._models.add(run.model)
        for warning in run.warnings:
            text = self._masker.sentence(f"Case `{case.id}`: {warning}")
            if text not in self._results.warnings and len(self._results.warnings) < _WARNINGS_KEPT:
                self._results.warnings.append(text)

    def fold(self) -> None:
        """Bring the results up to date with the runs added since the last fold."""
        if self._judging:
            self._judging.collect(wait=not self._results.interrupted)
            judged = [(trial, tally) for tally in self._changed.values() for trial in tally.trials]
            for trial, tally in sorted(judged, key=lambda entry: entry[0].rank()):
                if trial.run and not trial.evidence:
                    self._timelines.offer(tally, trial, trial.run)
        plain_names = all(name == masked for name, masked in self._tool_names.items())
        for tally in self._changed.values():
            tally.fold(self._masker, plain_names)
        self._changed = {}
        self._results.provenance.models = sorted(self._masker.excerpt(model, 100) for model in self._models)[:10]

    def _score(self, tally: Tally, trial: Trial, subject: Subject) -> None:
        run = subject.run
        if self._suite.settings.policies:
            from agenteval_action.policies import check_policies

            trial.breaches = check_policies(self._suite.settings.policies, run)
        if run.error:
            trial.error = f"The run crashed: {self._masker.excerpt(run.error, 2000)}"
        elif run.failure:
            failed = Score(0.0, reasons=[Reason(run.failure.partition(":")[0], run.failure)])
            # Most runs have no argument to check, and that metric would be left with this one score.
            trial.scores = {m.name: failed for m in tally.metrics if m.name != "code_tool_arguments"}
            if run.mode != "live" and not any(tally.result.metrics[name].floor for name in trial.scores):
                trial.error = self._masker.excerpt(run.failure, 2000)  # no score would show it
        elif run.stale:
            trial.error, trial.partial = self._masker.excerpt(run.stale, 4000), True
            so_far = ((m.name, m.score(subject)) for m in tally.metrics if m.score and m.sees_partial_runs)
            trial.scores = {name: score for name, score in so_far if score.value not in (None, 100)}
        else:
            trial.scores = {metric.name: metric.score(subject) for metric in tally.metrics if metric.score}
            if run.unmasked_scores:
                self._restore_scores(tally, trial, run.unmasked_scores)
            if self._judging:
                self._judging.submit(tally, trial, run)

    def last_scores(self, case: Case) -> dict[str, float | None]:
        """For `Run.unmasked_scores`."""
        tally = self.tallies[case.id]
        return {self._scoring_key(tally, name): score.value for name, score in tally.trials[-1].scores.items()}

    def _restore_scores(self, tally: Tally, trial: Trial, unmasked: dict[str, float | None]) -> None:
        """A mask can hide the very value that a check looks for."""
        for name, score in trial.scores.items():
            if (value := unmasked.get(self._scoring_key(tally, name), score.value)) != score.value:
                reason = Reason(f"`{name}` turned on masked text", f"`{name}` is as it was before the run was masked.")
                trial.scores[name] = Score(value, reasons=[] if value in (None, 100) else [reason])

    def _scoring_key(self, tally: Tally, metric: str) -> str:
        return f"{metric}:{tally.result.metrics[metric].fingerprint}{self._suite.toolset.schemas_digest or ''}"

    def _masked_name(self, tool: str) -> str:
        """Masks a tool's name once, and shares one string among all its calls."""
        return self._tool_names.setdefault(tool, self._masker.excerpt(tool, 200))
