"""Runs the agent under test: a command, a Python function or an HTTP endpoint."""
