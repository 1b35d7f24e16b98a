"""Joins the calls that models asked for with the spans of their execution, so that each is counted once."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from agenteval_action.model.run import ToolCall, as_text
from agenteval_action.traces.builder import Excerpt
from agenteval_action.traces.spans.attributes import execution_in
from agenteval_action.traces.spans.containers import Span


@dataclass(slots=True, eq=False)
class SeenCall:
    call: ToolCall
    id: Any
    span: Span  # the tool's own, or that of the model which asked
    bare_input: Any = None
    partner: "SeenCall | None" = None


def requests_in(replies: dict[Span, Excerpt]) -> dict[Span, list[SeenCall]]:
    """The calls that each model span asks for, without those that a span at the same time has already shown."""
    shown_until: dict[tuple[str, str], int] = {}
    asked = {}
    for span, reply in replies.items():
        asked[span] = [
            SeenCall(call, call_id, span)
            for call_id, call in reply.calls
            if call.name and shown_until.get((str(call_id), call.name), 0) <= span.start
        ]
        shown_until.update({(str(call_id), call.name): span.end for call_id, call in reply.calls if call_id})
    return asked


def executions(tool_spans: list[Span]) -> list[SeenCall]:
    """Two instrumentations, or an MCP client and server, nest two spans for one execution."""
    by_span: dict[Span, SeenCall] = {}
    found = []
    for span in tool_spans:
        call_id, call, sent = execution_in(span)
        seen = by_span[span] = SeenCall(call, call_id, span, sent)
        outer = next(filter(None, map(by_span.get, span.ancestors)), None)
        if outer and _is_same_execution(outer, seen):
            _fill(outer.call, call)
            by_span[span] = outer
        else:
            found.append(seen)
    return found


def _is_same_execution(outer: SeenCall, inner: SeenCall) -> bool:
    if outer.call.name != inner.call.name:
        return False
    if outer.id and inner.id:
        return bool(outer.id == inner.id)
    return None in (outer.call.arguments, inner.call.arguments) or outer.call.arguments == inner.call.arguments


def _fill(call: ToolCall, other: ToolCall) -> None:
    call.arguments = other.arguments if call.arguments is None else call.arguments
    call.result = other.result if call.result is None else call.result
    if other.failed:
        call.success, call.error = False, call.error or other.error


def _values(seen: SeenCall) -> Hashable:
    """LangChain records a lone argument by its value alone."""
    arguments = seen.call.arguments
    if not isinstance(arguments, dict):
        return seen.call.name, as_text(seen.bare_input)
    values = next(iter(arguments.values())) if len(arguments) == 1 else sorted(arguments.items())
    return seen.call.name, as_text(values)


_KEYS: tuple[Callable[[SeenCall], Hashable], ...] = (
    lambda seen: str(seen.id) if seen.id else None,
    _values,
    lambda seen: seen.call.name,
)


def pair(asked: list[SeenCall], executed: list[SeenCall]) -> None:
    """Pair by id, then by arguments, then by name, each with the latest model call that began before it."""
    for key_of in _KEYS if executed else ():
        waiting = defaultdict(list)
        for request in asked:
            if request.partner is None and (key := key_of(request)):
                waiting[key].append(request)
        for execution in executed if waiting else ():
            if execution.partner is None and (candidates := waiting.get(key_of(execution))):
                _take_latest(execution, candidates)


def _take_latest(execution: SeenCall, candidates: list[SeenCall]) -> None:
    earlier = list(takewhile(lambda request: request.span.start <= execution.span.start, candidates))
    if not earlier and execution.id and execution.id == candidates[0].id:  # the clocks of two services differ
        earlier = candidates[:1]
    if earlier:
        request = next(request for request in earlier if request.span is earlier[-1].span)
        candidates.remove(request)
        request.partner, execution.partner = execution, request
        # A tool's span may add injected state to the arguments, or lose their names.
        if request.call.arguments is not None:
            execution.call.arguments = request.call.arguments


def take_results(asked: list[SeenCall], history: list[tuple[Any, ToolCall]]) -> None:
    """A later prompt shows what came of each call, which is all there is when tools have no spans."""
    # Some instrumentations give a call one id and its result another. Then only the order joins them.
    if strays := [told for _, told in history if not told.name]:
        unanswered = [told for _, told in history if told.name and told.result is None]
        for told, stray in zip(unanswered, strays, strict=True) if len(unanswered) == len(strays) else ():
            _fill(told, stray)
    for request in asked:
        for call_id, told in reversed(history):
            same = call_id == request.id if call_id and request.id else _is_same_request(told, request.call)
            if same and told.result is not None:
                _fill((request.partner or request).call, told)
                break


def _is_same_request(one: ToolCall, other: ToolCall) -> bool:
    return one.name == other.name and one.arguments == other.arguments
