"""`agenteval calibrate`."""

import argparse
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agenteval_action.errors import InvalidValue, UsageError, did_you_mean
from agenteval_action.judges import calibration
from agenteval_action.judges.calibration import Agreement, Labelled, LengthBias
from agenteval_action.judges.catalog import judge_metrics
from agenteval_action.judges.engine import Judge, open_judge
from agenteval_action.masking import Masker
from agenteval_action.metrics.base import Metric, apply_error_pattern
from agenteval_action.model.case import Case
from agenteval_action.model.figures import plural, under
from agenteval_action.model.results import EXIT_CODES
from agenteval_action.model.run import Run
from agenteval_action.model.score import Score
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline import recorded
from agenteval_action.reports.text import plain
from agenteval_action.suite import load_suite
from agenteval_action.suite.metric_plan import floor_of, plan_metrics
from agenteval_action.traces import follow

PADDED_RUNS = 50
FEW_RUNS = 30
LISTED_DISAGREEMENTS = 10
_LABELS = dict.fromkeys(["pass", "passed", "true", "yes", "1", "1.0"], True)
_LABELS |= dict.fromkeys(["fail", "failed", "false", "no", "0", "0.0"], False)


@dataclass(slots=True)
class Example:
    case: Case
    run: Run
    passed: bool


@dataclass(slots=True)
class Findings:
    metric: str
    runs: int = 0  # that got a score
    not_applicable: int = 0
    errors: list[str] = field(default_factory=list)
    at_floor: Agreement | None = None
    suggested: Agreement | None = None
    length_bias: LengthBias | None = None
    disagreements: list[str] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", nargs="?", type=Path, default=Path("agenteval.yml"), help="default: %(default)s")
    add("--runs", action="append", default=[], metavar="PATH", help="labelled runs; default: the suite's `runs`")
    add("--label", default="label", metavar="KEY", help="the key of a run that says pass or fail; default: %(default)s")
    add("--metric", metavar="NAME", help="the judge metric that the labels are about, if the suite has several")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    suite = load_suite(args.suite, environ=environ)
    if suite.settings.judge is None:
        raise InvalidValue("there is no judge to calibrate", "Add `judge: {model: ...}`.", suite.locate([]))
    suite.require_variables("judge")
    metric, masker = _chosen_metric(suite, args.metric), Masker.for_suite(suite, environ)
    warnings: list[str] = []
    examples = _read_examples(suite, args.runs, args.label, warnings)
    with open_judge(suite.settings.judge, suite.root, environ, masker) as judge:
        findings = _measure(judge, metric.name, floor_of(metric, Case(""), suite.settings), examples)
        warnings += judge.warnings([example.run.model for example in examples if example.run.model])
        usage = judge.usage()
    if findings.not_applicable == len(examples):
        raise UsageError(f"`{metric.name}` applies to none of the runs", "Name another one with `--metric`.")
    if args.json:
        everything = asdict(findings) | {"judge": asdict(usage), "warnings": warnings}
        print(json.dumps(masker.data(everything, limit=None), indent=2))
    else:
        cost = "unknown cost" if usage.spent_usd is None else f"${usage.spent_usd:.4f}"
        spent = f"Judge {usage.model}: {plural(usage.calls, 'call')}, {plural(usage.cache_hits, 'cache hit')}, {cost}."
        print("\n".join(plain(masker.sentence(line)) for line in (*_lines(findings), spent, *warnings)))
    return EXIT_CODES["inconclusive" if findings.errors else "pass"]


def _chosen_metric(suite: Suite, name: str | None) -> Metric:
    known = judge_metrics(suite.settings.judge)
    if name and name not in known:
        raise UsageError(f"`{name}` is not a judge metric", did_you_mean(name, known))
    planned = [name] if name else [metric.name for metric in plan_metrics(suite) if metric.score is None]
    if len(planned) != 1:
        raise UsageError(
            "it is not clear what the labels are about", f"Give `--metric`: one of {', '.join(planned or known)}."
        )
    return known[planned[0]]


def _read_examples(suite: Suite, paths: list[str], key: str, warnings: list[str]) -> list[Example]:
    """Every label is checked before any call is paid for. A run need not be of a case in the suite."""
    cases, examples, left_out = {case.id: case for case in suite.cases}, [], 0
    for past in recorded.stream_runs(suite, recorded.run_files(suite, paths)):
        written = follow(past.metadata, key)
        label = "" if written is None else str(written).strip().lower()
        if label and label not in _LABELS:
            raise InvalidValue(f"`{key}` cannot be `{label}`", "Write pass or fail.", past.location)
        if not label or past.error:
            left_out += 1
            continue
        case = cases.get(past.case or "") or Case(past.case or "")
        if not (case.input or case.turns or past.input or past.conversation):
            remedy = "Give the run an `input`, or the id of a case that has one."
            raise InvalidValue("the judge cannot tell what the agent was asked", remedy, past.location)
        apply_error_pattern(past, suite.toolset.error_pattern)
        examples.append(Example(case, past, _LABELS[label]))
    if not examples:
        remedy = f'Pass `--runs`, with "{key}": "pass" or "fail" in each run. `--label` names another key.'
        raise UsageError("there are no labelled runs", remedy)
    if left_out:
        warnings.append(f"Left out {plural(left_out, 'run')} that crashed or had no `{key}`.")
    if len(examples) < FEW_RUNS:
        warnings.append(f"With under {FEW_RUNS} labelled runs, these figures are rough.")
    return examples


def _measure(judge: Judge, metric: str, floor: float, examples: list[Example]) -> Findings:
    findings, labelled, pairs = Findings(metric), [], []
    verdicts = [judge.submit(example.case, example.run, metric) for example in examples]
    answered = [index for index, example in enumerate(examples) if example.run.output.strip()]
    count = min(len(answered), PADDED_RUNS)
    repeats: dict[int, Future[Score]] = {}
    for index in (answered[step * len(answered) // count] for step in range(count)):  # spread over the whole file
        repeats[index] = judge.submit(examples[index].case, calibration.padded(examples[index].run), metric)
    for index, example in enumerate(examples):
        score, repeat = verdicts[index].result(), repeats[index].result() if index in repeats else Score()
        findings.errors += [f"{example.run.location}: {error}" for error in (score.error, repeat.error) if error]
        if score.value is None:
            findings.not_applicable += not score.error
            continue
        labelled.append(Labelled(example.passed, score.value))
        if repeat.value is not None:
            pairs.append((score.value, repeat.value))
        if example.passed == under(score.value, floor):
            label, why = "pass" if example.passed else "fail", score.reasons[0].text if score.reasons else ""
            findings.disagreements.append(f"{example.run.location}: labelled {label}, scored {score.value:g}. {why}")
    if labelled:
        findings.runs = len(labelled)
        findings.at_floor = calibration.agreement_at(floor, labelled)
        findings.suggested = calibration.suggest_floor(floor, labelled)
        findings.length_bias = calibration.length_bias(floor, pairs) if pairs else None
    return findings


def _lines(findings: Findings) -> Iterator[str]:
    skipped = f" It does not apply to {findings.not_applicable:,} more." * bool(findings.not_applicable)
    yield f"{findings.metric} on {plural(findings.runs, 'labelled run')}.{skipped}"
    if table := findings.at_floor:
        yield f"At the floor of {table.floor:g}: {_agreement(table)}."
        yield f"{'judge passes':>30}{'judge fails':>14}"
        yield f"  labelled pass{table.both_pass:>15,}{table.false_fails:>14,}"
        yield f"  labelled fail{table.false_passes:>15,}{table.both_fail:>14,}"
        if best := findings.suggested:
            yield f"Suggested floor: {best.floor:g} ({_agreement(best)}, on these same runs)."
        elif table.both_pass + table.false_fails in (0, findings.runs):
            yield "No floor is suggested: that takes runs labelled pass and runs labelled fail."
        else:
            yield "No floor is suggested: at none does the judge beat chance. Try another judge or rubric."
    if bias := findings.length_bias:
        yield (
            f"Length bias: padding moved {plural(bias.runs, 'score')} by {bias.mean_change:+.1f} points on average; "
            f"{bias.rose} rose, {bias.fell} fell, and {bias.now_pass} went from fail to pass."
        )
    for name, listed in (("disagreement", findings.disagreements), ("judge error", findings.errors)):
        if listed:
            yield f"{plural(len(listed), name)}{', the first of them' * (len(listed) > LISTED_DISAGREEMENTS)}:"
            yield from (f"  {line}" for line in listed[:LISTED_DISAGREEMENTS])


def _agreement(table: Agreement) -> str:
    return f"agreement {table.agreement:.0%}, kappa {'undefined' if table.kappa is None else f'{table.kappa:.2f}'}"
