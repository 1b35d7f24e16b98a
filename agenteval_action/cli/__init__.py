"""The `agenteval` command. Each subcommand is a module with `add_arguments` and `run`, imported only when called."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module

from agenteval_action.errors import AgentEvalError
from agenteval_action.memory import own_the_process
from agenteval_action.version import __version__

COMMANDS = {
    "run": "score the suite and gate it against a baseline",
    "inspect": "show what the gate sees in a trace",
    "merge": "join shards and gate once",
    "compare": "put models or prompts side by side",
    "accept": "record that a drop is intended",
    "init": "write a suite and workflows, from nothing or from traces",
    "cases": "draft cases from production traces",
    "schema": "print the suite's JSON Schema, for editors",
    "record": "record the model's traffic for replay",
    "estimate": "give the calls, cost and time of a run before it is made",
    "calibrate": "check the judge against your own labels",
}
BAD_INPUT, UNDECIDED, PIPE_CLOSED = 2, 3, 141


def main(argv: Sequence[str] | None = None, environ: Mapping[str, str] = os.environ) -> int:
    if argv is None:
        argv = sys.argv[1:]
        prepare_process()
    parser = argparse.ArgumentParser(prog="agenteval", description="A CI gate for tool-using AI agents.")
    parser.add_argument("--version", action="version", version=f"agenteval {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv[:1]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
    args = parser.parse_args(argv)
    code = PIPE_CLOSED  # stands only if the pipe closes before the command returns
    try:
        code = int(module.run(args, environ))
        sys.stdout.flush()
    except AgentEvalError as error:
        _complain([f"error: {error.located_cause}", f"  {error.remedy}"], environ)
        return BAD_INPUT
    except BrokenPipeError:  # as under `| head`; the interpreter would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        _complain(["Interrupted."], environ)
        return UNDECIDED
    # Our own fault must not read as exit 1, a worse agent. Out of memory, pydantic-core raises a bare BaseException.
    except BaseException:
        import traceback

        _complain([*traceback.format_exc().splitlines(), "This is a fault in agenteval. Please report it."], environ)
        return UNDECIDED
    return code


def prepare_process() -> None:
    """For a process that is ours alone."""
    own_the_process()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]


def _complain(lines: list[str], environ: Mapping[str, str]) -> None:
    from agenteval_action.masking import Masker
    from agenteval_action.reports.text import plain

    masker = Masker.from_environment(environ)
    print(*(plain(masker.sentence(line)) for line in lines), sep="\n", file=sys.stderr)
