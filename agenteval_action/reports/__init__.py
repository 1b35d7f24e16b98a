"""Views of the results. None of them decides anything, so they cannot disagree."""

from agenteval_action.reports.links import Links

__all__ = ["Links"]
