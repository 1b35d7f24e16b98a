"""Warnings about the choice of judge."""

import re
from collections.abc import Iterable

# A date, a revision such as -0613 or -002, or a digest.
_VERSION = r"[-@_](?:20\d\d-?\d\d-?\d\d|\d{3,4}|\d\d-\d\d|sha256:\w+)(?![a-z\d])"


def judge_warnings(asked: str, answered: Iterable[str], agent_models: Iterable[str]) -> list[str]:
    warnings = []
    answered = sorted(answered)
    judges = {_family(name) for name in (asked, *answered)}
    if shared := sorted({model for model in agent_models if _family(model) in judges}):
        warnings.append(
            f"The judge is the agent's own model, `{shared[0]}`, and models tend to favour their own answers. "
            "Set `judge.model` to one of another family."
        )
    if not _is_pinned(asked):
        pinned = next((f", such as `{name}`, which answered" for name in answered if _is_pinned(name)), "")
        warnings.append(
            f"The judge `{asked}` is an unpinned alias, so the model behind it can change and move the scores. "
            f"Name a dated version if there is one{pinned}."
        )
    return warnings


def _is_pinned(model: str) -> bool:
    return "latest" not in model and re.search(_VERSION, model.rpartition("/")[2]) is not None


def _family(model: str) -> str:
    """The name without its provider and version."""
    name = re.sub(r"^(?:[a-z]+\.)+(?=[a-z])", "", model.lower().rpartition("/")[2])
    return re.sub(rf"(?:{_VERSION}|[-:]latest).*", "", name)
