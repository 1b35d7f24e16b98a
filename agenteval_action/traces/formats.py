"""Picks the reader for a trace."""

from typing import Any

from agenteval_action.errors import UnreadableTrace
from agenteval_action.model.run import Run
from agenteval_action.traces import openai_chat
from agenteval_action.traces.unknown import UnknownFormat

READERS = (openai_chat,)


def read_trace(trace: Any) -> Run:
    for reader in READERS:
        if reader.recognises(trace):
            try:
                return reader.read(trace)  # type: ignore[no-any-return]
            except (AttributeError, KeyError, TypeError) as error:
                raise UnreadableTrace(f"a message is malformed: {error!r}", "Log each message whole.") from None
    raise UnknownFormat("the messages are in no known format", "See docs/traces.md for the formats.")
