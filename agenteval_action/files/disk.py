"""Bytes and text from and to the disk."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from agenteval_action import limits
from agenteval_action.errors import LimitExceeded, Location, UnreadableFile, UnwritableFile

_BOM = b"\xef\xbb\xbf"


def shown(path: Path) -> str:
    """The path as reports give it: from the working folder if it lies below, and with forward slashes."""
    absolute = Path(os.path.normpath(path.absolute()))
    return (absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else path).as_posix()


def kind_of(path: Path) -> str:
    """The suffix that tells the format, such as `.jsonl` for `RUNS.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_files(pattern: str, root: Path, kinds: Iterable[str]) -> list[Path]:
    """The files that a path, a folder or a glob names. Finding none is an error."""
    path = root / Path(pattern).expanduser()
    if path.is_dir():
        found = [file for file in path.rglob("*") if kind_of(file) in kinds and not file.name.startswith(".")]
    elif path.exists():
        return [path]
    else:
        found = [root / match for match in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
    if files := sorted(file for file in found if file.is_file()):
        return files
    raise UnreadableFile(f"no file matches `{shown(path)}`", "Check the path. In a suite it starts at the suite file.")


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    damaged: tuple[type[Exception], ...] = (OSError,)
    try:
        if path.suffix.lower() == ".gz":
            import gzip
            import zlib

            damaged = (OSError, EOFError, zlib.error)
            with gzip.open(path) as unpacked:
                yield cast(BinaryIO, unpacked)
        else:
            with path.open("rb", buffering=limits.MB) as file:
                yield file
    except damaged as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableFile(
            f"cannot read the file: {cause}", "Check the path, and that the file is whole.", Location(shown(path))
        ) from None


def read_bytes(path: Path, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    with _opened(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise LimitExceeded(
            f"the file is over the limit of {limit // limits.MB} MB",
            "Split it, or save it as JSONL, which is read a line at a time.",
            Location(shown(path)),
        )
    return data.removeprefix(_BOM)


def decode(data: bytes, start: Location) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = (start.line or 1) + data.count(b"\n", 0, error.start)
        raise UnreadableFile(
            "the text is not UTF-8", "Save the file with the UTF-8 encoding.", Location(start.file, line)
        ) from None


def read_text(path: Path, limit: int = limits.DOCUMENT_BYTES) -> str:
    return decode(read_bytes(path, limit), Location(shown(path)))


def read_lines(path: Path) -> Iterator[tuple[bytes, Location]]:
    """The lines that are not blank, one at a time."""
    name = shown(path)
    with _opened(path) as file:
        packed = path.suffix.lower() == ".gz"
        allowance = max(limits.DOCUMENT_BYTES, path.stat().st_size * limits.DECOMPRESSION_RATIO)
        number = 0
        while line := file.readline(limits.LINE_BYTES + 1):
            number += 1
            if len(line) > limits.LINE_BYTES:
                raise LimitExceeded(
                    f"the line is over the limit of {limits.LINE_BYTES // limits.MB} MB",
                    "Write one run a line, and leave out large attachments.",
                    Location(name, number),
                )
            line = line.removeprefix(_BOM)
            blank = not line or line.isspace()
            # A blank line is charged as a full one would be, since it takes about as long.
            allowance -= 256 if blank else len(line)
            if packed and allowance < 0:
                raise LimitExceeded(
                    f"the file unpacks to more than {limits.DECOMPRESSION_RATIO} times its size",
                    "If that is as it should be, unpack it first.",
                    Location(name, number),
                )
            if not blank:
                yield line, Location(name, number)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Whatever happens, the path holds either what it held before or all that the block wrote."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def write_atomically(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    if isinstance(content, str):
        content = content.encode(errors="replace")
    with atomic_file(path) as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def unwritable(path: Path, error: OSError) -> UnwritableFile:
    return UnwritableFile(
        f"cannot write the file: {error.strerror}",
        "Free some space, or choose a folder that you may write to.",
        Location(shown(path)),
    )
