"""The variables that point an unchanged agent at the stand-in."""

from collections.abc import Mapping

from agenteval_action.stand_in.server import HOST

DUMMY_KEY = "agenteval-stand-in"

# The official SDKs read the first name of each; LangChain, LlamaIndex and litellm read the others.
URL_NAMES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
}
_SERVED_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")
_OTHER_KEYS = (
    "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
    "GEMINI_API_KEY", "MISTRAL_API_KEY", "GROQ_API_KEY", "OPENROUTER_API_KEY", "DEEPSEEK_API_KEY", "XAI_API_KEY",
    "TOGETHER_API_KEY", "FIREWORKS_API_KEY",
)  # fmt: skip


def agent_environment(address: str, environ: Mapping[str, str], *, keyless: bool) -> dict[str, str]:
    """With `keyless`, no provider's key is left for an agent that would go round the stand-in."""
    unproxied = ",".join(filter(None, (environ.get("no_proxy") or environ.get("NO_PROXY"), HOST)))
    variables = {
        **dict.fromkeys(URL_NAMES["openai"], f"{address}/v1"),
        **dict.fromkeys(URL_NAMES["anthropic"], address),
        **dict.fromkeys(_SERVED_KEYS, DUMMY_KEY),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "*" if unproxied.startswith("*,") else unproxied),
        "OPENAI_AGENTS_DISABLE_TRACING": "1",  # it would send each run to OpenAI, under the dummy key
    }
    if keyless:
        names = (*_SERVED_KEYS, *_OTHER_KEYS)
        keys = {key for name in names if len(key := environ.get(name, "").strip()) >= 16}
        # A copy of a key under another name goes too. Short values are placeholders, which anything may equal.
        variables |= {name: DUMMY_KEY for name, value in environ.items() if value.strip() in keys}
        variables |= {name: DUMMY_KEY for name in _OTHER_KEYS if environ.get(name)}
    return variables
