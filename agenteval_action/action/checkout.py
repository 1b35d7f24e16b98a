"""What git knows about the caller's checkout. A workspace that is no repository gives empty answers."""

import os
import shutil
import subprocess
from pathlib import Path


def root_of(path: Path) -> Path:
    return _root_as_written(path).resolve()


def path_in_repository(path: Path) -> str | None:
    """As it is written. A pull request can make a link of it, and so choose what it resolves to."""
    written, root = _absolute(path), _root_as_written(path)
    return written.relative_to(root).as_posix() if written.is_relative_to(root) else None


def merged_into(root: Path, head: str) -> str | None:
    """The commit that the checkout merges `head` into. The event's own base can be older than that."""
    headers = _git(root, "cat-file", "commit", "HEAD").partition("\n\n")[0].splitlines()
    parents = [line.removeprefix("parent ") for line in headers if line.startswith("parent ")]
    return parents[0] if parents[1:] == [head] else None


def are_as_committed(root: Path, files: list[Path]) -> bool:
    """False if an earlier step of the job made or changed any of them."""
    tracked, modified = (set(_git(root, "ls-files", "-z", flag).split("\0")) for flag in ("--cached", "--modified"))
    return {root / name for name in tracked - modified}.issuperset(files)


def _root_as_written(path: Path) -> Path:
    """actions/checkout can put the repository below the workspace."""
    workspace = Path.cwd()
    folders = (each for each in _absolute(path).parents if not (each.is_relative_to(workspace) and each.is_symlink()))
    return next((folder for folder in folders if (folder / ".git").exists()), workspace)


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _git(root: Path, *arguments: str) -> str:
    if not (git := shutil.which("git")):
        return ""
    done = subprocess.run([git, "-C", root, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")
