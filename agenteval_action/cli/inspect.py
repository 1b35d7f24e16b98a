"""`agenteval inspect`: what the gate sees in a trace."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from agenteval_action.masking import Masker
from agenteval_action.model.run import Message, Run, ToolCall
from agenteval_action.reports.text import plain
from agenteval_action.traces import read_runs, run_to_json

_WIDTH = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="runs or traces, in any supported format")
    parser.add_argument("--json", action="store_true", help="print one run a line, which `run --runs` accepts")
    parser.add_argument("--messages", metavar="DOTTED.PATH", help="where the messages are in your own wrapper")


def run(args: Namespace, environ: Mapping[str, str]) -> int:
    masker = Masker.from_environment(environ)
    try:
        for index, found in enumerate(read_runs(args.file, {"messages": args.messages} if args.messages else None)):
            if args.json:
                # Escaped to ASCII, so that nothing in it acts on a terminal; `##[` would be a command to a runner.
                print(json.dumps(masker.data(run_to_json(found), limit=None)).replace("##[", "#\\u0023["))
            else:
                print("\n" * bool(index) + "\n".join(_timeline(found, masker)))
        sys.stdout.flush()
    except BrokenPipeError:  # piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _timeline(found: Run, masker: Masker) -> Iterator[str]:
    def shown(text: str) -> str:
        return plain(masker.excerpt(text, _WIDTH))

    trial = "" if found.trial is None else f", trial {found.trial}"
    yield f"Run {shown(found.case or '(no case id)')}{trial}  ({shown(str(found.location))})"
    yield f"  {', '.join(_totals(found))}" + (f", model {shown(found.model)}" if found.model else "")
    if found.input and not any(message.text == found.input for message in found.conversation):
        yield f"       input      {shown(found.input)}"
    for number, events in enumerate(_turns(found), 1):
        label = str(number)
        for event in events:
            if isinstance(event, Message):
                yield f"  {label:>3}  {event.role:<9}  {shown(event.text)}"
            else:
                yield f"  {label:>3}  call       {shown(event.name)} {shown(_arguments(event, masker))}"
                took = "" if event.duration_ms is None else f"({event.duration_ms:,.0f} ms) "
                outcome = shown(event.error or event.result_text) or ("(none)" if event.result is None else '""')
                yield f"         {'FAILED' if event.failed else 'result'}   {took}{outcome}"
            label = ""
    for passage in found.context:
        yield f"       context    {shown(passage)}"
    yield f"  Crashed: {shown(found.error)}" if found.error else f"  Answer: {shown(found.output) or '(none)'}"


def _totals(found: Run) -> Iterator[str]:
    count, failed = len(found.tool_calls), sum(call.failed for call in found.tool_calls)
    yield f"{count} tool call{'s' * (count != 1)}" + (f" ({failed} failed)" if failed else "")
    if found.tokens:
        yield f"{found.tokens.input:,} tokens in and {found.tokens.output:,} out"
    if found.duration_ms is not None:
        yield f"{found.duration_ms:,.0f} ms"
    if found.cost_usd is not None:
        yield f"${found.cost_usd:.4f}"


def _turns(found: Run) -> Iterator[Sequence[Message | ToolCall]]:
    placed: list[Message | ToolCall] = [*found.conversation, *(c for c in found.tool_calls if c.turn is not None)]
    placed.sort(key=lambda event: event.turn or 0)
    yield from (list(events) for _, events in groupby(placed, lambda event: event.turn))
    yield from ([call] for call in found.tool_calls if call.turn is None)


def _arguments(call: ToolCall, masker: Masker) -> str:
    if call.arguments is None:
        return "(arguments not recorded)"
    if isinstance(call.arguments, str):
        return f"(not a JSON object) {call.arguments}"
    return json.dumps(masker.data(call.arguments, limit=None), ensure_ascii=False)
