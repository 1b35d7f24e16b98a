"""The part of a run that a report shows, masked and shortened."""

from agenteval_action.masking import Masker
from agenteval_action.matching.wording import as_json
from agenteval_action.model.case import Case
from agenteval_action.model.results import Evidence, Step
from agenteval_action.model.run import Run, ToolCall
from agenteval_action.pipeline.trials import Tally, Trial

# Cases that keep a timeline. Every case keeps its reasons and its tool sequence.
_TIMELINES = {"flawed": 500, "flawless": 100}
_STEPS = 200
_STEP_CHARACTERS = 600
_ANSWER_CHARACTERS = 4000


class Timelines:
    """Keeps the evidence of each case's worst trial, for a limited number of cases."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._left = dict(_TIMELINES)

    def offer(self, tally: Tally, trial: Trial, run: Run) -> None:
        shown = next((earlier for earlier in tally.trials if earlier.evidence), None)
        if shown:
            if shown.rank() < trial.rank():
                return
            shown.evidence = None
        else:
            flawed = trial.error or trial.breaches or any(score.reasons for score in trial.scores.values())
            kind = "flawed" if flawed else "flawless"
            if not self._left[kind]:
                return
            self._left[kind] -= 1
        trial.evidence = _gather(tally.case, run, self._masker)


def _gather(case: Case, run: Run, masker: Masker) -> Evidence:
    def brief(text: str) -> str:
        return masker.excerpt(text, _STEP_CHARACTERS)

    def call_step(call: ToolCall) -> Step:
        arguments = call.arguments if isinstance(call.arguments, str) else as_json(call.arguments)
        result = brief(call.error or call.result_text)
        return Step("call", brief(arguments), brief(call.name), result, call.failed, call.turn, call.duration_ms)

    steps = [
        Step(message.role, brief(message.text), turn=message.turn)
        for message in run.conversation[:_STEPS]
        if message.role != "system"
    ]
    steps += map(call_step, run.tool_calls[:_STEPS])
    if all(step.turn is not None for step in steps):
        steps.sort(key=lambda step: step.turn or 0)
    if (left_out := len(run.conversation[_STEPS:]) + len(run.tool_calls[_STEPS:])) > 0:
        steps.append(Step("gap", f"{left_out:,} more steps are not shown."))
    expected = None
    if case.expect.tools is not None:
        expected = [Step("call", brief(as_json(c.arguments)), c.name, failed=c.fails) for c in case.expect.tools]
    asked = case.input if isinstance(case.input, str) else run.input or ""
    return Evidence(brief(asked), masker.excerpt(run.output, _ANSWER_CHARACTERS), steps, expected)
