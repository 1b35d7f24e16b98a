"""A trace's spans as a tree, and which of them only repeat another."""

from collections.abc import Iterable

from agenteval_action.errors import LimitExceeded
from agenteval_action.traces.spans.attributes import Kind, tokens_in
from agenteval_action.traces.spans.containers import LogEvent, Span
from agenteval_action.traces.values import first

Kinds = dict[Span, Kind | None]

_DEEPEST = 200


def linked(exported: list[Span | LogEvent]) -> list[Span]:
    """The spans in start order, each once and linked to its parent. An exporter that retries sends some twice."""
    spans = [span for span in exported if isinstance(span, Span)]
    by_id = {span.id: span for span in spans}
    for log in exported:
        if isinstance(log, LogEvent) and log.span_id in by_id and log.event not in by_id[log.span_id].events:
            by_id[log.span_id].events.append(log.event)
    if len(by_id) < len(spans):
        spans = list({(span.id, span.name, span.start): span for span in spans}.values())
    for span in spans:
        line, last = [], span
        while (parent := by_id.get(last.parent_id)) is not None and parent is not last:
            line.append(last := parent)
            if len(line) > _DEEPEST:
                cause = f"the span `{span.name}` is its own ancestor, or has more than the limit of {_DEEPEST}"
                raise LimitExceeded(cause, "Check the parent ids that the exporter writes.")
        span.ancestors = tuple(line)
    return sorted(spans, key=lambda span: (span.start, len(span.ancestors)))


def innermost(spans: Iterable[Span], kinds: Kinds) -> list[Span]:
    """Leave out the spans that repeat or total others among these."""
    spans = list(spans)
    if len(spans) < 2:
        return spans
    covered = set()
    for span in spans:
        through_tool = False
        for ancestor in span.ancestors:
            # ADK runs tools inside the model's span, and a model call within such a tool is another call.
            if not (through_tool and kinds[ancestor] == "model"):
                covered.add(ancestor)
            through_tool = through_tool or kinds[ancestor] == "tool"
    kept: list[Span] = []
    for span in spans:
        if span not in covered and not (kept and _is_second_view(kept[-1], span)):
            kept.append(span)
    return kept


def _is_second_view(earlier: Span, span: Span) -> bool:
    """A framework's instrumentation and a provider's may each record one model call, side by side."""
    if span.end > earlier.end or span.name == earlier.name or earlier in span.ancestors:
        return False
    ids = [first(view.attributes, "gen_ai.response.id") for view in (earlier, span)]
    if all(ids):
        return bool(ids[0] == ids[1])
    return tokens_in(span) is not None and tokens_in(span) == tokens_in(earlier)


def within_tools(kinds: Kinds) -> set[Span]:
    """The spans of sub-agents. Told by time, since not every instrumentation makes them children of their tool."""
    found, tools_end = set(), 0
    for span, kind in kinds.items():
        if kind == "tool":
            tools_end = max(tools_end, span.end)
        elif span.start < span.end <= tools_end:
            found.add(span)
    return found
