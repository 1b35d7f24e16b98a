"""Joins shards and gates once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agenteval_action import gate
from agenteval_action.errors import UsageError
from agenteval_action.model.results import JudgeUsage, Results, Shard
from agenteval_action.pipeline.options import Reference
from agenteval_action.pipeline.reference import compare_with, extend_trend


def merge(parts: Sequence[Results], reference: Reference | None = None) -> Results:
    """Without a reference, the baseline that the parts ran against stands. One whole run is simply gated again."""
    whole = len(parts) == 1 and parts[0].shard is None
    results = parts[0] if whole else _joined(parts, _complete_set(parts))
    if reference:
        compare_with(results, reference)
    elif unavailable := [part.baseline for part in parts if part.baseline.state == "unavailable"]:
        results.baseline = unavailable[0]
    elif len({part.baseline.id for part in parts}) > 1:
        raise UsageError("the shards ran against different baselines", "Pass the right one with `--baseline`.")
    else:
        present = {*results.filtered_out, *(case.id for case in results.cases)}
        results.removed = [case_id for case_id in results.removed if case_id not in present]
    results.warnings = list(dict.fromkeys(results.warnings))
    gate.decide(results)
    if reference:
        extend_trend(results, reference)
    return results


def _complete_set(parts: Sequence[Results]) -> list[Shard]:
    shards = [part.shard for part in parts if part.shard and len(part.shard.positions) == len(part.cases)]
    if not shards or len(shards) < len(parts):
        raise UsageError("not all of these results are shards", "Merge the results of `run --shard I/N`.")
    kinds = {
        (shard.count, shard.suite_id, part.section, part.provenance.commit, *part.metrics, part.judge is None)
        for part, shard in zip(parts, shards, strict=True)
    }
    if len(kinds) > 1:
        raise UsageError(
            "the shards are not cuts of one run", "Run them all on one commit, with the same suite, options and N."
        )
    count, seen = shards[0].count, Counter(shard.index for shard in shards)
    if doubled := [f"{index}/{count}" for index, times in seen.items() if times > 1]:
        raise UsageError(f"duplicate shard: {', '.join(doubled)} is given more than once", "Give each shard once.")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise UsageError(f"missing shard: {', '.join(missing)}", "Run it, or see why its job left no results.")
    return shards


def _joined(parts: Sequence[Results], shards: list[Shard]) -> Results:
    placed = {
        position: case
        for part, shard in zip(parts, shards, strict=True)
        for position, case in zip(shard.positions, part.cases, strict=True)
    }
    for part in parts:
        for case in part.cases:
            case.steady = not part.rules.noisy and case.runs > case.first_round
    first = parts[0]
    return replace(
        first,
        shard=None,
        review=next((part.review for part in parts if part.review), None),
        cases=[placed[position] for position in sorted(placed)],
        provenance=replace(first.provenance, models=sorted({m for part in parts for m in part.provenance.models})),
        warnings=[warning for part in parts for warning in part.warnings],
        interrupted=any(part.interrupted for part in parts),
        judge=_total_usage([part.judge for part in parts if part.judge]),
    )


def _total_usage(usages: list[JudgeUsage]) -> JudgeUsage | None:
    def total(name: str) -> float | None:
        amounts = [getattr(usage, name) for usage in usages]
        return None if None in amounts else sum(amounts)

    if not usages:
        return None
    calls, cache_hits = sum(usage.calls for usage in usages), sum(usage.cache_hits for usage in usages)
    return replace(
        usages[0], calls=calls, cache_hits=cache_hits, spent_usd=total("spent_usd"), saved_usd=total("saved_usd")
    )
