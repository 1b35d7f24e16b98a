"""Bytes and text from and to the disk."""

import glob
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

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
    try:
        path = root / Path(pattern).expanduser()
        if path.is_dir():
            found = [file for file in path.rglob("*") if kind_of(file) in kinds and not _is_hidden(file, path)]
        elif path.exists():
            return [path]
        else:
            found = [root / match for match in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
        files = sorted(file for file in found if file.is_file())
    except (OSError, ValueError, RuntimeError) as error:  # too long a name, a NUL, an unknown `~user`
        cause = getattr(error, "strerror", None) or error
        raise UnreadableFile(f"cannot look for `{pattern}`: {cause}", "Check the path.") from None
    if files:
        return files
    raise UnreadableFile(f"no file matches `{shown(path)}`", "Check the path. In a suite it starts at the suite file.")


def _is_hidden(file: Path, folder: Path) -> bool:
    """Editors keep copies in hidden files and folders, and a copy of a run would count as another trial."""
    return any(part.startswith(".") for part in file.parts[len(folder.parts) :])


def _open_at_once(path: str, flags: int) -> int:
    """Opening a named pipe would wait for a writer, perhaps for ever."""
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    damaged: tuple[type[Exception], ...] = (OSError,)
    try:
        with open(path, "rb", buffering=limits.MB, opener=_open_at_once) as file:
            if path.suffix.lower() == ".gz":
                import gzip
                import zlib

                damaged = (OSError, EOFError, zlib.error)
                with gzip.open(file) as unpacked:
                    yield cast(BinaryIO, unpacked)
            elif path.is_fifo() and not cast(io.BufferedReader, file).peek(1):
                raise OSError("it is a pipe that nothing writes to")
            else:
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
            "Split it. Runs and cases can also be saved as JSONL, which is read a line at a time.",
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


class _Draft(io.FileIO):
    """Remembers a failed write, so that a block which catches the error cannot publish half a file."""

    fault: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.fault = error
            raise


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Whatever happens, the path holds either what it held before or all that the block wrote."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with io.BufferedWriter(raw := _Draft(draft, "xb")) as file:
                yield file
            if raw.fault:
                raise raw.fault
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
