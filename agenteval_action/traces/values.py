"""Small values that every format spells in its own way."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from agenteval_action.files.json_text import parse_json
from agenteval_action.model.run import Tokens, as_text

# Names are compared in lower case and without underscores. Providers that count cached input or reasoning apart
# have it added, so that a token means the same in every format.
_INPUT = ("inputtokens", "prompttokens", "requesttokens", "inputtokencount", "prompttokencount", "input")
_OUTPUT = ("outputtokens", "completiontokens", "responsetokens", "outputtokencount", "candidatestokencount", "output")
_INPUT_APART = ("cachereadinputtokens", "cachecreationinputtokens", "cachewriteinputtokens", "tooluseprompttokencount")
_USAGE_KEYS = (
    "totalUsage", "usage", "usage_metadata", "usageMetadata", "usage_details", "token_usage", "tokenUsage", "Usage",
)  # fmt: skip
_MODEL_KEYS = ("model", "model_name", "modelId", "model_id", "modelVersion", "model_version", "ModelId")
ACCOUNTING_KEYS = frozenset(_USAGE_KEYS + _MODEL_KEYS)


def first(mapping: Mapping[str, Any], *keys: str) -> Any:
    """The value under the first of these keys that has one."""
    for key in keys:
        if key in mapping and mapping[key] is not None:
            return mapping[key]
    return None


def parsed(value: Any) -> Any:
    """The object or list that a text spells in JSON. Anything else is left as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return parse_json(value)
        except ValueError:
            pass
    return value


def parse_arguments(sent: Any) -> dict[str, Any] | str | None:
    """An object, None if nothing was recorded, or else the text that the model sent."""
    if not isinstance(sent, str):
        return sent if sent is None or isinstance(sent, dict) else as_text(sent)
    try:
        arguments = parse_json(sent)
    except ValueError:
        return sent if sent.strip() else {}
    if arguments is None:
        return {}
    return arguments if isinstance(arguments, dict) else sent


def result_of(content: Any) -> Any:
    """A tool's result, out of its content blocks if they are all text or JSON."""
    if not content or not isinstance(content, list) or not all(map(_is_block, content)):
        return content
    values = [first(block, "text", "json") for block in content]
    return values[0] if len(values) == 1 else "\n".join(map(as_text, values))


def _is_block(block: Any) -> bool:
    if not isinstance(block, dict) or ("text" not in block and "json" not in block):
        return False
    return len(block) == 1 or block.get("type") in ("text", "input_text", "output_text", "json")


def reports_failure(result: Any) -> bool:
    """Whether a structured result has the failure mark of Gemini, ADK or MCP."""
    if not isinstance(result, dict):
        return False
    return bool(result.get("error") or first(result, "isError", "is_error")) or result.get("status") == "error"


def amount(value: Any) -> float | None:
    """A count, cost or duration, which exporters also write as text. What is not one is unknown."""
    if value is None or isinstance(value, bool):
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def tokens_of(usage: Any) -> Tokens | None:
    if not isinstance(usage, dict):
        return None
    counts = {key.replace("_", "").lower(): value for key, value in usage.items()}
    sent, made = amount(first(counts, *_INPUT)), amount(first(counts, *_OUTPUT))
    if sent is None and made is None:
        return None
    sent, apart = sent or 0, sum(amount(counts[key]) or 0 for key in _INPUT_APART if key in counts)
    # A gateway that restates Anthropic's usage as `prompt_tokens` has added the cached ones, and lists them as well.
    if "prompttokens" not in counts or apart > sent:
        sent += apart
    return Tokens(int(sent), int((made or 0) + (amount(counts.get("thoughtstokencount")) or 0)))


def tokens_in(holder: Mapping[str, Any]) -> Tokens | None:
    return tokens_of(first(holder, *_USAGE_KEYS))


def model_in(holder: Mapping[str, Any]) -> str | None:
    name = first(holder, *_MODEL_KEYS)
    return name if isinstance(name, str) else None


def total_tokens(counts: Iterable[Tokens | None]) -> Tokens | None:
    total = None
    for tokens in filter(None, counts):
        total = Tokens(total.input + tokens.input, total.output + tokens.output) if total else tokens
    return total
