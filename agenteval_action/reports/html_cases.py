"""What the HTML report says about each case. Every figure is rounded here, so the browser cannot round another way."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic_core import to_json

from agenteval_action.gate.summaries import is_known_failure
from agenteval_action.matching.wording import as_json
from agenteval_action.model.figures import figure, mean, under
from agenteval_action.model.results import CaseResult, MetricResult, Results, Undecided, Violation
from agenteval_action.reports import findings, overview
from agenteval_action.reports.links import Links


class CaseViews:
    """Yields the cases worst first, each as the list that `caseFrom` in main.js unpacks.

    Most scores of a large suite are alike, so a case holds only their positions in `scores`.
    """

    def __init__(self, results: Results, links: Links) -> None:
        self.scores: list[dict[str, Any]] = []
        self._results, self._links = results, links
        self._positions: dict[tuple[Any, ...], int] = {}
        self._figure = cache(figure)
        self._judged = {name for name, summary in results.metrics.items() if summary.by_judge}
        self._rulings: dict[str | None, list[str]] = {}
        rulings: list[Violation | Undecided] = [*results.violations, *results.undecided]
        for ruling in rulings:
            if ruling.kind != "weakening":
                self._rulings.setdefault(ruling.case, []).append(ruling.message)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        results = self._results
        notable = findings.worst_first(results, findings.FLAGGED)
        if results.counts.get("known_failure"):
            notable += findings.known_failures(results)
        for case in notable:
            yield self._view(case, self._findings(case))
        shown = set(map(id, notable))
        for case in sorted(results.cases, key=lambda case: case.status != "improved"):
            if id(case) not in shown:
                yield self._view(case, {})

    def _view(self, case: CaseResult, more: dict[str, Any]) -> tuple[Any, ...]:
        positions: list[int | None] = []
        for name in self._results.metrics:
            metric = case.metrics.get(name)
            if metric is None or metric.status == "not_applicable":
                positions.append(None)
                continue
            positions.append(self._position(metric))
            if metric.reasons or (metric.details and (metric.score != 100 or name in self._judged)):
                more.setdefault("checks", {})[name] = self._check(name, metric)
        if case.evidence:
            more |= {"evidence": case.evidence, "url": self._links.to_line(case.file, case.line)}
        if case.duration_ms is not None or case.cost_usd is not None or case.tokens is not None:
            more["spending"] = _spending(case)
        if case.partial:
            more["partial"] = True
        place = case.file, case.line
        trials = case.runs, case.first_round
        return case.id, case.status, positions, case.tools, case.baseline_tools, case.tags, place, trials, more

    def _findings(self, case: CaseResult) -> dict[str, Any]:
        return {
            "known": is_known_failure(case),
            "breach": bool(case.breaches),
            "reasons": findings.reasons_of(case),
            "rulings": self._rulings.get(case.id, []),
            "url": self._links.to_line(case.file, case.line),
            "reproduce": findings.reproduce_commands(self._results, case),
            "accept": findings.accept_command(self._results, case) if findings.is_acceptable(case) else None,
            "diff": findings.tool_diff(case) if case.evidence else None,
            "mismatches": _mismatches(case) if case.evidence else [],
        }

    def _check(self, name: str, metric: MetricResult) -> dict[str, Any]:
        """A free metric's details go as text, since a browser would round an id of 17 digits."""
        reasons = [reason.text for reason in metric.reasons]
        if name in self._judged:
            return {"reasons": reasons, "judged": metric.details}
        return {"reasons": reasons, "details": to_json(metric.details, inf_nan_mode="null").decode()}

    def _position(self, metric: MetricResult) -> int:
        key = (
            (metric.status, metric.score, metric.floor, metric.max_drop, metric.note, metric.error),
            tuple(metric.trials),
            tuple(metric.baseline or ()),
            metric.baseline_changed,
        )
        position = self._positions.setdefault(key, len(self.scores))
        if position == len(self.scores):
            self.scores.append(self._score(metric))
        return position

    def _score(self, metric: MetricResult) -> dict[str, Any]:
        def shown(value: float | None) -> tuple[str, bool]:
            """The figure, and whether it is under the floor."""
            return self._figure(value, metric.floor), value is not None and under(value, metric.floor)

        text, low = shown(metric.score)
        view: dict[str, Any] = {
            "value": metric.score,
            "text": {"not_run": "not run", "errored": "error"}.get(metric.status, text) if text == "n/a" else text,
            "low": low,
            "status": metric.status,
            "floor": f"{metric.floor:g}",
            "maxDrop": f"{metric.max_drop:g}",
            "trials": list(map(shown, metric.trials)),
            "note": metric.error or metric.note,
            "baselineChanged": metric.baseline_changed,
        }
        if metric.baseline:
            before = mean(metric.baseline)
            view["baseline"], view["baselineTrials"] = shown(before)[0], list(map(shown, metric.baseline))
            view["change"] = None if metric.score is None else overview.signed(metric.score - before, metric.max_drop)
        return view


def _spending(case: CaseResult) -> list[str]:
    measures = [] if case.cost_usd is None else [overview.dollars(case.cost_usd)]
    if case.tokens is not None:
        measures.append(f"{case.tokens:,.0f} tokens")
    if case.duration_ms is not None:
        measures.append(overview.duration(case.duration_ms))
    return measures


def _mismatches(case: CaseResult) -> list[dict[str, str]]:
    """The argument values that the metrics found wrong, for the browser to mark in the calls."""
    return [
        {"tool": entry["tool"], "argument": entry["argument"]}
        | {side: as_json(entry[side]) for side in ("expected", "actual") if side in entry}
        for name, key in (("code_tool_arguments", "argument_errors"), ("code_side_effects", "different"))
        if name in case.metrics and isinstance(entries := case.metrics[name].details.get(key), list)
        for entry in entries
        # Masking may shorten the list, or change a key.
        if isinstance(entry, dict) and "tool" in entry and "argument" in entry
    ]
