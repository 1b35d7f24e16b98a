"""An agent behind a URL: one POST a turn."""

import threading
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from agenteval_action.agents.driver import (
    REPLY_BYTES,
    TOO_LONG,
    AgentFailure,
    CannotStart,
    Reply,
    Request,
    Watch,
    in_background,
)
from agenteval_action.errors import InvalidValue
from agenteval_action.model.agent import HttpSettings

_CONNECT_SECONDS = 10


class EndpointDriver:
    def __init__(self, settings: HttpSettings, timeout: float) -> None:
        headers = {"Content-Type": "application/json", "Accept": "*/*", "Connection": "close", **settings.headers}
        try:
            self._template = requests.Request("POST", settings.url, headers).prepare()
        except ValueError:
            raise InvalidValue("`agent.http.url` is not an HTTP address", "Check its host name.") from None
        self._timeout = min(timeout, threading.TIMEOUT_MAX / 2)
        # Proxies and certificates are looked up once: it takes longer than a request on loopback.
        session = requests.Session()
        self._options: Mapping[str, Any] = session.merge_environment_settings(settings.url, {}, True, None, None)
        self._reached = False
        self._unreachable: str | None = None

    def start(self, watch: Watch) -> None:
        if self._unreachable and not self._reached:
            raise CannotStart(self._unreachable)

    def ask(self, request: Request, watch: Watch) -> Reply:
        outcome: list[Reply | AgentFailure] = []
        abandoned = threading.Event()

        def post() -> None:
            try:
                outcome.append(self._post(request.encode(), abandoned))
            except AgentFailure as failure:
                outcome.append(failure)
            except Exception as error:  # requests lets errors of urllib3, ssl and the codecs through
                outcome.append(AgentFailure(f"the request to the agent failed: {_first_cause(error)}"))
            watch.wake()

        # A blocked request cannot be interrupted, so it gets a thread that can be left behind.
        in_background(post)
        try:
            watch.until(lambda: outcome)
        finally:
            abandoned.set()
        if isinstance(outcome[0], AgentFailure):
            raise outcome[0]
        return outcome[0]

    def close(self) -> None:
        """No connection outlives its turn."""

    def _post(self, body: bytes, abandoned: threading.Event) -> Reply:
        post = self._template.copy()
        post.prepare_body(body, None)
        timeouts = (min(_CONNECT_SECONDS, self._timeout * 0.8), self._timeout + 1)
        # A new connection each time: an idle one could be closed under us, and a POST is not safe to send again.
        # A session would be slower, carry cookies between cases and let ~/.netrc replace our headers.
        with closing(HTTPAdapter()) as adapter:
            try:
                response = adapter.send(post, timeout=timeouts, **self._options)
            except requests.ConnectTimeout:
                self._unreachable = f"the agent's server accepted no connection within {timeouts[0]:g} s"
                raise AgentFailure(self._unreachable) from None
            self._reached = True
            with response:
                return _read(response, abandoned)


def _read(response: requests.Response, abandoned: threading.Event) -> Reply:
    content = bytearray()
    for chunk in response.iter_content(64 * 1024):
        content += chunk
        if len(content) > REPLY_BYTES or abandoned.is_set():
            raise AgentFailure(TOO_LONG)
    declared = "charset" in response.headers.get("Content-Type", "").lower()
    text = content.decode((declared and response.encoding) or "utf-8", errors="replace")
    if response.is_redirect:
        # Following it could hand the headers to another host.
        raise AgentFailure(
            f"the agent answered HTTP {response.status_code}; set `url` to", response.headers["Location"]
        )
    if response.status_code >= 300:
        raise AgentFailure(f"the agent answered HTTP {response.status_code}", text)
    return Reply(text)


def _first_cause(error: BaseException) -> str:
    """Such as `Connection refused`. The errors around it repeat the URL, which may hold a token."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or type(error).__name__
