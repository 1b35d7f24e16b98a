"""suite -> runs -> scores -> gate -> results -> reports. Every door goes through here."""

from agenteval_action.pipeline.evaluation import evaluate
from agenteval_action.pipeline.merging import merge
from agenteval_action.pipeline.options import Reference, RunOptions
from agenteval_action.pipeline.output import baseline_file, clear_reports, write_reports

__all__ = ["Reference", "RunOptions", "baseline_file", "clear_reports", "evaluate", "merge", "write_reports"]
