"""`never_pass`: no argument, at any depth, holds a match for the pattern."""

import re
from collections.abc import Iterator
from typing import Any

from agenteval_action import patterns
from agenteval_action.files.validation import dotted
from agenteval_action.masking import BETWEEN_QUOTES, POLICY_MASK, number_text, unescaped
from agenteval_action.matching.arguments import KeyPath
from agenteval_action.matching.wording import signature
from agenteval_action.model.policy import Policy
from agenteval_action.model.run import Run
from agenteval_action.model.score import Reason


def breaches(policy: Policy, run: Run) -> Iterator[Reason]:
    pattern = policy.never_pass or ""
    for call in run.tool_calls:
        if call.arguments is None:
            yield Reason(
                "`never_pass` cannot be checked without arguments",
                f"Policy `never_pass`: the trace does not record the arguments of `{call.name}`, so they cannot be "
                "checked. Turn on content capture in the tracing.",
            )
            continue
        for path, text in _texts(call.arguments, ()):
            if POLICY_MASK in text:
                what = "a match that was masked when the run was saved"
            elif patterns.search(pattern, text) is not None:
                what = f"a match for `{pattern}`"
            else:
                continue
            place = f"the argument `{dotted(path)}`" if path else "the arguments"
            yield Reason(
                f"`{call.name}` was passed a banned value",
                f"Policy `never_pass`: found {what} in {place} of `{signature(call)}`.",
            )
            break


def _texts(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """A key comes before what it holds and is reported at its parent, so no path spells out a match."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield path, str(key)
            yield from _texts(item, (*path, str(key)))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _texts(item, (*path, index))
    elif isinstance(value, str):
        yield path, value
        if not path or value.lstrip().startswith(("{", "[")):  # JSON as text, which may be malformed
            for part in re.findall(BETWEEN_QUOTES, value):
                yield path, unescaped(part)
            for number in re.findall(r"[:,\[]\s*(-?[\d.]+)\s*(?=[,\]}]|$)", value):
                yield path, number
    elif value is not None and not isinstance(value, bool):
        yield path, number_text(value)
