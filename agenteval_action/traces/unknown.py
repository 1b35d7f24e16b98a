"""Tells a value that is no trace from one that holds calls which we cannot read."""

from agenteval_action.errors import UnreadableTrace


class UnknownFormat(UnreadableTrace):
    """The value is no trace at all. From a live agent, it is an answer that happens to be JSON."""
