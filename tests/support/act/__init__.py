"""Runs workflows that use the real `action.yml` under act, always in a network namespace with loopback alone."""

from tests.support.act.harness import ACTION, Act, export_action, missing_tools, wheelhouse

__all__ = ["ACTION", "Act", "export_action", "missing_tools", "wheelhouse"]
