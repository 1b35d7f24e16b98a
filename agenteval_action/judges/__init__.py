"""Scores from a model that reads the run. Nothing here imports litellm until a call has to be made."""
