"""The only place that decides a verdict. It reads the results alone, so stored trials give the same verdict again."""

from agenteval_action.gate.reruns import failed_again, settle_drops
from agenteval_action.gate.verdict import decide

__all__ = ["decide", "failed_again", "settle_drops"]
