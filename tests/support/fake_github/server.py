"""Three hosts, as on github.com: the API, uploads, and the storage that downloads redirect to."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.fake_github import description
from tests.support.fake_github.repository import Repository
from tests.support.fake_github.routes import ROUTES, Failure, Stored

TOKEN = "fake-token-0f9e8d7c"
API_PREFIX = "/api/v3"  # as on GitHub Enterprise Server, which is the harder case
EVERYTHING = {"contents": "write", "pull-requests": "write", "issues": "write", "actions": "read"}

# What can go wrong with a request: a reply in place of the real one, or what becomes of the real one.
REJECTIONS = {
    "500": (500, {"message": "Server Error"}, {}),
    "403": (403, {"message": "Resource not accessible by integration"}, {}),
    "retry-after": (429, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": "1"}),
    "exhausted": (
        403,
        {"message": "API rate limit exceeded"},
        {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 7200)},
    ),
}
FAULTS = (*REJECTIONS, "502 after the effect", "dropped after the effect", "cut off")


@dataclass
class Request:
    host: str
    method: str
    path: str
    query: dict
    accept: str
    authorization: str | None
    body: object
    headers: dict = field(default_factory=dict)  # of the reply
    origin: str = ""

    def page(self, items):
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        if len(items) > size * number:
            self.headers["Link"] = (
                f'<{self.origin}{self.path}?{urlencode(self.query | {"page": number + 1})}>; rel="next"'
            )
        return items[size * (number - 1) : size * number]


class FakeGitHub(Repository):
    def __init__(self, checked=False):
        super().__init__()
        self.permissions = dict(EVERYTHING)
        self.requests = []
        self.fault = lambda request: None  # or one of FAULTS
        self.checked = checked
        self._lock = threading.Lock()
        self._mistakes = []
        self.servers = [self._start(host) for host in ("api", "uploads", "storage")]
        api, self.uploads_url, self.storage_url = (f"http://127.0.0.1:{each.server_port}" for each in self.servers)
        self.api_url = api + API_PREFIX

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for server in self.servers:
            server.shutdown()
            server.server_close()
        if self._mistakes:
            raise self._mistakes[0]

    def may(self, permission):
        scope, level = permission.split(": ")
        return self.permissions.get(scope) in (level, "write")

    def answer(self, request):
        """The status, the content, and the fault to play."""
        with self._lock:
            self.requests.append(request)
            fault = self.fault(request)
            try:
                if fault in REJECTIONS:
                    status, reply, request.headers = REJECTIONS[fault]
                else:
                    status, reply = self._storage(request) if request.host == "storage" else self._operation(request)
            except Failure as failure:
                status, reply = failure.status, {"message": failure.message}
            except Exception as mistake:  # of the client, or of the fake: either way the test must fail
                self._mistakes.append(mistake)
                status, reply = 400, {"message": "see the test's failure"}
            if fault == "502 after the effect":
                status, reply = 502, b"<html>Bad Gateway</html>"
            if isinstance(reply, Stored):
                request.headers["Location"], reply = f"{self.storage_url}/{reply.id}?signature=secret", None
            return (
                status,
                reply if isinstance(reply, bytes) else json.dumps(reply).encode() if reply is not None else b"",
                fault,
            )

    def _storage(self, request):
        assert request.authorization is None, "the token followed a redirect"
        if request.method == "POST":  # from the stand-in for actions/upload-artifact
            return 201, self.add_artifact(int(request.query["run"]), request.query["name"], request.body)
        return 200, self.blobs[int(request.path[1:])]

    def _operation(self, request):
        if request.authorization != f"Bearer {TOKEN}":
            raise Failure(401, "Bad credentials")
        path = request.path.removeprefix(API_PREFIX)
        for method, route, pattern, permission, function in ROUTES:
            if method == request.method and (match := pattern.fullmatch(path)):
                assert (request.host == "uploads") == (function.__name__ == "upload_asset")
                if self.checked:
                    description.check_request(method, route, request.query, request.body)
                if permission and not self.may(permission):
                    raise Failure(403, "Resource not accessible by integration")
                named = {
                    key: unquote(value) for key, value in match.groupdict().items() if key not in ("owner", "repo")
                }
                status, reply = function(self, request, **named)
                return status, description.checked_reply(method, route, status, reply) if self.checked else reply
        raise AssertionError(f"the fake has no {request.method} {path}")

    def _start(self, host):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.hub, server.host = self, host
        threading.Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        return server


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        address, host = urlsplit(self.path), self.server.host
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(
            host,
            self.command,
            address.path,
            dict(parse_qsl(address.query)),
            self.headers.get("Accept"),
            self.headers.get("Authorization"),
            json.loads(body) if body and host == "api" else body,
            origin=f"http://{self.headers['Host']}",
        )
        status, content, fault = self.server.hub.answer(request)
        if fault == "dropped after the effect":
            return
        self.send_response(status)
        for name, value in {**request.headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut off" else content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        pass
