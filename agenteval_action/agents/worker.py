"""A script for the user's own interpreter: it loads their function and calls it once for each line of stdin.

It runs on Python 3.9 with only the standard library, and many start at once, so it avoids slow imports.
"""
# ruff: noqa: E402, PTH100, PTH109, PTH110, PTH118, PTH119, PTH120, PTH123

from __future__ import annotations

import os
import sys

# Python put this folder first on the path, where our files would hide the user's.
HERE = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != HERE]

import importlib
import importlib.util
import json
import types
import warnings
from collections.abc import Awaitable
from functools import cache, reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

EXTRAS = ("history", "conversation", "case", "trial")


def main() -> None:
    requests, replies = take_pipes()
    serialiser = os.path.join(os.path.dirname(HERE), "traces", "framework_objects.py")
    to_plain = load_file("_agenteval_framework_objects", serialiser).to_plain

    def send(**message: str) -> None:
        replies.write(b"\x1e" + json.dumps(message).encode() + b"\n")
        replies.flush()

    try:
        function = load_function(sys.argv.pop())
        extras = declared_extras(function)
    except Exception as error:
        send(traceback=describe(error))
        return
    send(reply="")
    for line in requests:
        request = json.loads(line)
        try:
            value = to_plain(finish(function(request["input"], **{name: request[name] for name in extras})))
            reply = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        except Exception as error:
            send(traceback=describe(error))
        else:
            send(reply=reply)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move our pipes out of reach of `print` and `input`, of C code and of child processes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def load_file(name: str, path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_function(target: str) -> Any:
    source, _, name = target.rpartition(":")
    sys.path.insert(0, os.getcwd())
    module = load_path(os.path.abspath(source)) if source.endswith(".py") else importlib.import_module(source)
    function = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"`{name}` is a {type(function).__name__}, not a function")
    return function


def load_path(path: str) -> Any:
    """Both kinds of import work in the file: of its neighbours by name, and relative ones within a package."""
    folder, file = os.path.split(path)
    names = [file[:-3]]
    while os.path.exists(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder, package = os.path.split(folder)
        names.insert(0, package)
    sys.path.insert(0, folder)
    if len(names) == 1:
        return load_file(names[0] if names[0] not in sys.modules else "_agenteval_agent", path)
    sys.path.append(os.path.dirname(path))
    return importlib.import_module(".".join(names))


def declared_extras(function: Any) -> list[str]:
    if type(function) is types.FunctionType and not vars(function):  # no decorator has given it another signature
        code = function.__code__
        return [name for name in EXTRAS if name in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]]
    from inspect import signature

    try:
        after_input = list(signature(function).parameters)[1:]
    except ValueError:  # some built-in functions do not say
        return []
    return [name for name in EXTRAS if name in after_input]


def finish(value: Any) -> Any:
    """Await a coroutine, and read a stream to its end."""
    if isinstance(value, types.AsyncGeneratorType):
        value = collect(value)
    if isinstance(value, Awaitable):
        value = event_loop().run_until_complete(value)
    return joined(list(value)) if isinstance(value, types.GeneratorType) else value


async def collect(stream: Any) -> Any:
    return joined([piece async for piece in stream])


def joined(pieces: list[Any]) -> Any:
    return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else pieces


@cache
def event_loop() -> Any:
    """One loop for all calls, since clients keep connections in it. It is the module's own, if that made one."""
    import asyncio

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            loop = asyncio.get_event_loop()
        except RuntimeError:
            loop = None
    if loop is None or loop.is_closed():
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
    return loop


def describe(error: BaseException) -> str:
    """The traceback, from the user's first frame."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(("__main__", "importlib", "asyncio")):
        frames = frames.tb_next
    return "\n" + "".join(traceback.format_exception(type(error), error, frames))


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:  # such as `sys.exit`; a normal exit would wait for the agent's threads
        os.write(2, describe(error).encode(errors="replace"))
        os._exit(error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else 1)
