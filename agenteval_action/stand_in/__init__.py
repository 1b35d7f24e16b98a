"""A stand-in for the agent's model, served on loopback: scripted, replayed, or passed through to the provider."""

from agenteval_action.stand_in.service import StandIn, open_stand_in

__all__ = ["StandIn", "open_stand_in"]
