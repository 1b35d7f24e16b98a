"""Compares expected calls and arguments with the ones that were made."""
