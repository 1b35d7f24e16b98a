"""How often the gate is wrong: simulated agents against the real gate. `python -m benchmarks.gate --help`."""

import argparse
import gc
import math
import random
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import Pool
from typing import NamedTuple

from agenteval_action import gate
from agenteval_action.baseline.comparison import attach_baseline
from agenteval_action.model.baseline import (
    Baseline,
    BaselineCase,
    BaselineScore,
    BaselineSection,
    Provenance,
    Totals,
)
from agenteval_action.model.results import BaselineInfo, CaseResult, GateRules, MetricResult, MetricSummary, Results

# (trials solved, trials made): cases. From the verdicts published with tau-bench runs of gpt-4o (Sierra Research, MIT):
# the airline tasks, and 40 retail tasks under two prompts.
OBSERVED = {
    "airline": {(0, 4): 14, (1, 4): 12, (2, 4): 10, (3, 4): 4, (4, 4): 10},
    "retail": {(0, 6): 3, (2, 6): 5, (3, 6): 3, (4, 6): 5, (5, 6): 5, (6, 6): 19},
}
Draw = Callable[[random.Random], list[float]]  # one trial's score for each metric


@dataclass(frozen=True)
class Setup:
    agent: str  # airline, retail, 97% or graded
    cases: int
    metrics: int = 1
    baseline_trials: int = 5
    trials: int = 1
    change: str = "none"
    prs_a_baseline: int = 1


class Rates(NamedTuple):
    fail: float
    inconclusive: float
    plain_rule: float
    mean_test: float
    runs_a_case: float
    worst_baseline: float  # the highest share of PRs that one baseline stopped


def pass_rates(setup: Setup, rng: random.Random) -> list[float]:
    """Each rate is drawn from the Jeffreys posterior of an observed case, so that few are certain."""
    if setup.agent not in OBSERVED:
        return [0.97 if setup.agent == "97%" else rng.uniform(0.8, 0.9) for _ in range(setup.cases)]
    observed = list(Counter(OBSERVED[setup.agent]).elements())
    chosen = observed if setup.cases == len(observed) else rng.choices(observed, k=setup.cases)
    return [rng.betavariate(solved + 0.5, made - solved + 0.5) for solved, made in chosen]


def behaviour(setup: Setup, rate: float) -> Draw:
    if setup.agent == "graded":
        return lambda rng: [min(100.0, max(0.0, rng.gauss(100 * rate, 6)))]

    def draw(rng: random.Random) -> list[float]:
        shared = rng.random()  # four times in five, a further metric follows the first
        luck = [shared if index == 0 or rng.random() < 0.8 else rng.random() for index in range(setup.metrics)]
        return [100.0 * (value < rate) for value in luck]

    return draw


def changed_rates(setup: Setup, rates: list[float], before: list[list[list[float]]]) -> list[float] | None:
    """None: this baseline has no case that the change could apply to."""
    if setup.change.startswith("all "):
        return [rate * (1 - float(setup.change[5:-1]) / 100) for rate in rates]
    if setup.change == "steady case breaks":
        steady = [index for index, trials in enumerate(before) if all(min(trial) == 100 for trial in trials)]
        return [0.0 if index == steady[0] else rate for index, rate in enumerate(rates)] if steady else None
    first = {
        "90% to never": 0.0,
        "always to half": 0.5,
        "15 points down": rates[0] - 0.15,
        "30 points down": rates[0] - 0.3,
    }
    return [first.get(setup.change, rates[0]), *rates[1:]]


def run_gate(
    setup: Setup, baseline: Baseline, agents: list[Draw], rng: random.Random
) -> tuple[Results, list[list[float]]]:
    """The gated results, and each case's scores in the first trial, for the simpler rules."""
    names = [f"m{index}" for index in range(setup.metrics)]
    floor = 70 if setup.agent == "graded" else 100
    results = Results(source="live", rules=GateRules("allow"), metrics={name: MetricSummary() for name in names})
    results.cases = [
        CaseResult(str(index), metrics={name: MetricResult(floor=floor, max_drop=5) for name in names})
        for index in range(setup.cases)
    ]

    def run(wanted: dict[str, int]) -> None:
        for case_id, count in wanted.items():
            case = results.cases[int(case_id)]
            case.runs += count
            case.first_round = setup.trials
            for _ in range(count):
                for metric, score in zip(case.metrics.values(), agents[int(case_id)](rng), strict=True):
                    metric.trials.append(score)
                    metric.score = sum(trial or 0 for trial in metric.trials) / len(metric.trials)

    run({case.id: setup.trials for case in results.cases})
    first_round = [[metric.score or 0 for metric in case.metrics.values()] for case in results.cases]
    attach_baseline(results, baseline, BaselineInfo("found"))
    gate.settle_drops(results, run)
    gate.decide(results)
    return results, first_round


def mean_test(before: list[list[float]], now: list[list[float]]) -> bool:
    """A one-sided paired test of the mean at 5%, divided among the metrics."""
    for metric in range(len(now[0])):
        changes = [new[metric] - old[metric] for old, new in zip(before, now, strict=True)]
        error = statistics.stdev(changes) / math.sqrt(len(changes))
        if error and statistics.fmean(changes) / error < statistics.NormalDist().inv_cdf(0.05 / len(now[0])):
            return True
    return False


def simulate(setup: Setup, prs: int) -> Rates:
    rng = random.Random(repr(setup))
    seen: Counter[str] = Counter()
    worst_baseline = 0.0
    while seen["prs"] < prs:
        rates = pass_rates(setup, rng)
        rates[0] = {"90% to never": 0.9, "always to half": 1.0}.get(setup.change, rates[0])
        before = [[draw(rng) for _ in range(setup.baseline_trials)] for draw in (behaviour(setup, r) for r in rates)]
        if (new_rates := changed_rates(setup, rates, before)) is None:
            continue
        cases = {
            str(index): BaselineCase(
                {f"m{m}": BaselineScore(list(s), "") for m, s in enumerate(zip(*trials, strict=True))}, []
            )
            for index, trials in enumerate(before)
        }
        baseline = Baseline(1, "", {"live": BaselineSection(Provenance(), Totals(), cases)})
        means = [[statistics.fmean(score.trials) for score in case.metrics.values()] for case in cases.values()]
        passed_before = seen["pass"]
        for _ in range(setup.prs_a_baseline):
            results, now = run_gate(setup, baseline, [behaviour(setup, rate) for rate in new_rates], rng)
            seen.update({"prs": 1, results.verdict: 1, "runs": results.totals.runs, "mean": mean_test(means, now)})
            seen["plain"] += any(
                old - new > 5 for case in zip(means, now, strict=True) for old, new in zip(*case, strict=True)
            )
        worst_baseline = max(worst_baseline, 1 - (seen["pass"] - passed_before) / setup.prs_a_baseline)
    shares = (seen[key] / seen["prs"] for key in ("fail", "inconclusive", "plain", "mean"))
    return Rates(*shares, seen["runs"] / seen["prs"] / setup.cases, worst_baseline)


def table_row(setup: Setup, rates: Rates) -> str:
    cells = (
        f"{setup.agent}, {setup.cases:,} x {setup.metrics}",
        f"{setup.baseline_trials}, {setup.trials}",
        setup.change + (f"; reused, worst {rates.worst_baseline:.0%}" if setup.prs_a_baseline > 1 else ""),
        *(f"{share:.1%}" for share in (rates.fail, rates.inconclusive)),
        f"{rates.runs_a_case:.2f}",
        *(f"{share:.1%}" for share in (rates.plain_rule, rates.mean_test)),
    )
    return f"| {' | '.join(cells)} |"


def setups(group: str) -> list[Setup]:
    airline, retail, graded = Setup("airline", 50), Setup("retail", 40), Setup("graded", 50)
    if group == "targets":
        shapes = [airline, retail, *(replace(s, cases=n) for s in (airline, retail) for n in (5, 1000))]
        shapes += [Setup("97%", cases, metrics) for cases in (5, 20, 200, 1000) for metrics in (1, 3)]
        shapes += [replace(airline, metrics=3), replace(retail, metrics=3)]
        plan = [replace(shape, change=change) for shape in shapes for change in ("none", "steady case breaks")]
        return plan + [replace(shape, change="90% to never") for shape in (airline, retail)]
    plan = [replace(graded, change=change) for change in ("none", "15 points down", "30 points down", "all -5%")]
    for change in ("none", "90% to never", "always to half", "all -10%", "all -25%"):
        plan += [
            replace(retail, change=change, baseline_trials=b, trials=n)
            for b, n in ((1, 1), (5, 1), (10, 1), (10, 3), (10, 10))
        ]
    return [*plan, replace(retail, prs_a_baseline=50), replace(retail, prs_a_baseline=50, baseline_trials=10)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=("targets", "weaknesses"))
    parser.add_argument("--prs", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=None)
    args = parser.parse_args()
    print("| Agent, cases x metrics | Trials: baseline, PR | Change | Fail | Inconclusive | Runs a case |", end="")
    print(" Plain rule | Mean test |")
    print("|:--|:--|:--|--:|--:|--:|--:|--:|")
    plan = setups(args.group)
    with Pool(args.processes, gc.set_threshold, (500_000,)) as pool:
        for setup, rates in zip(plan, pool.imap(partial(simulate, prs=args.prs), plan), strict=True):
            print(table_row(setup, rates), flush=True)


if __name__ == "__main__":
    main()
