"""Turns logs into runs. Each format has one reader in `formats`, and spans have theirs in `spans`."""

from agenteval_action.traces.fields import follow
from agenteval_action.traces.log_files import read_runs
from agenteval_action.traces.native import run_to_json
from agenteval_action.traces.records import read_run
from agenteval_action.traces.unknown import UnknownFormat

__all__ = ["UnknownFormat", "follow", "read_run", "read_runs", "run_to_json"]
