"""Requests to one repository, with retries that never repeat a POST blindly."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import requests

from agenteval_action import limits
from agenteval_action.errors import GitHubError, LimitExceeded, UsageError
from agenteval_action.files.json_text import parse_json
from agenteval_action.version import __version__

T = TypeVar("T")
Json = dict[str, Any]

PAUSES = (1, 3, 9)  # seconds before each retry
LONGEST_WAIT = 90  # for a rate limit; past it, an answer now is worth more than a runner that idles
TIMEOUT = (10, 60)
DOWNLOAD_BYTES = 512 * limits.MB
_TRY_AGAIN = "Run the job again; githubstatus.com tells of outages."


class Refused(GitHubError):
    """The token may not do this, or may not know that the thing exists. Trying again will not help."""


class Unanswered(GitHubError):
    """No usable reply came, so the request may or may not have taken effect."""


class RateLimited(GitHubError):
    def __init__(self, cause: str, wait: float) -> None:
        super().__init__(cause, "Run the job again once the limit is lifted.", 429)
        self.wait = wait


@dataclass(slots=True)
class Reply:
    content: bytes
    next_page: str | None
    data: Any = None


class Client:
    """`needs` names the permission that a call takes, for the remedy when it is refused."""

    def __init__(self, api_url: str, repository: str, token: str, sleep: Callable[[float], None] = time.sleep) -> None:
        self.api_url = api_url.rstrip("/")
        self.repository = repository
        self._token = token.strip()
        self._sleep = sleep
        if not (self._token.isascii() and self._token.isprintable()):
            raise UsageError("`github-token` holds characters that no token has", "Check the secret's value.")
        self._session = requests.Session()
        # As `auth`, it takes precedence over ~/.netrc. requests drops it on a redirect to another host or port.
        self._session.auth = self._authorize
        self._session.headers["User-Agent"] = f"agenteval-action/{__version__}"
        self._session.headers["X-GitHub-Api-Version"] = "2022-11-28"

    def get(self, path: str, *, needs: str, **query: Any) -> Any:
        return self._request("GET", path, needs, params=query).data

    def find(self, path: str, *, needs: str) -> Json | None:
        """None if there is no such thing."""
        try:
            found: Json = self.get(path, needs=needs)
        except Refused as error:
            if error.status != 404:
                raise
            return None
        return found

    def pages(self, path: str, *, needs: str, key: str | None = None, **query: Any) -> Iterator[Json]:
        reply = self._request("GET", path, needs, params={**query, "per_page": 100})
        while True:
            yield from reply.data[key] if key else reply.data
            if not reply.next_page:
                return
            if not reply.next_page.startswith(f"{self.api_url}/"):
                raise GitHubError(f"the next page of `{path}` is on another host", "Check GITHUB_API_URL.")
            reply = self._request("GET", reply.next_page, needs)

    def download(self, path: str, *, needs: str, accept: str = "application/vnd.github+json", **query: Any) -> bytes:
        return self._request("GET", path, needs, raw=True, params=query, headers={"Accept": accept}).content

    def send(self, method: str, path: str, *, needs: str, **body: Any) -> Any:
        return self._request(method, path, needs, json=body or None).data

    def delete(self, path: str, *, needs: str) -> None:
        try:
            self.send("DELETE", path, needs=needs)
        except Refused as error:
            if error.status != 404:  # 404: an earlier try worked, and its reply was lost
                raise

    def upload(self, url: str, name: str, content: bytes, *, needs: str) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._request("POST", url, needs, params={"name": name}, data=content, headers=headers).data

    def converge(self, look_then_write: Callable[[], T]) -> T:
        """Start over after a POST that went unanswered. The function looks first, so nothing is made twice."""
        for pause in PAUSES:
            try:
                return look_then_write()
            except Unanswered:
                self._sleep(pause)
        return look_then_write()

    def wait_for(self, look: Callable[[], T | None]) -> T | None:
        """GitHub's lists can lag some seconds behind a write."""
        for pause in PAUSES:
            if (found := look()) is not None:
                return found
            self._sleep(pause)
        return look()

    def _request(self, method: str, path: str, needs: str, **options: Any) -> Reply:
        for pause in PAUSES:
            try:
                return self._attempt(method, path, needs, **options)
            except RateLimited as limit:
                if limit.wait > LONGEST_WAIT:
                    raise
                self._sleep(limit.wait)
            except Unanswered:
                if method == "POST":
                    raise
                self._sleep(pause)
        try:
            return self._attempt(method, path, needs, **options)
        except Unanswered as error:
            raise GitHubError(error.cause, error.remedy, error.status) from None

    def _attempt(self, method: str, path: str, needs: str, raw: bool = False, **options: Any) -> Reply:
        request = f"`{method} {path.removeprefix(self.api_url).partition('?')[0]}`"
        options["headers"] = {"Accept": "application/vnd.github+json", **options.get("headers", {})}
        try:
            with self._session.request(method, self._url(path), timeout=TIMEOUT, stream=True, **options) as response:
                reply = Reply(_read(response, request), response.links.get("next", {}).get("url"))
            if response.ok and not raw and response.status_code != 204:
                reply.data = parse_json(reply.content)
        except (requests.RequestException, ValueError) as error:
            # Only the class is named: the text can hold a signed address.
            raise Unanswered(f"{request} got no whole reply from GitHub ({type(error).__name__})", _TRY_AGAIN) from None
        if response.ok:
            return reply
        raise self._failure(request, needs, response, reply.content)

    def _failure(self, request: str, needs: str, response: requests.Response, content: bytes) -> GitHubError:
        status, message = response.status_code, _message(content)
        if self._token:
            message = message.replace(self._token, "***")
        cause = f"GitHub answered {status} to {request}" + (f": {message[:200]}" if message else "")
        if status in (403, 429) and (wait := _rate_limit_wait(response, message)) is not None:
            return RateLimited(cause, wait)
        if status in (403, 404):
            return Refused(cause, f"Give the job the permission `{needs}`.", status)
        if status >= 500:
            return Unanswered(cause, _TRY_AGAIN, status)
        return GitHubError(cause, "Check `github-token`." if status == 401 else _TRY_AGAIN, status)

    def _url(self, path: str) -> str:
        if path.startswith(("https://", "http://")):
            return path
        return self.api_url + (path if path.startswith("/") else f"/repos/{self.repository}/{path}")

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _read(response: requests.Response, request: str) -> bytes:
    content = bytearray()
    for chunk in response.iter_content(limits.MB):
        content += chunk
        if len(content) > DOWNLOAD_BYTES:
            raise LimitExceeded(
                f"the reply to {request} is over the limit of {DOWNLOAD_BYTES // limits.MB} MB", "Split the suite."
            )
    return bytes(content)


def _message(content: bytes) -> str:
    try:
        return str(parse_json(content)["message"])
    except (ValueError, LookupError, TypeError):
        return ""


def _rate_limit_wait(response: requests.Response, message: str) -> float | None:
    """Seconds to wait, or None for a 403 that is about permissions."""
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return 60 if response.status_code == 429 or "rate limit" in message.lower() else None
