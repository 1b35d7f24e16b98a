"""Verdicts on disk: one file a request, replaced whole, so that writers need no lock and a kill breaks nothing."""

import os
import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic_core import to_json

from agenteval_action.errors import AgentEvalError, Location, UnwritableFile
from agenteval_action.files.disk import write_atomically
from agenteval_action.files.json_text import parse_json
from agenteval_action.files.validation import validate
from agenteval_action.judges.verdict import Verdict

T = TypeVar("T")

KEPT_DAYS = 30  # since an entry was last used
KEPT_ENTRIES = 100_000
KEPT_VERDICTS = 7  # of one request
_OURS = re.compile(r"\.?[0-9a-f]{64}\.json(\.\w+\.tmp)?")


@dataclass(slots=True)
class _Entry:
    verdicts: list[Verdict]  # oldest first


def cache_folder(root: Path, environ: Mapping[str, str]) -> Path:
    return Path(environ.get("AGENTEVAL_CACHE_DIR") or root / ".agenteval-cache")


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute() / "judge"
        self._lock = threading.Lock()
        self._grew = False
        self.fault: UnwritableFile | None = None

    def verdict(self, key: str) -> Verdict | None:
        """The median of the verdicts on a request, so that one stroke of luck, good or bad, does not come back."""
        verdicts = self.verdicts(key)
        if len(verdicts) < 2:
            return verdicts[0] if verdicts else None
        ranked = sorted(range(len(verdicts)), key=lambda index: verdicts[index].score)
        return verdicts[max(ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2])]

    def verdicts(self, key: str) -> list[Verdict]:
        entry = self.read(key, _Entry)
        return entry.verdicts if entry else []

    def add(self, key: str, verdict: Verdict) -> None:
        with self._lock:
            alike = [
                old for old in self.verdicts(key) if (old.model, old.settings) == (verdict.model, verdict.settings)
            ]
            self.write(key, _Entry([*alike, verdict][-KEPT_VERDICTS:]))

    def read(self, key: str, kind: type[T]) -> T | None:
        """A missing or damaged entry is a miss."""
        path = f"{self._folder}/{key}.json"
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path would cost as much as the read)
                entry = validate(kind, parse_json(file.read()), lambda _: Location(path))
        except (OSError, ValueError, AgentEvalError):
            return None
        with suppress(OSError):
            os.utime(path)
        return entry

    def write(self, key: str, entry: object) -> None:
        """A full disk costs the next run money, but must not cost this run its verdicts."""
        try:
            if not self._grew:
                write_atomically(self._folder / ".gitignore", "*\n")
            write_atomically(self._folder / f"{key}.json", to_json(entry))
            self._grew = True
        except UnwritableFile as fault:
            self.fault = fault

    def prune(self) -> None:
        if not self._grew:
            return
        used = []
        with suppress(OSError), os.scandir(self._folder) as files:
            for file in files:
                with suppress(OSError):  # another run may be pruning too
                    if _OURS.fullmatch(file.name):
                        used.append((file.stat().st_mtime, file.path))
        oldest = time.time() - KEPT_DAYS * 86400
        for rank, (moment, path) in enumerate(sorted(used, reverse=True)):
            if rank >= KEPT_ENTRIES or moment < oldest:
                with suppress(OSError):
                    Path(path).unlink()
