"""Which metrics a suite runs, and with what floor and margin."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from agenteval_action.errors import InvalidValue, did_you_mean
from agenteval_action.files.validation import KeyPath, Locate
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.metrics.base import Metric
from agenteval_action.model.case import Case
from agenteval_action.model.rules import PerMetric
from agenteval_action.model.suite import Settings, Suite

DEFAULT_MAX_DROP = 5.0
DEFAULT_JUDGE_METRIC = "llm_task_completion"
_READ_ONLY_BY = {"reference": ("code_f1", "code_bleu", "code_gleu", "llm_equivalence"), "refuse": ("llm_refusal",)}


def plan_metrics(suite: Suite) -> list[Metric]:
    """Every metric that the suite asks for, those of the judge included."""
    settings = suite.settings
    listed = [_name_of(entry) for entry in settings.metrics]
    if settings.judge:
        listed += settings.judge.rubrics
    known = _known_metrics(
        settings, suite.root, with_judge=bool(settings.judge) or not FREE_METRICS.keys() >= {*listed}
    )
    if settings.judge and all(known[name].score for name in listed):
        listed.append(DEFAULT_JUDGE_METRIC)
    by_default = [name for name, metric in FREE_METRICS.items() if not metric.listed_only]
    return [known[name] for name in dict.fromkeys(by_default + listed) if name not in settings.skip_metrics]


def unused_settings(suite: Suite, metrics: list[Metric]) -> Iterator[str]:
    """What the suite asks for that nothing will check."""
    for metric in metrics:
        asked_for = metric.name in suite.settings.metrics
        if asked_for and all(metric.basis(case, suite.toolset) is None for case in suite.cases):
            yield f"`{metric.name}` is listed under `metrics`, but no case has what it needs, so it checks nothing."
    names = {metric.name for metric in metrics}
    own_code = any(":" in entry for entry in suite.settings.metrics)
    for key, readers in _READ_ONLY_BY.items():
        read = own_code or not names.isdisjoint(readers) or (key == "reference" and suite.settings.judge)
        if not read and any(getattr(case.expect, key) is not None for case in suite.cases):
            yield f"No metric checks `{key}`. List `{readers[0]}` under `metrics` to have it checked."


def floor_of(metric: Metric, case: Case | None, settings: Settings) -> float:
    return _pick(case.floor if case else None, metric.name, _pick(settings.gate.floor, metric.name, metric.floor))


def max_drop_of(metric: Metric, settings: Settings) -> float:
    return _pick(settings.gate.max_drop, metric.name, DEFAULT_MAX_DROP)


def check_metric_names(settings: Settings, locate: Locate) -> None:
    for index, entry in enumerate(settings.metrics):
        try:
            if ":" in entry:
                _custom_metric(entry, Path())
        except InvalidValue as error:
            raise error.at(locate(["metrics", index])) from None
    for key, names in (("metrics", settings.metrics), ("skip_metrics", settings.skip_metrics)):
        for index, name in enumerate(names):
            check_names([_name_of(name)], (key, index), settings, locate)
    for key, setting in (("floor", settings.gate.floor), ("max_drop", settings.gate.max_drop)):
        if isinstance(setting, dict):
            check_names(setting, ("gate", key), settings, locate)


def check_names(names: Iterable[str], path: KeyPath, settings: Settings, locate: Locate) -> None:
    for name in names:
        if name not in FREE_METRICS and name not in (known := _known_metrics(settings, Path(), with_judge=True)):
            raise InvalidValue(f"unknown metric `{name}`", did_you_mean(name, known), locate([*path, name]))


def _known_metrics(settings: Settings, root: Path, *, with_judge: bool) -> dict[str, Metric]:
    known = dict(FREE_METRICS)
    if with_judge:
        from agenteval_action.judges.catalog import judge_metrics

        known |= judge_metrics(settings.judge)
    return known | {_name_of(entry): _custom_metric(entry, root) for entry in settings.metrics if ":" in entry}


def _custom_metric(entry: str, root: Path) -> Metric:
    from agenteval_action.metrics.custom import custom_metric

    return custom_metric(entry, root)


def _name_of(entry: str) -> str:
    """The user's own metric, `module:function`, goes by its function's name."""
    return entry.rpartition(":")[2]


def _pick(setting: PerMetric | None, metric: str, default: float) -> float:
    if isinstance(setting, dict):
        return setting.get(metric, default)
    return default if setting is None else setting
