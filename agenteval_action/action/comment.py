"""The one comment that a suite keeps on a pull request. Its first line remembers what a later run needs to know."""

import re
from dataclasses import dataclass, field

from agenteval_action.action.event import PullRequest
from agenteval_action.action.job import Outcome
from agenteval_action.github.client import Client, Refused
from agenteval_action.github.posts import Author

READ, WRITE = "pull-requests: read", "pull-requests: write"


@dataclass(slots=True)
class Comment:
    id: int
    started: int = 0  # of the run that wrote it
    approved: list[str] = field(default_factory=list)


class Thread:
    def __init__(self, client: Client, author: Author, pull: PullRequest, key: str) -> None:
        self._client, self._author, self._pull = client, author, pull
        self._marker = f"<!-- agenteval:{key} "
        self._comments = f"issues/{pull.number}/comments"

    def ours(self) -> Comment | None:
        found = self._author.find(self._client.pages(self._comments, needs=READ), self._marker)
        if not found:
            return None
        state = re.match(r"started=(\d+) approved=([\w,]*) -->", found["body"].removeprefix(self._marker))
        return Comment(found["id"], int(state[1]), re.findall(r"\w+", state[2])) if state else Comment(found["id"])

    def post(self, outcome: Outcome, started: int, when: str) -> str:
        """Create or update the comment, and say what was done."""
        return self._client.converge(lambda: self._post(outcome, started, when))

    def _post(self, outcome: Outcome, started: int, when: str) -> str:
        old = self.ours()
        if not old and when == "on-change" and not outcome.changed:
            return "Nothing changed, so there is no comment."
        if old and old.started > started:
            return "A later run has commented already."
        if self._has_newer_commit():
            return "The pull request has a newer commit, so the comment is left to that commit's run."
        # A run that could not review the suite knows of no approval, and must not wipe out those that were given.
        approved = (old.approved if old else []) if outcome.approved is None else outcome.approved
        body = f"{self._marker}started={started} approved={','.join(approved)} -->\n{outcome.body}"
        if old:
            self._client.send("PATCH", f"issues/comments/{old.id}", needs=WRITE, body=body)
            return "Updated the comment."
        posted = self._client.send("POST", self._comments, needs=WRITE, body=body)
        # Opening a pull request with a label starts two runs at once, and both may have found no comment.
        if (first := self.ours()) and first.id != posted["id"]:
            self._client.delete(f"issues/comments/{posted['id']}", needs=WRITE)
            return self._post(outcome, started, when)
        return "Posted the comment."

    def _has_newer_commit(self) -> bool:
        try:
            return bool(self._client.get(f"pulls/{self._pull.number}", needs=READ)["head"]["sha"] != self._pull.head)
        except Refused:  # the order in which the runs started still guards the comment
            return False
