"""Copies some files of another commit to the disk, as data: nothing is checked out or run."""

import hashlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from agenteval_action.files.disk import write_atomically
from agenteval_action.github.client import Client, Json, Refused

READ = "contents: read"


class Snapshot:
    """Paths start at the repository's root. `checkout` spares the download of files that are the same there."""

    def __init__(self, client: Client, commit: str, checkout: Path, destination: Path) -> None:
        self._client = client
        self._commit = commit
        self._checkout = checkout
        self._destination = destination
        self._trees: dict[str, list[Json]] = {}

    def copy_file(self, path: str) -> bool:
        """False if the commit has no such file."""
        try:
            content = self._client.download(
                f"contents/{quote(path)}", needs=READ, accept="application/vnd.github.raw+json", ref=self._commit
            )
        except Refused as error:
            if error.status != 404:
                raise
            self._entries(self._commit)  # a commit that the token cannot see is a 404 too
            return False
        write_atomically(self._destination / path, content)
        return True

    def copy_matches(self, pattern: str) -> bool:
        """Copy what a glob matches, folders with all that they hold. False if it matches nothing."""
        matches = dict(self._walk(self._commit, "", pattern.split("/")))
        for path, blob in matches.items():
            local = self._checkout / path
            if local.is_file() and _blob_id(content := local.read_bytes()) == blob:
                write_atomically(self._destination / path, content)
            else:
                self.copy_file(path)
        return bool(matches)

    def _walk(self, tree: str, folder: str, parts: list[str]) -> Iterator[tuple[str, str]]:
        part, *rest = parts
        if part == "**" and rest:
            yield from self._walk(tree, folder, rest)
        for entry in self._entries(tree):
            if not fnmatchcase(entry["path"], part):
                continue
            path = folder + entry["path"]
            if entry["type"] == "tree":
                yield from self._walk(entry["sha"], f"{path}/", parts if part == "**" else rest or ["**"])
            elif entry["type"] == "blob" and not rest:
                yield path, entry["sha"]

    def _entries(self, tree: str) -> list[Json]:
        if tree not in self._trees:
            self._trees[tree] = self._client.get(f"git/trees/{tree}", needs=READ)["tree"]
        return self._trees[tree]


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
