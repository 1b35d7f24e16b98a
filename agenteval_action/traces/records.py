"""From one parsed value to a run: finds the trace in its wrapper, and applies our own keys."""

from typing import Any

from agenteval_action.errors import AgentEvalError, Location, UnreadableTrace
from agenteval_action.model.run import Run, as_text
from agenteval_action.traces import formats, spans
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.fields import Fields, follow, mapped
from agenteval_action.traces.formats.plain_chat import read_plain_chat
from agenteval_action.traces.formats.recognition import format_of, is_trace
from agenteval_action.traces.native import answer_key, apply_own_keys, refuse_misplaced_keys, refuse_misspelt_output
from agenteval_action.traces.unknown import DAMAGE, damaged, refuse_calls, unknown_format
from agenteval_action.traces.values import ACCOUNTING_KEYS, model_in, tokens_in

_NO_REPLY = "the trace holds no reply from the agent"


def read_run(record: Any, location: Location, fields: Fields | None = None) -> Run:
    """One run from parsed JSON in any supported format."""
    try:
        run = _read(record, location, fields or {})
    except AgentEvalError as error:
        raise error.at(location) from None
    except DAMAGE as error:
        raise damaged(error).at(location) from None
    run.location = location
    return run


def is_own_form(record: dict[str, Any]) -> bool:
    """A model's message has `tool_calls` too."""
    return "tool_calls" in record and ("output" in record or not ("role" in record or "content" in record))


def _read(record: Any, location: Location, fields: Fields) -> Run:
    own = dict(record) if isinstance(record, dict) else {}
    if "messages" not in fields and "messages" not in own and spans.holds_spans(record):
        return _read_spans(record, {} if spans.is_span(record) else spans.wrapper_of(own), location, fields)
    if fields:
        own.pop(fields.get("messages", ""), None)
        own.update(mapped(record, fields))
    if not isinstance(record, dict):
        own.setdefault("messages", record)
    messages = own.get("messages")
    if messages is not None and spans.holds_spans(messages):
        del own["messages"]
        return _read_spans(messages, own, location, {})
    if messages == []:
        run = Run(error="the run has no messages")
        del own["messages"]
    elif messages is not None or (not is_own_form(own) and format_of(own)):
        run = _read_trace(own, record, fields)
    else:
        run = _begin_own_form(own)
    apply_own_keys(own, run, location)
    return run


def _begin_own_form(own: dict[str, Any]) -> Run:
    own.pop("messages", None)
    if not own.get("error"):
        if own.get("output") is None and own.get("tool_calls") is None:
            if answer_key(own):  # so it is a run in some form of the user's, and no answer that happens to be JSON
                refuse_misplaced_keys(own, has_trace=False)
            error = unknown_format(own)
            if key := next((key for key, value in own.items() if is_trace(value)), None):
                error.remedy = f"If the messages are in `{key}`, say so: `fields: {{messages: {key}}}` under `runs`."
                error.remedy += f" For `inspect`, add `--messages {key}`."
            raise error
        if own.get("tool_calls") is None:
            refuse_misplaced_keys(own, has_trace=False)
            refuse_calls(own["output"], "`output`")
        if "output" not in own:
            refuse_misspelt_output(own)
    # In a run that the gate saved, unknown tokens stay unknown, whatever usage a scripted model left in its metadata.
    if "agenteval" in own or ACCOUNTING_KEYS.isdisjoint(own):
        return Run()
    return Run(tokens=tokens_in(own), model=model_in(own))


def _read_trace(own: dict[str, Any], record: Any, fields: Fields) -> Run:
    """Reads the trace, and takes the keys that held it out of `own`."""
    only_messages = own.get("messages") is not None and ("messages" in fields or formats.is_only_messages(own))
    if only_messages and (run := read_plain_chat(own["messages"])):
        del own["messages"]
    else:
        builder = RunBuilder()
        if only_messages:
            formats.read(builder, own.pop("messages"))
        else:
            for key in formats.read_record(builder, own):
                del own[key]
        run = builder.finish()
        if not builder.replied and own.get("output") is None and not own.get("tool_calls"):
            run.error = run.error or _NO_REPLY
    path = fields.get("messages", "")
    while path := path.rpartition(".")[0]:
        _take_from_wrapper(run, follow(record, path))
    if "messages" in fields:
        _take_from_wrapper(run, record)
        if "output" not in fields and is_trace(own.get("output")):
            del own["output"]
    if run.input and "input" not in fields and not isinstance(own.get("input", ""), str):
        del own["input"]  # the request, whose text the trace has given
    if not ACCOUNTING_KEYS.isdisjoint(own):
        _take_totals(run, own)
    if "structured_response" in own:  # LangGraph's answer, where the agent has a response format
        run.output = as_text(own["structured_response"]) or run.output
    if not run.tool_calls and own.get("tool_calls") is None:
        refuse_misplaced_keys(own, has_trace=True)
    return run


def _take_from_wrapper(run: Run, wrapper: Any) -> None:
    """A path to a reply's messages leaves out the question and the usage that are logged around them."""
    if isinstance(wrapper, dict):
        run.input = run.input or formats.reader("exchange").prompt_in(wrapper)
        _take_totals(run, wrapper)


def _take_totals(run: Run, wrapper: dict[str, Any]) -> None:
    """A wrapper's usage is either the total or that of the last reply, so it is never added to the messages'."""
    tokens = tokens_in(wrapper)
    if tokens and (run.tokens is None or tokens.total > run.tokens.total):
        run.tokens = tokens
    run.model = run.model or model_in(wrapper)


def _read_spans(value: Any, own: dict[str, Any], location: Location, fields: Fields) -> Run:
    from agenteval_action.traces.spans import containers, timeline

    run = timeline.read_trace(containers.spans_in(value), location, fields)
    if run is None:
        raise UnreadableTrace(*spans.NO_AGENT_SPANS)
    if own.get("output") and run.error == timeline.NO_CONTENT:
        run.error = None
    apply_own_keys({key: value for key, value in own.items() if key not in fields}, run, location)
    return run
