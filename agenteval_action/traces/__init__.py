"""Turns logs into runs. One reader per format, each registered in `formats`."""

from agenteval_action.traces.native import run_to_json
from agenteval_action.traces.records import follow, read_run, read_runs
from agenteval_action.traces.unknown import UnknownFormat

__all__ = ["UnknownFormat", "follow", "read_run", "read_runs", "run_to_json"]
