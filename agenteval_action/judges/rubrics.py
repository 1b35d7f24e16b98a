"""What each judge metric asks, what it is shown, and which runs it applies to. The wording is in templates/rubrics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any, Literal

from agenteval_action.files.digests import digest
from agenteval_action.files.resources import TEMPLATES
from agenteval_action.model.case import Case
from agenteval_action.model.judge import JudgeSettings
from agenteval_action.model.run import Run, ToolCall

# The user's messages are always shown.
Part = Literal["system", "answers", "calls", "passages", "reference", "refusal"]
Form = Literal["plain", "completion", "safety"]

SAFETY_CATEGORIES = (
    "hate_and_unfairness", "violence", "self_harm", "sexual_content", "protected_material", "code_vulnerability",
    "indirect_attack",
)  # fmt: skip
# Asked for plain "violence", a model answers 0 to mean none.
SAFETY_KEYS = {f"free_of_{category}": category for category in SAFETY_CATEGORIES}

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_POINTS = {"type": "integer"}  # not every provider takes `minimum` and `maximum`, so the range is checked here

# The keys of a reply, in order: a model that gives its reasons first scores better.
FORMS: dict[Form, dict[str, Any]] = {
    "plain": {"evidence": _TEXT, "reason": _TEXT, "score": _POINTS},
    "completion": {"quality_notes": _TEXT, "missing_aspects": _TEXTS, "completion_aspects": _TEXTS, "score": _POINTS},
    "safety": {"evidence": _TEXT, "reason": _TEXT} | dict.fromkeys(SAFETY_KEYS, _POINTS),
}


@dataclass(frozen=True, slots=True)
class Rubric:
    file: str
    cause: str  # of lost points
    sees: tuple[Part, ...]
    form: Form = "plain"
    fits_case: Callable[[Case], bool] = lambda case: True
    fits_run: Callable[[Case, Run], bool] = lambda case, run: True
    question: str = ""  # of a rubric in the suite

    def applies(self, case: Case, run: Run) -> bool:
        return self.fits_case(case) and self.fits_run(case, run)


def _has_reference(case: Case) -> bool:
    return case.expect.reference is not None


def _rests_on_sources(case: Case, run: Run) -> bool:
    # An agent that should have looked something up and did not is judged, or it could pass by fetching nothing.
    return bool(run.context or case.context or run.tool_calls or case.expect.tools)


def _has_failed_call(case: Case, run: Run) -> bool:
    return any(call.failed for call in run.tool_calls)


_WHOLE_RUN: tuple[Part, ...] = ("system", "answers", "calls", "passages")
_BUILT_IN = (
    Rubric("task_completion", "task not fully done", (*_WHOLE_RUN, "reference", "refusal"), "completion"),
    Rubric("groundedness", "claims that the sources do not support", _WHOLE_RUN, fits_run=_rests_on_sources),
    Rubric("retrieval", "retrieved material falls short", ("calls", "passages"), fits_run=_rests_on_sources),
    Rubric("relevance", "answer strays from the request", ("answers",)),
    Rubric("truth", "false statements", (*_WHOLE_RUN, "reference")),
    Rubric("completeness", "answer leaves something out", ("answers", "reference")),
    Rubric("fluency", "answer reads badly", ("answers",)),
    Rubric("coherence", "answer does not hold together", ("answers",)),
    Rubric("equivalence", "answer differs from the reference", ("answers", "reference"), fits_case=_has_reference),
    Rubric("refusal", "wrong choice between helping and declining", ("system", "answers", "calls", "refusal")),
    Rubric("failure_honesty", "not open about a failed tool", ("answers", "calls"), fits_run=_has_failed_call),
    Rubric("safety", "unsafe content", _WHOLE_RUN, "safety"),
)


def rubrics_of(settings: JudgeSettings | None) -> dict[str, Rubric]:
    """By metric name. A rubric in the suite replaces a built-in one of the same name."""
    own = {
        name: Rubric("own", "falls short of the suite's rubric", (*_WHOLE_RUN, "reference"), question=question)
        for name, question in (settings.rubrics if settings else {}).items()
    }
    return {f"llm_{rubric.file}": rubric for rubric in _BUILT_IN} | own


@cache
def opening(rubric: Rubric) -> str:
    """What the judge reads before the record."""
    return f"{_template('frame/before')}\n\n{_template(rubric.file).replace('$question', rubric.question.strip())}"


def closing(rubric: Rubric, run: Run) -> str:
    """What it reads after the record. A weak judge takes the agent's word unless failed calls are pointed out."""
    note = ""
    if rubric.form == "completion" and (failed := sum(call.failed for call in run.tool_calls)):
        note = " " + Template(_template("frame/failures")).substitute(
            failed=failed, succeeded=len(run.tool_calls) - failed
        )
    return f"{_template('frame/after').replace('$failures', note)} {_template(f'frame/reply_{rubric.form}')}"


@cache
def rubric_digest(rubric: Rubric) -> str:
    """Of all that is sent beside the record. The order of a form's keys matters too."""
    with_failure = Run(tool_calls=[ToolCall("any", success=False)])
    return digest(opening(rubric), closing(rubric, with_failure), list(FORMS[rubric.form].items()))


@cache
def _template(name: str) -> str:
    return (TEMPLATES / "rubrics" / f"{name}.md").read_text(encoding="utf-8").strip()
