"""Runs the agent under test: a command, a Python function or an HTTP endpoint."""

from agenteval_action.agents.lane import Lane
from agenteval_action.agents.runner import Runner, open_runner

__all__ = ["Lane", "Runner", "open_runner"]
