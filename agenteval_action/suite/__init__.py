"""Loads `agenteval.yml` and what it points to, and refuses whatever it does not understand."""

from agenteval_action.suite.loader import load_suite, referenced_files

__all__ = ["load_suite", "referenced_files"]
