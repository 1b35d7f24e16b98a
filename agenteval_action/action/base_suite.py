"""Fetches the base branch's suite, and the files that it names, to compare the pull request's with."""

import glob
import posixpath
import shutil
from collections.abc import Callable
from pathlib import Path

from agenteval_action.action import checkout
from agenteval_action.action.event import PullRequest
from agenteval_action.errors import AgentEvalError, InvalidValue, LimitExceeded, UnreadableFile
from agenteval_action.files.disk import kind_of
from agenteval_action.github.client import Client
from agenteval_action.github.contents import Snapshot
from agenteval_action.suite import load_suite, referenced_files
from agenteval_action.suite.accepted import accepted_path
from agenteval_action.suite.case_files import CASE_KINDS


def fetch_base_suite(client: Client, pull: PullRequest, suite: Path, destination: Path) -> Path | None:
    """None if the base branch has no suite at that path."""
    root, path = checkout.root_of(suite), checkout.path_in_repository(suite)
    snapshot = Snapshot(client, checkout.merged_into(root, pull.head) or pull.base, root, destination)

    def copy(pattern: str, copier: Callable[[str], bool]) -> bool:
        if copier(pattern):
            return True
        real = _behind_linked_folders(root, pattern, destination)
        return real != pattern and copier(real)

    if path is None or not copy(path, snapshot.copy_file):
        return None
    try:
        references = referenced_files(destination / path)
    except (UnreadableFile, InvalidValue, LimitExceeded):
        references = []  # the comparison reports it
    for reference in references:
        pattern = posixpath.normpath(posixpath.join(posixpath.dirname(path), reference))
        if pattern.startswith(("/", "../")):
            continue
        is_one_file = kind_of(Path(pattern)) in CASE_KINDS and glob.escape(pattern) == pattern
        found = copy(pattern, snapshot.copy_file if is_one_file else snapshot.copy_matches)
        if not found and root / pattern != accepted_path(root / path):
            _copy_generated(root, pattern, destination)
    return destination / path


def name_on_base(client: Client, pull: PullRequest, suite: Path, destination: Path) -> str:
    """For a suite that the pull request has made unreadable. Empty if the base branch's cannot be read either."""
    try:
        base_suite = fetch_base_suite(client, pull, suite, destination / "base")
        return load_suite(base_suite, False, {}).settings.name if base_suite else ""
    except AgentEvalError:
        return ""


def _behind_linked_folders(root: Path, pattern: str, destination: Path) -> str:
    """GitHub follows a link to a file, but none to a folder. Those on the way are made again in the copy."""
    *folders, name = pattern.split("/")
    real = Path()
    for folder in folders:
        real /= folder
        if (root / real).is_symlink() and (target := (root / real).resolve()).is_relative_to(root):
            link, real = destination / real, target.relative_to(root)
            link.parent.mkdir(parents=True, exist_ok=True)
            (destination / real).mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.symlink_to(destination / real, target_is_directory=True)
    return (real / name).as_posix()


def _copy_generated(root: Path, pattern: str, destination: Path) -> None:
    """What the base suite names and no commit holds is made by an earlier step, or comes from a submodule."""
    for match in glob.glob(pattern, root_dir=root, recursive=True):  # noqa: PTH207
        (destination / match).parent.mkdir(parents=True, exist_ok=True)
        if (root / match).is_dir():
            shutil.copytree(root / match, destination / match, dirs_exist_ok=True)
        else:
            shutil.copyfile(root / match, destination / match)
