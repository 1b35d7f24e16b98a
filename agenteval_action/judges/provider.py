"""The only module that touches litellm: one attempt at a call, with no retry and no judgement of the reply."""

import email.utils
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agenteval_action.errors import InvalidValue
from agenteval_action.judges.faults import Fault
from agenteval_action.model.judge import JudgeSettings, Prices
from agenteval_action.model.run import Tokens

# Or litellm loads `.env` and fetches price lists and tokenizers.
_ENVIRONMENT = {"LITELLM_MODE": "PRODUCTION", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true"}
_KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}


@dataclass(slots=True)
class Reply:
    text: str
    finish: str  # `length`, `content_filter`, or anything else for a whole reply
    model: str
    tokens: Tokens | None


class Provider:
    """Sets litellm's environment variables until it is closed."""

    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = settings
        self._replaced = {name: os.environ.get(name) for name in _ENVIRONMENT}
        os.environ.update(_ENVIRONMENT)
        import litellm

        litellm.suppress_debug_info = True
        self._litellm: Any = litellm
        # Or each worker's first call loads the certificates anew. This is only for speed: a call reports any fault.
        with suppress(Exception):
            self._litellm.llms.custom_httpx.http_handler.get_ssl_configuration()

    def close(self) -> None:
        for name, value in self._replaced.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def listed_prices(self) -> Prices | None:
        """From the list that ships with litellm."""
        vendor, _, name = self._settings.model.partition("/")
        listed = self._litellm.model_cost.get(self._settings.model) or {}
        if not listed and self._litellm.model_cost.get(name, {}).get("litellm_provider", "").startswith(vendor):
            listed = self._litellm.model_cost[name]
        prices = [listed.get(f"{side}_cost_per_token") for side in ("input", "output")]
        return None if None in prices else Prices(*(round((price or 0) * 1e6, 9) for price in prices))

    def complete(
        self, messages: list[dict[str, str]], max_tokens: int, key: str | None, options: dict[str, Any]
    ) -> Reply:
        try:
            response = self._litellm.completion(
                model=self._settings.model,
                messages=messages,
                api_base=self._settings.api_base,
                api_key=key,
                timeout=self._settings.timeout,
                max_tokens=max_tokens,
                max_retries=0,
                **options,
            )
            return _reply(response, self._settings.model)
        except Exception as error:  # litellm lets some errors of the providers' own libraries through
            raise _fault(error) from None

    def _vendor_of(self, model: str) -> str:
        try:
            return str(self._litellm.get_llm_provider(model)[1])
        except self._litellm.BadRequestError:
            raise InvalidValue(
                f"litellm knows no provider for the judge `{model}`",
                "Write `judge.model` as PROVIDER/NAME. For a local server, write openai/NAME and set `judge.api_base`.",
            ) from None

    def api_key(self, environ: Mapping[str, str]) -> str | None:
        """None leaves it to litellm. A local server needs no key, but the clients insist on one."""
        vendor = self._vendor_of(self._settings.model)
        variable = _KEY_VARIABLES.get(vendor)
        if key := (self._settings.api_key or environ.get(variable or "", "")).strip():
            return key
        if variable is None or (vendor == "anthropic" and environ.get("ANTHROPIC_AUTH_TOKEN")):
            return None
        if self._settings.api_base:
            return "none"
        raise InvalidValue(
            f"the judge `{self._settings.model}` has no API key",
            f"Set {variable} in the environment, or `judge.api_key`. In a workflow, pass the secret under `env`.",
        )


def _reply(response: Any, asked: str) -> Reply:
    choice = response.choices[0] if response.choices else None
    usage = getattr(response, "usage", None)
    read, written = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    return Reply(
        (choice and choice.message.content) or "",
        (choice and choice.finish_reason) or "",
        str(response.model or asked),
        Tokens(read, written) if read > 0 and written >= 0 else None,
    )


def _fault(error: Exception) -> Fault:
    code = str(getattr(error, "status_code", None))  # any text, where a gateway put the error inside a 200
    status = int(code) if re.fullmatch(r"[1-5][0-9][0-9]", code) else 500
    message = re.sub(r"^(litellm\.\w+: |\w+(Error|Exception):? (- )?)+", "", str(error).split("\nTraceback")[0])
    message = " ".join(message.split(" Handle with `litellm")[0].split()).rstrip(".")
    headers = getattr(error, "litellm_response_headers", None) or {}
    # litellm reports a refused connection, a broken one and a garbled 200 all as 500. Only the causes tell them apart.
    causes = set(_causes(error))
    unbilled = causes & {"HTTPStatusError", "ConnectError", "ConnectTimeout"} or (400 <= status < 500 and status != 408)
    return Fault(status, message, _retry_after(headers), "UnsupportedParamsError" not in causes, not unbilled)


def _causes(error: BaseException | None) -> Iterator[str]:
    for _ in range(20):  # the chain can be a loop
        if error is not None:
            yield from (kind.__name__ for kind in type(error).__mro__)
            error = error.__cause__ or error.__context__


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(KeyError, ValueError):
        return max(email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
