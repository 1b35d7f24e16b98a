"""The suite's `agent` settings. Their values may be secret, so no message repeats them."""

import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

from agenteval_action.model.rules import Bounds, Name, Seconds, Text, under_key

_FUNCTION = r"(?:.+\.py|[\w-]+(?:\.[\w-]+)*):(?!\d)\w+(?:\.\w+)*"


@dataclass(slots=True)
class HttpSettings:
    url: Name
    headers: dict[str, Text] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A value that comes from a CI secret often ends in a line break.
        self.url = self.url.strip()
        self.headers = {name: value.strip() for name, value in self.headers.items()}
        if not _is_url(self.url):
            raise ValueError("`url` is not an HTTP address", "Write it like `http://localhost:8000/chat`.")
        for name, value in self.headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise ValueError("a header's name is malformed", "Write each header as `Name: value`.")
            if not re.fullmatch(r"[\t -~]*", value):
                raise ValueError(f"the header `{name}` is not one line of ASCII", "Encode its value.")


@dataclass(slots=True)
class AgentSettings:
    command: Name | Annotated[list[Text], Bounds(min_length=1)] | None = None
    python: Name | None = None
    http: Annotated[HttpSettings, under_key("url")] | None = None
    interpreter: Name | None = None
    timeout: Seconds = 60
    concurrency: Annotated[int, Bounds(ge=1, le=256)] = 8

    def __post_init__(self) -> None:
        given = [f"`{kind}`" for kind in ("command", "python", "http") if getattr(self, kind) is not None]
        if len(given) != 1:
            cause = f"{' and '.join(given)} cannot be used together" if given else "nothing says how to run the agent"
            raise ValueError(cause, "Give exactly one of `command`, `python` and `http`.")
        if self.command is not None and not "".join(self.command).strip():
            raise ValueError("`command` is empty", "Write it like `python agent.py`.")
        if self.python is not None and not re.fullmatch(_FUNCTION, self.python):
            raise ValueError("`python` does not name a function", "Write `module:function` or `path/file.py:function`.")
        if self.interpreter is not None and self.python is None:
            raise ValueError("`interpreter` applies only to a `python` agent", "Remove it.")


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
