"""Makes one run of the spans of one trace."""

from agenteval_action import limits
from agenteval_action.errors import Location
from agenteval_action.model.run import Message, Run, as_text
from agenteval_action.traces.builder import Excerpt, too_many_calls
from agenteval_action.traces.fields import Fields, mapped
from agenteval_action.traces.native import OWN_KEYS, apply_own_keys
from agenteval_action.traces.spans import attributes, calls, messages
from agenteval_action.traces.spans.calls import SeenCall
from agenteval_action.traces.spans.containers import LogEvent, Span
from agenteval_action.traces.spans.encodings import Attributes
from agenteval_action.traces.spans.foreign import refuse_foreign_calls
from agenteval_action.traces.spans.tree import Kinds, innermost, linked, within_tools
from agenteval_action.traces.values import first, total_tokens

_DEFAULT_FIELDS = {"case": "agenteval.case", "trial": "agenteval.trial"}
_REMEMBERED = 100  # calls that still lack a result, which each later prompt is searched for
NO_CONTENT = "the trace has no tool call and no message: turn on the capture of content in the instrumentation"


def read_trace(unordered: list[Span | LogEvent], location: Location, fields: Fields) -> Run | None:
    """None for a trace that no agent took part in."""
    spans = linked(unordered)
    kinds = {span: attributes.kind_of(span) for span in spans}
    run = _Timeline(kinds).run
    refuse_foreign_calls(kinds, {call.name for call in run.tool_calls})
    if not {"tool", "model", "agent"}.intersection(kinds.values()):
        return None
    _add_totals(run, kinds)
    last = max((span for span in spans if not span.ancestors), key=lambda span: span.end)
    if last.success is False and kinds[last] != "tool":
        run.error = last.error or f"the span `{last.name}` failed"
    _add_own_keys(run, spans, location, fields)
    if stated := spans[0].inherited.get("final_output"):  # beside the list of spans
        run.output = as_text(stated)
    if not run.output and not run.tool_calls:
        run.error = run.error or NO_CONTENT
    run.location = location
    return run


class _Timeline:
    def __init__(self, kinds: Kinds) -> None:
        self.run = Run()
        self._turn = -1
        self._heard: list[str] = []
        self._in_tools = within_tools(kinds)
        replies = _replies(kinds, "model") or _replies(kinds, "agent")
        asked = calls.requests_in(replies)
        requests = [request for turn in asked.values() for request in turn]
        executed = calls.executions([span for span, kind in kinds.items() if kind == "tool"])
        if max(len(requests), len(executed)) > limits.CALLS_PER_RUN:
            raise too_many_calls()
        calls.pair(requests, executed)
        self._walk(kinds, replies, asked, {seen.span: seen for seen in executed if seen.partner is None})
        # Pydantic AI gets a structured answer through a tool that is never run.
        unexecuted = [seen for seen in requests if not seen.partner and not seen.call.name.startswith("final_result")]
        timed = [(seen.span.start, seen) for seen in executed] + [(seen.span.end, seen) for seen in unexecuted]
        self.run.tool_calls = [seen.call for _, seen in sorted(timed, key=lambda pair: pair[0])]
        self._add_question_and_answer(kinds, replies)
        for seen in executed:
            seen.partner = None  # a cycle would keep the whole trace in memory until the next collection

    def _walk(
        self, kinds: Kinds, replies: dict[Span, Excerpt], asked: dict[Span, list[SeenCall]], alone: dict[Span, SeenCall]
    ) -> None:
        """Number the turns in start order, and gather what the user and the agent said."""
        waiting: list[SeenCall] = []
        running: list[Span] = []
        for span, kind in kinds.items():
            if kind == "model" or span in replies:
                prompt = messages.input_of(span)
                if prompt.calls:
                    calls.take_results(waiting, prompt.calls)
                    waiting = [seen for seen in waiting if (seen.partner or seen).call.result is None][-_REMEMBERED:]
                heard_by_user = span not in self._in_tools
                if heard_by_user:
                    self._hear(prompt)
                if span in replies:
                    self._reply(replies[span], asked[span], heard_by_user)
                    waiting += asked[span]
                    running = []
            elif span in alone:
                # Calls that overlap have no order, but a sub-agent's calls come after the call that started it.
                if not any(other.end > span.start and other not in span.ancestors for other in running):
                    self._turn += 1
                    running = []
                running.append(span)
                alone[span].call.turn = self._turn

    def _hear(self, prompt: Excerpt) -> None:
        """Each prompt repeats the conversation. One that starts differently is some inner step's own."""
        said = prompt.run.conversation
        from_user = [message.text for message in said if message.role == "user"]
        if len(from_user) <= len(self._heard) or from_user[: len(self._heard)] != self._heard:
            return
        if self._heard:
            said = [message for message in said if message.role == "user"][len(self._heard) :]
        self._heard = from_user
        for message in said:
            self._turn += 1
            self.run.conversation.append(Message(message.role, message.text, self._turn))

    def _reply(self, reply: Excerpt, asked: list[SeenCall], heard_by_user: bool) -> None:
        # An agent's span holds many turns. A model's holds one, even when it is split into several messages.
        has_turns = any(seen.call.result is not None for seen in asked)
        base = self._turn + 1
        for seen in asked:
            (seen.partner or seen).call.turn = base + ((seen.call.turn or 0) if has_turns else 0)
        for message in reply.run.conversation:
            if heard_by_user and message.role == "assistant":
                turn = base + (message.turn if has_turns else 0)
                self.run.conversation.append(Message("assistant", message.text, turn))
                self.run.output = message.text
        self._turn = base + (reply.turn if has_turns else 0)

    def _add_question_and_answer(self, kinds: Kinds, replies: dict[Span, Excerpt]) -> None:
        run = self.run
        agents = [span for span, kind in kinds.items() if kind == "agent" and span not in self._in_tools]
        outermost = [span for span in agents if all(kinds[ancestor] != "agent" for ancestor in span.ancestors)]
        question = messages.question_in(outermost[0]) if outermost else None
        question = question or (self._heard[0] if self._heard else None)
        run.input = question or (messages.input_of(outermost[0]).finish().input if outermost else None)
        texts = [reply.run.conversation[-1].text if reply.run.conversation else "" for reply in replies.values()]
        # A smolagents model writes code, and answers through a tool.
        if outermost and not (texts and texts[-1] and [call.name for call in run.tool_calls[-1:]] != ["final_answer"]):
            run.output = messages.answer_in(outermost[-1]) or run.output
        run.output = run.output or next(filter(None, reversed(texts)), "")


def _replies(kinds: Kinds, kind: str) -> dict[Span, Excerpt]:
    outputs = {span: messages.output_of(span) for span in kinds if kinds[span] == kind}
    with_content = (span for span, reply in outputs.items() if reply.calls or reply.run.conversation)
    return {span: outputs[span] for span in innermost(with_content, kinds)}


def _add_totals(run: Run, kinds: Kinds) -> None:
    speakers = [span for span, kind in kinds.items() if kind in ("model", "agent", None)]
    usage = {span: tokens for span in speakers if (tokens := attributes.tokens_in(span))}
    # An agent's total repeats the model calls made while it ran, even if the spans between them were not exported.
    models = [span for span in usage if kinds[span] == "model"]
    counted = [
        span
        for span in innermost(usage, kinds)
        if kinds[span] == "model" or not any(span.start <= model.start < span.end for model in models)
    ]
    run.tokens = total_tokens(map(usage.get, counted))
    costs = {span: cost for span in speakers if (cost := attributes.cost_in(span)) is not None}
    run.cost_usd = sum(costs[span] for span in innermost(costs, kinds)) if costs else None
    run.model = next(filter(None, (as_text(first(s.attributes, *attributes.MODEL)) for s in counted + speakers)), None)
    timed = [span for span in kinds if span.end]
    run.duration_ms = (max(span.end for span in timed) - timed[0].start) / 1e6 if timed else None
    run.context = [
        as_text(value)
        for span, kind in kinds.items()
        if kind == "other"
        for key, value in span.attributes.items()
        if key.startswith("retrieval.documents.") and key.endswith(".content")
    ]


def _add_own_keys(run: Run, spans: list[Span], location: Location, fields: Fields) -> None:
    """`fields` names attributes, of whichever span or resource has them. The earliest span's win."""
    root = next(span for span in spans if not span.ancestors)
    every: Attributes = {}
    for span in reversed(spans):
        every |= span.inherited
    for span in reversed(spans):
        every |= span.attributes
    own = {name: every.get(key) for name, key in _DEFAULT_FIELDS.items()} | mapped(
        {"trace_id": root.trace_id} | every, fields
    )
    apply_own_keys(own, run, location)
    described = root.inherited | root.attributes
    run.metadata = {key: value for key, value in described.items() if key not in OWN_KEYS} | {"trace_id": root.trace_id}
