"""Turns logs into runs. One reader per format, each registered in `formats.READERS`."""

from agenteval_action.traces.native import run_to_json
from agenteval_action.traces.records import read_run, read_runs

__all__ = ["read_run", "read_runs", "run_to_json"]
