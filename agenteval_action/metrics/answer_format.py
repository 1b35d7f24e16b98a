"""`code_format`: the answer is JSON and meets its schema."""

from agenteval_action.files.json_text import parse_json
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.model.score import Reason, Score, ticked


def _score(subject: Subject) -> Score:
    answer, schema = subject.run.output, subject.expect.json
    try:
        value = parse_json(answer)
    except ValueError as error:
        if "```" in answer:
            cause = "the answer is in a Markdown code fence"
            return _failed(cause, ["Expected bare JSON, but the answer is wrapped in a Markdown code fence."])
        return _failed("the answer is not JSON", [f"Expected JSON ({error}), got {ticked(answer or 'nothing')}"])
    if isinstance(schema, dict):
        from agenteval_action.matching.json_schemas import schema_errors

        if faults := schema_errors(schema, value):
            texts = [f"The answer{f' at `{path}`' if path else ''}: {fault}." for path, fault in faults]
            return _failed("the answer broke its schema", texts)
    return Score(100.0, {"errors": []})


def _failed(cause: str, texts: list[str]) -> Score:
    return Score(0.0, {"errors": texts}, [Reason(cause, text) for text in texts])


METRIC = Metric("code_format", 100, lambda case, _: None if case.expect.json is False else case.expect.json, _score)
