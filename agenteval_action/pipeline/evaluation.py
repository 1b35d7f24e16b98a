"""One evaluation, from a loaded suite to gated results."""

import itertools
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from agenteval_action import gate, limits
from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.files.disk import shown
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.figures import plural
from agenteval_action.model.results import CaseResult, Results, Source
from agenteval_action.model.stand_in import Mode
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline import recorded
from agenteval_action.pipeline.empty_results import empty_results
from agenteval_action.pipeline.interrupts import interruptible
from agenteval_action.pipeline.options import Reference, RunOptions
from agenteval_action.pipeline.reference import compare_with, extend_trend
from agenteval_action.pipeline.scoring import Scorer
from agenteval_action.pipeline.selection import cut_shard, select_cases
from agenteval_action.suite.metric_plan import plan_metrics, unused_settings
from agenteval_action.traces import run_to_json

if TYPE_CHECKING:
    from agenteval_action.judges.engine import Judge
    from agenteval_action.pipeline.judging import Judging

_SOURCES: dict[Mode, Source] = {"live": "live", "script": "scripted", "replay": "replayed"}


def evaluate(suite: Suite, options: RunOptions, reference: Reference, environ: Mapping[str, str]) -> Results:
    """An interrupt ends it early, with inconclusive results for what finished."""
    return _Evaluation(suite, options, reference, dict(environ)).run()


class _Evaluation:
    def __init__(self, suite: Suite, options: RunOptions, reference: Reference, environ: dict[str, str]) -> None:
        self.suite, self.options, self.reference, self.environ = suite, options, reference, environ
        self.masker = Masker.for_suite(suite, environ)
        self.metrics = plan_metrics(suite)
        self.results = empty_results(suite, options, self.metrics)
        self.judging: Judging | None = None
        self.compared = False

    def run(self) -> Results:
        results, options = self.results, self.options
        if options.trials is not None and not 1 <= options.trials <= limits.TRIALS:
            raise UsageError(f"cannot run {options.trials} trials", f"Give a number from 1 to {limits.TRIALS:,}.")
        if options.base_suite:
            from agenteval_action.suite.review import compare_suites

            results.review = compare_suites(options.base_suite, self.suite, results.warnings)
        with interruptible() as self.interrupts, ExitStack() as self.resources:
            judge = self._open_judge() if options.llm else None
            self.scorer = Scorer(self.suite, self.metrics, results, self.masker, self.judging)
            try:
                self._score_runs()
            except KeyboardInterrupt:
                results.interrupted = True
                self._fold_and_compare()
            if judge:
                results.judge = judge.usage()
                results.warnings += judge.warnings(results.provenance.models)
        self._account_for_every_case()
        gate.decide(results)
        extend_trend(results, self.reference)
        return results

    def _open_judge(self) -> "Judge":
        settings = self.suite.settings.judge
        if settings is None:
            raise InvalidValue("there is no judge to call", "Add `judge: {model: ...}`.", self.suite.locate([]))
        self.suite.require_variables("judge")
        from agenteval_action.judges.engine import open_judge
        from agenteval_action.pipeline.judging import Judging

        judge = self.resources.enter_context(open_judge(settings, self.suite.root, self.environ, self.masker))
        self.judging, self.results.judge = Judging(judge), judge.usage()
        return judge

    def _score_runs(self) -> None:
        suite, options, settings = self.suite, self.options, self.suite.settings
        files = []
        # A sample is of production traces, so there the suite's `runs` count even beside an agent.
        if options.runs or (settings.runs.path and (options.sample is not None or not suite.has_agent)):
            files = recorded.run_files(suite, options.runs)
            self.results.run_files = list(map(shown, files))
        if options.sample is not None:
            self._score_sample(files, options.sample)
            return
        cases = select_cases(suite, options.cases, options.tags)
        selected = {case.id for case in cases}
        self.results.filtered_out = [case.id for case in suite.cases if case.id not in selected]
        self.results.warnings += unused_settings(suite, self.metrics)
        if options.shard:
            cases, self.results.shard = cut_shard(suite, cases, options.shard)
        if files:
            self._score_recorded(cases, files)
        else:
            self._score_agent(cases)

    def _score_sample(self, files: list[Path], rate: float) -> None:
        from agenteval_action.pipeline.sampling import sample_runs

        if not files or self.options.shard or self.options.cases or self.options.tags:
            raise UsageError("a sample is taken from recorded traces alone", "Give `runs`, and no shard, case or tag.")
        self.results.section = "sample"
        for case, run in sample_runs(recorded.stream_runs(self.suite, files), rate, self.masker):
            self.scorer.expect([case])
            self.scorer.add(case, run)
        self._fold_and_compare()

    def _score_recorded(self, cases: list[Case], files: list[Path]) -> None:
        notes: list[str] = []
        runs = recorded.match_runs(self.suite, files, notes)
        first = list(itertools.islice(runs, 1))
        self.results.section = next((run.mode for _, run in first), "live")  # saved runs remember their model mode
        self.scorer.expect(cases)
        for case, run in itertools.chain(first, runs):
            if case.id in self.scorer.tallies:
                self.scorer.add(case, run)
        if repeated := [name for name, t in self.scorer.tallies.items() if len(t.trials) > 1 and t.repeats_a_trial()]:
            notes.append(
                f"Runs share a trial number in {plural(len(repeated), 'case')}, such as `{repeated[0]}`. Each counts "
                "as a trial, so make sure that none is a copy."
            )
        self.results.warnings += map(self.masker.sentence, notes)
        self._fold_and_compare()
        self._judge_suspects_again()

    def _score_agent(self, cases: list[Case]) -> None:
        from agenteval_action.pipeline.live import saving_runs, start_agent

        settings, scorer = self.suite.settings, self.scorer
        self.suite.require_model_for(self.options.mode)
        mode: Mode = self.options.mode or (settings.model.mode if settings.model else "live")
        self.results.section, self.results.source = mode, _SOURCES[mode]
        scorer.expect(cases)
        with (
            start_agent(self.suite, cases, mode, self.environ, self.masker) as runner,
            saving_runs(self.options.out, self.masker) as save,
        ):

            def run_trials(wanted: dict[str, int], rerun: bool = True) -> None:
                tallies = [(scorer.tallies[case_id], count) for case_id, count in wanted.items()]
                jobs = [(tally.case, len(tally.trials) + n) for tally, count in tallies for n in range(count)]
                for run in runner.run(jobs, label="Re-running" if rerun else "Running"):
                    run.rerun, run.unmasked_scores = rerun, None
                    case, record, scores = scorer.tallies[run.case or ""].case, run_to_json(run), {}
                    try:
                        scorer.add(case, run)
                        scores = scorer.last_scores(case)
                    finally:
                        with self.interrupts.held_back():
                            save(record, scores)
                self._fold_and_compare()

            run_trials({case.id: self.options.trials or settings.trials or 1 for case in cases}, rerun=False)
            self._judge_suspects_again()
            gate.settle_drops(self.results, run_trials, self.options.confirm_floors and mode == "live")

    def _fold_and_compare(self) -> None:
        self.scorer.fold()
        if not self.compared:
            compare_with(self.results, self.reference)
            self.compared = True

    def _judge_suspects_again(self) -> None:
        if self.judging and self.results.section != "sample":
            self.judging.judge_suspects_again(self.scorer.tallies.values(), self.results.rules, self.masker)

    def _account_for_every_case(self) -> None:
        results = self.results
        for tally in self.scorer.tallies.values():
            case, result = tally.case, tally.result
            if not result.runs:
                result.errors = ["It did not get to run." if results.interrupted else "There is no run of this case."]
            elif results.section != "sample" and not results.policies and _checks_nothing(case, result):
                cause = f"no check applies to case `{case.id}`"
                raise InvalidValue(cause, "Say what it should do under `expect`, such as `tools`.", case.location)


def _checks_nothing(case: Case, result: CaseResult) -> bool:
    """Such a case is the suite's fault. One with `optimal_calls` alone is not: its run just made no call."""
    if any(m.score is not None or m.error or m.status == "not_run" for m in result.metrics.values()):
        return False
    could_apply = ("code_tool_efficiency" in result.metrics) or bool(case.expect.required_arguments)
    return not result.errors and not could_apply
