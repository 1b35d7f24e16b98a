"""Stores results and baselines, and lines a run's scores up with a baseline's."""

from agenteval_action.baseline.reading import load_baseline, load_results
from agenteval_action.baseline.writing import build_baseline, dump_baseline, dump_results

__all__ = ["build_baseline", "dump_baseline", "dump_results", "load_baseline", "load_results"]
