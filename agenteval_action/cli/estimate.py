"""`agenteval estimate`."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from agenteval_action import limits
from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.files.disk import shown
from agenteval_action.judges.cache import Cache, cache_folder
from agenteval_action.judges.forecast import Forecast, JudgeForecaster, forecast_agent, imagined_run
from agenteval_action.judges.pricing import is_enforceable, listed_prices
from agenteval_action.judges.request import with_address
from agenteval_action.judges.rubrics import rubrics_of
from agenteval_action.masking import Masker
from agenteval_action.metrics.base import apply_error_pattern
from agenteval_action.model.case import Case
from agenteval_action.model.figures import plural
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import Mode
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline import recorded
from agenteval_action.pipeline.live import SAVED_RUNS
from agenteval_action.pipeline.selection import select_cases
from agenteval_action.reports.text import plain
from agenteval_action.suite import load_suite
from agenteval_action.suite.metric_plan import plan_metrics


@dataclass(slots=True)
class Estimate:
    cases: int
    configurations: int
    runs: int = 0  # this and the next three are of one configuration
    agent: Forecast = field(default_factory=Forecast)
    judge: Forecast = field(default_factory=Forecast)
    cache_hits: int = 0
    total: Forecast = field(default_factory=Forecast)
    total_without_cache: Forecast = field(default_factory=Forecast)
    notes: list[str] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", nargs="?", type=Path, default=Path("agenteval.yml"), help="default: %(default)s")
    add("--runs", action="append", default=[], metavar="PATH", help="recorded runs: a file, folder or glob; repeatable")
    add("--out", type=Path, default=Path("agenteval-results"), metavar="DIR", help="where the last run saved its runs")
    add("--mode", choices=get_args(Mode), help="default: the suite's nightly model mode")
    add("--trials", type=int, metavar="N", help="how often the agent runs each case")
    add("--case", action="append", default=[], metavar="GLOB", help="only these cases; repeatable")
    add("--tag", action="append", default=[], help="only cases with this tag; repeatable")
    add("--configurations", type=int, default=1, metavar="N", help="how many models or prompts will be compared")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    for name in ("trials", "configurations"):
        if (count := getattr(args, name)) is not None and not 1 <= count <= limits.TRIALS:
            raise UsageError(f"cannot estimate {count} {name}", f"Give a number from 1 to {limits.TRIALS:,}.")
    suite = load_suite(args.suite, environ=environ)
    cases = select_cases(suite, args.case, args.tag)
    estimate = Estimate(len(cases), args.configurations)
    masker, cache = Masker.for_suite(suite, environ), Cache(cache_folder(suite.root, environ))
    settings, judge = suite.settings.judge, None
    if settings:
        known = rubrics_of(settings)
        rubrics = [known[metric.name] for metric in plan_metrics(suite) if metric.score is None]
        judge = JudgeForecaster(with_address(settings, environ), rubrics, cache, masker)
    suite.require_model_for(args.mode)
    plan = _agent_runs if suite.has_agent and not args.runs else _recorded_runs
    may_differ = plan is _agent_runs and _mode(suite, args) == "live"
    for case, planned, will_recur in plan(suite, cases, args, cache, estimate):
        estimate.runs += 1
        if judge and not (planned.error or planned.failure or planned.stale):
            apply_error_pattern(planned, suite.toolset.error_pattern)
            judge.add(case, planned, will_recur)
    uncached = _add_judge(estimate, judge, settings, cache, may_differ) if judge and settings else Forecast()
    estimate.total = (estimate.agent + estimate.judge) * args.configurations
    estimate.total_without_cache = (estimate.agent + uncached) * args.configurations
    estimate.notes = [masker.sentence(note) for note in estimate.notes]
    print(json.dumps(asdict(estimate), indent=2) if args.json else "\n".join(map(plain, _lines(estimate))))
    return 0


def _mode(suite: Suite, args: argparse.Namespace) -> str:
    model = suite.settings.model
    return args.mode or (model and (model.nightly or model.mode)) or "live"


def _recorded_runs(
    suite: Suite, cases: list[Case], args: argparse.Namespace, cache: Cache, estimate: Estimate
) -> Iterator[tuple[Case, Run, bool]]:
    if not (files := recorded.run_files(suite, args.runs)):
        remedy = "Add `agent` or `runs` to the suite, or pass `--runs`."
        raise InvalidValue("the suite has neither an agent nor recorded runs", remedy, suite.locate([]))
    selected = {case.id for case in cases}
    for case, past in recorded.match_runs(suite, files, estimate.notes):
        if case.id in selected:
            yield case, past, True


def _agent_runs(
    suite: Suite, cases: list[Case], args: argparse.Namespace, cache: Cache, estimate: Estimate
) -> Iterator[tuple[Case, Run, bool]]:
    """The runs that the agent last made stand in for those that it will make."""
    settings, saved, mode = suite.settings, args.out / SAVED_RUNS, _mode(suite, args)
    earlier = defaultdict(list)
    for case, past in recorded.match_runs(suite, [saved], []) if saved.is_file() else ():
        if not past.error and not past.rerun:
            earlier[case.id].append(past)
    planned = []
    for case in cases:
        made = earlier.get(case.id, [])
        for trial in range(args.trials or settings.trials or 1):
            past = made[trial % len(made)] if made else imagined_run(case)
            yield case, past, past.mode == mode and (trial < len(made) or bool(made and mode != "live"))
            if past.mode != mode:  # a scripted run says nothing of what a live one costs
                past = Run(tool_calls=past.tool_calls, conversation=past.conversation)
            planned.append((case, past))
    concurrency = settings.agent.concurrency if settings.agent else 1
    estimate.agent = forecast_agent(planned, concurrency, lambda model: listed_prices(model, cache))
    if mode != "live":
        estimate.agent.calls, estimate.agent.usd = 0, 0.0
    if unseen := sum(case.id not in earlier for case in cases):
        estimate.notes.append(
            f"{shown(saved)} has no run of {plural(unseen, 'case')}, so calls and sizes are guessed from the suite. "
            "Run the agent once for a better estimate."
        )
    if estimate.agent.usd is None:
        estimate.notes.append("The agent's cost is unknown: no live run states it, or gives tokens and a known model.")


def _add_judge(
    estimate: Estimate, judge: JudgeForecaster, settings: JudgeSettings, cache: Cache, may_differ: bool
) -> Forecast:
    """Returns the judge's forecast with an empty cache. The limits must allow for that if the answers may differ."""
    prices = settings.prices or listed_prices(settings.model, cache)
    estimate.judge, estimate.cache_hits = judge.forecast(prices), judge.cache_hits
    if prices is None:
        refusal = "" if is_enforceable(settings, prices) else " Until then a run with a budget is refused."
        remedy = "Set `judge.prices`" + (
            "" if find_spec("litellm") else ", or install the `llm` extra for its price list"
        )
        estimate.notes.append(f"The price of `{settings.model}` is unknown. {remedy}.{refusal}")
    elif (
        settings.budget_usd is not None
        and (needed := judge.budget_needed(prices, not may_differ)) > settings.budget_usd
    ):
        estimate.notes.append(f"`judge.budget_usd` may stop the run early. It needs about ${needed:.4f}.")
    if settings.max_calls is not None and judge.forecast(prices, not may_differ).calls > settings.max_calls:
        estimate.notes.append(f"`judge.max_calls` may stop the run after {plural(settings.max_calls, 'call')}.")
    if judge.too_long:
        estimate.notes.append(f"{plural(judge.too_long, 'request')} would not fit `judge.max_trace_characters`.")
    return judge.forecast(prices, with_cache=False)


def _lines(estimate: Estimate) -> Iterator[str]:
    yield f"{plural(estimate.cases, 'case')}, {plural(estimate.runs, 'run')}"
    yield _row("Agent's model", estimate.agent)
    yield f"{_row('Judge', estimate.judge)}  ({estimate.cache_hits:,} more cached or repeated)"
    yield _row(f"Total{f' x {estimate.configurations}' * (estimate.configurations > 1)}", estimate.total)
    if estimate.cache_hits:
        yield _row("If all answers change", estimate.total_without_cache)
    yield "Retries, second opinions on low scores, and re-runs of cases that drop are not counted."
    yield from estimate.notes


def _row(label: str, forecast: Forecast) -> str:
    usd, seconds = forecast.usd, forecast.seconds
    cost = "cost unknown" if usd is None else f"${usd:,.{4 if 0 < usd < 0.1 else 2}f}"
    time = "time unknown" if seconds is None else f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
    return f"  {label:<22}{plural(forecast.calls, 'call'):>14}{cost:>14}{time:>14}"
