"""Finds the artifacts of workflow runs, and reads single files from them."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from agenteval_action import limits
from agenteval_action.errors import GitHubError, LimitExceeded, UnreadableFile
from agenteval_action.github.client import Client, Json, Refused

READ = "actions: read"
# Other events can run code that no maintainer has merged, even under the default branch's name.
TRUSTED_EVENTS = ("push", "schedule", "workflow_dispatch")


def of_run(client: Client, run_id: int) -> list[Json]:
    listed = client.pages(f"actions/runs/{run_id}/artifacts", needs=READ, key="artifacts")
    # Each attempt of a run may leave one under the same name, and the last counts.
    newest = {artifact["name"]: artifact for artifact in sorted(listed, key=lambda artifact: artifact["id"])}
    return [artifact for artifact in newest.values() if not artifact["expired"]]


def trusted(client: Client, name: str, branch: str) -> Iterator[Json]:
    """Those that the repository's own branch made, newest run first. A fork's branch can have the same name."""
    candidates = [
        artifact
        for artifact in client.pages("actions/artifacts", needs=READ, key="artifacts", name=name)
        if not artifact["expired"]
        and (run := artifact.get("workflow_run"))
        and run.get("head_repository_id") == run["repository_id"]
        and run["head_branch"] == branch
    ]
    for artifact in sorted(candidates, key=lambda each: (each["workflow_run"]["id"], each["id"]), reverse=True):
        with _known_to_exist():
            event = client.get(f"actions/runs/{artifact['workflow_run']['id']}", needs=READ)["event"]
        if event in TRUSTED_EVENTS:
            yield artifact


def read_files(client: Client, artifact: Json, *names: str) -> dict[str, bytes]:
    """Those of the named files that it has. Nothing is unpacked to the disk, so its paths can lead nowhere."""
    with _known_to_exist():
        packed = client.download(f"actions/artifacts/{artifact['id']}/zip", needs=READ)
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return {name: _unpack(archive, name) for name in names if name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UnreadableFile(
            f"the artifact `{artifact['name']}` is not a whole zip file", "Run the job that made it again."
        ) from None


@contextmanager
def _known_to_exist() -> Iterator[None]:
    """The listing took the same permission, so a refusal now is a fault, which must not pass for "there is none"."""
    try:
        yield
    except Refused as error:
        raise GitHubError(error.cause, "Run the job again.", error.status) from None


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    # zipfile bounds what it unpacks at a time for these methods alone.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(name) as file:
        content = file.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise LimitExceeded(
            f"`{name}` in an artifact is over the limit of {limits.DOCUMENT_BYTES // limits.MB} MB", "Split the suite."
        )
    return content
