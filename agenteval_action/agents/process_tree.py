"""Starts a process so that it can be ended with everything that it starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def start_tree(command: str | list[str], root: Path, environ: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """A string is a shell line. In a group of its own, the agent does not see our Ctrl-C and report it as a crash."""
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=root,
        env={"PYTHONIOENCODING": "utf-8", **environ},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def end_tree(process: subprocess.Popen[bytes]) -> None:
    running = process.returncode is None
    if sys.platform == "win32":
        if running:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    # Browsers and MCP servers are started in sessions of their own, out of the group's reach.
    for pid in [process.pid, *(_descendants(process.pid) if running else ())]:
        for kill in (os.killpg, os.kill) if running else (os.killpg,):
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)


def _descendants(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in _parents():
        children.setdefault(parent, []).append(pid)
    found = [ancestor]
    for pid in found:
        found += children.pop(pid, ())
    return found[1:]


def _parents() -> list[tuple[int, int]]:
    if sys.platform != "linux":
        table = subprocess.run(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False).stdout
        return [(int(pid), int(parent)) for pid, parent in map(bytes.split, table.splitlines())]
    pairs = []  # slim containers have no `ps`
    for folder in Path("/proc").iterdir():
        if folder.name.isdecimal():
            with suppress(OSError, IndexError):
                pairs.append((int(folder.name), int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])))
    return pairs
