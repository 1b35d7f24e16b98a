"""Writes what a team would otherwise write by hand: a first suite, cases from traces, and the editor's schema."""
