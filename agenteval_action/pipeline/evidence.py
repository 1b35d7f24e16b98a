"""The part of a run that a report shows, masked and shortened."""

from agenteval_action.masking import Masker
from agenteval_action.matching.wording import as_json
from agenteval_action.model.case import Case
from agenteval_action.model.results import Evidence, Step
from agenteval_action.model.run import Run, ToolCall

_STEPS = 200
_STEP_CHARACTERS = 600
_ANSWER_CHARACTERS = 4000


def gather_evidence(case: Case, run: Run, masker: Masker) -> Evidence:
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
