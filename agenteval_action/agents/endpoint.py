"""An agent behind a URL: one POST a turn."""

import threading

import requests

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
from agenteval_action.model.agent import HttpSettings

_CONNECT_SECONDS = 10


class EndpointDriver:
    def __init__(self, settings: HttpSettings, timeout: float) -> None:
        self._url = settings.url
        self._headers = {"Content-Type": "application/json", **settings.headers}
        self._timeout = min(timeout, threading.TIMEOUT_MAX / 2)
        # Proxies and certificates are looked up once: it takes longer than a request on loopback.
        self._options = requests.Session().merge_environment_settings(self._url, {}, True, None, None)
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
        # A session a request: no cookie passes between cases, and no idle connection is closed under us.
        with requests.Session() as session:
            session.trust_env = False  # or ~/.netrc would replace the Authorization header
            timeouts = (min(_CONNECT_SECONDS, self._timeout * 0.8), self._timeout + 1)
            try:
                response = session.post(
                    self._url, body, headers=self._headers, timeout=timeouts, allow_redirects=False, **self._options
                )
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
