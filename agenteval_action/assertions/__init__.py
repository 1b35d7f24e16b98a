"""The suite's checks, for a test that is written in Python."""
