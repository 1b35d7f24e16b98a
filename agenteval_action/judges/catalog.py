"""The judge metrics as the pipeline plans and fingerprints them."""

from functools import partial
from typing import Any

from agenteval_action.judges.rubrics import Rubric, rubric_digest, rubrics_of
from agenteval_action.metrics.base import Metric
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.tools import Toolset

FLOOR = 70


def judge_metrics(settings: JudgeSettings | None) -> dict[str, Metric]:
    return {
        name: Metric(name, FLOOR, partial(_basis, rubric, settings)) for name, rubric in rubrics_of(settings).items()
    }


def _basis(rubric: Rubric, settings: JudgeSettings | None, case: Case, toolset: Toolset) -> dict[str, Any] | None:
    if not rubric.fits_case(case):
        return None
    expectations = {
        "calls": toolset.error_pattern,
        "passages": case.context,
        "reference": case.expect.reference,
        "refusal": case.expect.refuse,
    }
    # The address is left out: the same judge may move, and Score.scorer names the model that answered.
    judge = settings and [settings.model, float(settings.temperature), settings.max_trace_characters]
    return {"rubric": rubric_digest(rubric), "judge": judge} | {part: expectations.get(part) for part in rubric.sees}
