"""`code_limits`: duration, cost and tokens. A limit on something unknown is in error, never met."""

import math
from typing import Any

from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.case import Case
from agenteval_action.model.score import Reason, Score, share
from agenteval_action.model.tools import Toolset


def _basis(case: Case, _: Toolset) -> Any:
    limits = (case.expect.max_duration_ms, case.expect.max_cost_usd, case.expect.max_tokens)
    return None if limits == (None, None, None) else limits


def _score(subject: Subject) -> Score:
    run, expect = subject.run, subject.expect
    measures = {
        "duration_ms": (run.duration_ms, expect.max_duration_ms, "the run took too long"),
        "cost_usd": (run.cost_usd, expect.max_cost_usd, "the run cost too much"),
        "tokens": (run.tokens.total if run.tokens else None, expect.max_tokens, "the run used too many tokens"),
    }
    details, reasons, unknown = {}, [], []
    for name, (actual, limit, cause) in measures.items():
        if limit is None:
            continue
        details[name] = {"limit": limit, "actual": actual}
        if actual is None or math.isnan(actual):
            unknown.append(name)
        elif actual > limit:
            reasons.append(Reason(cause, f"Expected `{name}` of at most {limit:.10g}, got {actual:.10g}."))
    score = Score(share(len(details) - len(unknown) - len(reasons), len(details)), details, reasons)
    if unknown:
        name = unknown[0]
        score.error = (
            f"A scripted model has no `{name}`. Set `max_{name}` in a suite that runs live or replayed."
            if run.mode == "script"
            else f"The run does not state its `{name}`. Add it to the run, or remove `max_{name}`."
        )
        score.value = score.value if reasons else None  # a limit that is known to be broken still fails
    return score


METRIC = Metric("code_limits", 100, _basis, _score)
