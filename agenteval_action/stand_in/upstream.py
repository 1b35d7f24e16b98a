"""Passes a request on to the real provider, with the real key in place of the dummy."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.cookiejar import DefaultCookiePolicy

import requests
from requests.adapters import HTTPAdapter

from agenteval_action.errors import InvalidValue, UsageError
from agenteval_action.files.json_text import parse_json
from agenteval_action.masking import Masker
from agenteval_action.model.stand_in import ModelSettings
from agenteval_action.stand_in.environment import DUMMY_KEY, URL_NAMES
from agenteval_action.stand_in.exchange import Exchange, Reply, refusal

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
# For each provider: the variable, the header that it goes in, and what comes before it there.
_CREDENTIALS = {
    "openai": (("OPENAI_API_KEY", "authorization", "Bearer "),),
    "anthropic": (("ANTHROPIC_API_KEY", "x-api-key", ""), ("ANTHROPIC_AUTH_TOKEN", "authorization", "Bearer ")),
}
# These describe one connection, not the message.
_NOT_FORWARDED = frozenset((
    "host", "connection", "keep-alive", "content-length", "transfer-encoding", "accept-encoding", "content-encoding",
    "expect", "upgrade", "proxy-authorization", "location", "set-cookie",
))  # fmt: skip
_SECONDS = (20, 600)  # to connect, and between bytes; the agent's own timeout usually ends a run first


class Upstream:
    def __init__(self, settings: ModelSettings, environ: Mapping[str, str], masker: Masker) -> None:
        self._environ = environ
        self._masker = masker
        self._urls = {provider: _base_url(provider, settings, environ) for provider in _DEFAULT_URLS}
        self._session = requests.Session()
        self._network = {
            provider: self._session.merge_environment_settings(url, {}, True, None, None)
            for provider, url in self._urls.items()
        }
        self._session.trust_env = False  # proxies are read once, above; and ~/.netrc must not replace the key
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=()))
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(pool_maxsize=256))

    def close(self) -> None:
        self._session.close()

    def forward(self, exchange: Exchange) -> Reply:
        anthropic = exchange.path.startswith("/messages") or "anthropic-version" in exchange.headers
        provider = "anthropic" if anthropic else "openai"
        url = f"{self._urls[provider]}{'/v1' * anthropic}{exchange.path}{'?' * bool(exchange.query)}{exchange.query}"
        try:
            response = self._session.request(
                exchange.method,
                url,
                data=exchange.body,
                headers=self._headers(provider, exchange),
                timeout=_SECONDS,
                allow_redirects=False,  # a redirect could take the key elsewhere
                **self._network[provider],
            )
            headers = {name: value for name, value in response.headers.items() if name.lower() not in _NOT_FORWARDED}
            if response.status_code == 200 and "event-stream" in response.headers.get("content-type", ""):
                exchange.stream = bytearray()
                return Reply(200, headers, _relay(response, exchange.stream))
            body = response.content
        except requests.RequestException as error:
            # Its message could hold the key.
            place = self._masker.mask(self._urls[provider])
            exchange.problem = f"the provider at {place} gave no reply ({type(error).__name__})"
            return refusal(exchange.problem, 502)
        if response.status_code >= 300:
            text = self._masker.mask(body.decode(errors="replace"))
            exchange.problem = f"the provider answered {response.status_code}: {self._masker.excerpt(text, 300)}"
            return Reply(response.status_code, headers, text.encode())
        parsed = None
        with suppress(ValueError):
            parsed = parse_json(body)
        exchange.accept(parsed)
        return Reply(response.status_code, headers, body)

    def _headers(self, provider: str, exchange: Exchange) -> dict[str, str]:
        """A key of the agent's own is passed on as it is."""
        headers = {
            name: value
            for name, value in exchange.headers.items()
            if name not in _NOT_FORWARDED and DUMMY_KEY not in value
        }
        if not any(DUMMY_KEY in value for value in exchange.headers.values()):
            return headers
        for variable, header, prefix in _CREDENTIALS[provider]:
            if key := self._environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise UsageError(f"{variable} holds a character that no key has", "Copy the key again.")
                return {header: prefix + key} | headers
        if self._urls[provider] == _DEFAULT_URLS[provider]:
            raise UsageError(
                f"the real model is needed, and {_CREDENTIALS[provider][0][0]} is not set",
                f"Set it, or give `model.upstream.{provider}` for a server that needs no key.",
            )
        return headers


def _base_url(provider: str, settings: ModelSettings, environ: Mapping[str, str]) -> str:
    named = [url for name, url in settings.upstream.items() if name == provider]
    inherited = [environ.get(name, "").strip() for name in URL_NAMES[provider]]
    # The job that started an `http` agent may still point at the stand-in itself.
    others = [url for url in (*named, *inherited) if url and not (settings.token and f"/{settings.token}" in url)]
    url = (*others, _DEFAULT_URLS[provider])[0].rstrip("/")
    if not url.lower().startswith(("http://", "https://")):
        raise InvalidValue(
            f"`model.upstream.{provider}`, or {URL_NAMES[provider][0]}, is not an http or https address",
            f"Give a base URL such as {_DEFAULT_URLS[provider]}.",
        )
    return url.removesuffix("/v1") if provider == "anthropic" else url


def _relay(response: requests.Response, kept: bytearray) -> Iterator[bytes]:
    """Each piece is kept before it is sent, so the agent never knows more than we do."""
    with response:
        for chunk in response.iter_content(None):
            kept += chunk
            yield chunk
