"""Finds releases, and reads and replaces their assets."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from urllib.parse import quote

from agenteval_action.errors import GitHubError
from agenteval_action.github.client import Client, Json

READ, WRITE = "contents: read", "contents: write"
LISTED = 1000  # GitHub answers 422 for a page past that
_INCOMING, _OUTGOING = "incoming-", "outgoing-"  # prefixes of the two assets while one replaces the other


def published(client: Client, tags: str = "") -> Iterator[Json]:
    """Full releases whose tag matches the glob, newest first. The one marked as latest leads if there is no glob."""
    latest = None if tags else client.find("releases/latest", needs=READ)
    if latest:
        yield latest
    listed = _listed(client, READ)
    while page := list(islice(listed, 100)):  # one at a time, as the first usually has what is wanted
        others = [
            release
            for release in page
            if not (release["draft"] or release["prerelease"] or (latest and latest["id"] == release["id"]))
            and fnmatchcase(release["tag_name"], tags or "*")
        ]
        yield from sorted(others, key=lambda release: (release["published_at"] or "", release["id"]), reverse=True)


def by_tag(client: Client, tag: str) -> Json | None:
    """The published one, or else a draft, which only the list has."""
    return client.wait_for(
        lambda: (
            client.find(f"releases/tags/{quote(tag, safe='')}", needs=WRITE)
            or next((release for release in _listed(client, WRITE) if release["tag_name"] == tag), None)
        )
    )


def _listed(client: Client, needs: str) -> Iterator[Json]:
    return islice(client.pages("releases", needs=needs), LISTED)


def find_asset(release: Json, name: str) -> Json | None:
    """The asset, even if a replacement was cut off halfway."""
    whole = {asset["name"]: asset for asset in release["assets"] if asset["state"] == "uploaded"}
    return whole.get(name) or whole.get(_OUTGOING + name)


def download(client: Client, asset: Json) -> bytes:
    return client.download(f"releases/assets/{asset['id']}", needs=READ, accept="application/octet-stream")


def attach(client: Client, release_id: int, name: str, content: bytes) -> None:
    """Add or replace an asset. Whichever request fails, `find_asset` still finds the old one or the new one."""

    def upload() -> tuple[Json | None, Json]:
        release = client.get(f"releases/{release_id}", needs=WRITE)
        old = find_asset(release, name)
        for leftover in release["assets"]:
            if leftover is not old and leftover["name"] in (name, _INCOMING + name, _OUTGOING + name):
                _delete(client, leftover)
        url = release["upload_url"].partition("{")[0]
        return old, client.upload(url, _INCOMING + name if old else name, content, needs=WRITE)

    old, new = client.converge(upload)
    if not old:
        return
    _rename(client, old, _OUTGOING + name)
    try:
        _rename(client, new, name)
    except GitHubError:
        with suppress(GitHubError):
            _rename(client, old, name)
        raise
    with suppress(GitHubError):  # the next replacement clears it away
        _delete(client, old)


def _rename(client: Client, asset: Json, name: str) -> None:
    client.send("PATCH", f"releases/assets/{asset['id']}", needs=WRITE, name=name)


def _delete(client: Client, asset: Json) -> None:
    client.delete(f"releases/assets/{asset['id']}", needs=WRITE)
