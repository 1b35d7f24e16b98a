"""suite -> runs -> scores -> gate -> results -> reports. Every door goes through here."""

from agenteval_action.pipeline.evaluation import evaluate
from agenteval_action.pipeline.merging import merge
from agenteval_action.pipeline.options import Reference, RunOptions
from agenteval_action.pipeline.output import prepare_output, write_reports

__all__ = ["Reference", "RunOptions", "evaluate", "merge", "prepare_output", "write_reports"]
