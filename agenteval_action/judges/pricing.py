"""What a judge costs, and whether its budget can be enforced."""

import hashlib
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec

from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.judges.cache import Cache
from agenteval_action.model.judge import JudgeSettings, Prices


@dataclass(slots=True)
class KnownModel:
    """Cached once litellm has accepted a model, so that later runs can check their settings without importing it."""

    prices: Prices | None


def model_key(model: str) -> str:
    return hashlib.sha256(f"model {model}".encode()).hexdigest()


def require_litellm() -> None:
    if not find_spec("litellm"):
        raise UsageError(
            "judge metrics need litellm, which is not installed",
            "Install the package with its `llm` extra, such as `pip install './agenteval-action[llm]'`.",
        )


def listed_prices(model: str, cache: Cache) -> Prices | None:
    """For an estimate, which does without litellm where it can."""
    if known := cache.read(model_key(model), KnownModel):
        return known.prices
    if not find_spec("litellm"):
        return None
    from agenteval_action.judges.provider import Provider

    with closing(Provider(JudgeSettings(model))) as provider:
        return provider.listed_prices()


def is_enforceable(settings: JudgeSettings, prices: Prices | None) -> bool:
    return settings.budget_usd is None or prices is not None or settings.max_calls is not None


def unknown_price(settings: JudgeSettings) -> InvalidValue:
    return InvalidValue(
        f"`judge.budget_usd` cannot be enforced, because the price of `{settings.model}` is not known",
        "Set `judge.prices: {input: ..., output: ...}` in dollars for a million tokens, or set `judge.max_calls`.",
    )
