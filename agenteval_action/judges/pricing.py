"""What a judge costs, and whether its budget can be enforced."""

import hashlib
import importlib.util
from dataclasses import dataclass

from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.model.judge import JudgeSettings, Prices


@dataclass(slots=True)
class KnownModel:
    """Cached once litellm has accepted a model, so that later runs can check their settings without importing it."""

    prices: Prices | None


def model_key(settings: JudgeSettings) -> str:
    return hashlib.sha256(f"model {settings.model}".encode()).hexdigest()


def require_litellm() -> None:
    if importlib.util.find_spec("litellm") is None:
        raise UsageError(
            "judge metrics need litellm, which is not installed",
            "Install the package with its `llm` extra, such as `pip install './agenteval-action[llm]'`.",
        )


def is_enforceable(settings: JudgeSettings, prices: Prices | None) -> bool:
    return settings.budget_usd is None or prices is not None or settings.max_calls is not None


def unknown_price(settings: JudgeSettings) -> InvalidValue:
    return InvalidValue(
        f"`judge.budget_usd` cannot be enforced, because the price of `{settings.model}` is not known",
        "Set `judge.prices: {input: ..., output: ...}` in dollars for a million tokens, or set `judge.max_calls`.",
    )
