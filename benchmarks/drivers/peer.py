"""`peer.py NAME`, in that peer's environment, checks runs.jsonl against cases.jsonl and prints the failing ids.

Each peer gets the quickest built-in way to compare calls and arguments, and writes no report.
"""

import json
import sys
from pathlib import Path


def trials():
    """The id, expected calls and messages of each run."""
    with Path("cases.jsonl").open() as cases, Path("runs.jsonl").open() as runs:
        expected = {case["id"]: case["expect"]["tools"] for case in map(json.loads, cases)}
        for run in map(json.loads, runs):
            yield run["case"], expected[run["case"]], run["messages"]


def calls_in(messages):
    functions = (call["function"] for message in messages for call in message.get("tool_calls", ()))
    return [{"name": function["name"], "arguments": json.loads(function["arguments"])} for function in functions]


def with_agentevals():
    from agentevals.trajectory.match import create_trajectory_match_evaluator

    evaluate = create_trajectory_match_evaluator(trajectory_match_mode="unordered", tool_args_match_mode="exact")
    for case, expected, messages in trials():
        calls = [{"function": {**call, "arguments": json.dumps(call["arguments"])}} for call in expected]
        turn = {"role": "assistant", "content": "", "tool_calls": calls}
        yield case, evaluate(outputs=messages, reference_outputs=[turn])["score"]


def with_pydantic_evals():
    """Its tool evaluators need the spans of a live agent, so the lists of calls are compared as outputs."""
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import EqualsExpected

    async def echo(calls):
        return calls

    cases = [Case(name=case, inputs=calls_in(said), expected_output=expected) for case, expected, said in trials()]
    dataset = Dataset(name="support", cases=cases, evaluators=[EqualsExpected()])
    for result in dataset.evaluate_sync(echo, progress=False).cases:
        yield result.name, result.assertions["EqualsExpected"].value


def with_deepeval():
    """The metric is called directly, which is quicker than deepeval's own runner."""
    from deepeval.metrics import ToolCorrectnessMetric
    from deepeval.test_case import LLMTestCase, ToolCall, ToolCallParams

    def converted(calls):
        return [ToolCall(name=call["name"], input_parameters=call["arguments"]) for call in calls]

    compared = [ToolCallParams.INPUT_PARAMETERS]
    metric = ToolCorrectnessMetric(evaluation_params=compared, should_exact_match=True, async_mode=False)
    for case, expected, messages in trials():
        test = LLMTestCase(
            input=messages[0]["content"],
            actual_output=messages[-1]["content"],
            expected_tools=converted(expected),
            tools_called=converted(calls_in(messages)),
        )
        yield case, metric.measure(test, _show_indicator=False) == 1


if __name__ == "__main__":
    check = {"agentevals": with_agentevals, "pydantic-evals": with_pydantic_evals, "deepeval": with_deepeval}
    failing = [case for case, passed in check[sys.argv[1]]() if not passed]
    print(json.dumps(failing))
    sys.exit(bool(failing))
