"""Fetches the base branch's suite, and the files that it names, to compare the pull request's with."""

import glob
import posixpath
import shutil
from pathlib import Path

from agenteval_action.action import checkout
from agenteval_action.action.event import PullRequest
from agenteval_action.errors import InvalidValue, LimitExceeded, UnreadableFile
from agenteval_action.files.disk import kind_of
from agenteval_action.github.client import Client
from agenteval_action.github.contents import Snapshot
from agenteval_action.suite import referenced_files
from agenteval_action.suite.accepted import accepted_path
from agenteval_action.suite.case_files import CASE_KINDS


def fetch_base_suite(client: Client, pull: PullRequest, suite: Path, destination: Path) -> Path | None:
    """None if the base branch has no suite at that path."""
    root = checkout.root_of(suite)
    if not suite.resolve().is_relative_to(root):
        return None
    path = suite.resolve().relative_to(root)
    snapshot = Snapshot(client, checkout.merged_into(root, pull.head) or pull.base, root, destination)
    if not snapshot.copy_file(path.as_posix()):
        return None
    try:
        references = referenced_files(destination / path)
    except (UnreadableFile, InvalidValue, LimitExceeded):
        references = []  # the comparison reports it
    for reference in references:
        pattern = posixpath.normpath(posixpath.join(path.parent.as_posix(), reference))
        if pattern.startswith(("/", "../")):
            continue
        is_one_file = kind_of(Path(pattern)) in CASE_KINDS and glob.escape(pattern) == pattern
        found = snapshot.copy_file(pattern) if is_one_file else snapshot.copy_matches(pattern)
        if not found and root / pattern != accepted_path(root / path):
            _copy_generated(root, pattern, destination)
    return destination / path


def _copy_generated(root: Path, pattern: str, destination: Path) -> None:
    """What the base suite names and no commit holds is made by an earlier step, or comes from a submodule."""
    for match in glob.glob(pattern, root_dir=root, recursive=True):  # noqa: PTH207
        (destination / match).parent.mkdir(parents=True, exist_ok=True)
        if (root / match).is_dir():
            shutil.copytree(root / match, destination / match, dirs_exist_ok=True)
        else:
            shutil.copyfile(root / match, destination / match)
