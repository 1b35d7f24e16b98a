"""Finds the comment or the issue that we wrote earlier."""

from collections.abc import Iterable
from functools import cached_property

from agenteval_action.github.client import Client, Json, Refused

WORKFLOW_LOGIN = "github-actions[bot]"


class Author:
    """Whoever the token stands for."""

    def __init__(self, client: Client, is_workflow_token: bool) -> None:
        self._client = client
        self._is_workflow_token = is_workflow_token

    @cached_property
    def login(self) -> str | None:
        """None for an app, which the REST API does not tell its own name."""
        if self._is_workflow_token:
            return WORKFLOW_LOGIN
        try:
            return str(self._client.get("/user", needs="metadata: read")["login"])
        except Refused:
            return None

    def find(self, posts: Iterable[Json], marker: str) -> Json | None:
        """Anyone can quote the marker, so the author must match as well."""
        marked = (post for post in posts if (post.get("body") or "").startswith(marker) and post["user"])
        return next((post for post in marked if self._is(post["user"])), None)

    def _is(self, user: Json) -> bool:
        return bool(user["login"] == self.login if self.login else user["type"] == "Bot")
