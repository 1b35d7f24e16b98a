"""`${NAME}` in the `agent`, `model` and `judge` settings. `$${NAME}` stays as `${NAME}`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from agenteval_action.errors import InvalidValue
from agenteval_action.files.validation import Locate
from agenteval_action.files.yaml_text import plain_scalar
from agenteval_action.masking import Masker

_VARIABLE = r"(\$?)\$\{([A-Za-z_]\w*)\}"
_NEVER_SECRET = ("model", "mode", "nightly", "interpreter")


class Variables:
    def __init__(self, environ: Mapping[str, str], locate: Locate) -> None:
        self._environ, self._locate = environ, locate
        self.secrets: list[str] = []
        self.unset: dict[str, InvalidValue] = {}

    def replace_in(self, written: dict[str, Any]) -> dict[str, Any]:
        sections = {key: self._replace(written[key], (key,)) for key in ("agent", "model", "judge") if key in written}
        if "agent" in self.unset:  # its address or command cannot be checked, and recorded runs do without it
            sections["agent"] = None
        return written | sections

    @contextmanager
    def kept_out_of_errors(self) -> Iterator[None]:
        """An error quotes a value that does not fit its setting."""
        try:
            yield
        except InvalidValue as error:
            error.cause = Masker(self.secrets).mask(error.cause)
            raise

    def _replace(self, value: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, dict):
            return {key: self._replace(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._replace(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value
        text = re.sub(_VARIABLE, lambda match: match[0][1:] if match[1] else self._look_up(match[2], path), value)
        number = plain_scalar(text)
        return number if isinstance(number, int | float) and not isinstance(number, bool) else text

    def _look_up(self, name: str, path: tuple[str | int, ...]) -> str:
        # GitHub gives a missing secret as an empty variable.
        if not (value := self._environ.get(name, "").strip()):
            remedy = "Set it. In a workflow, pass it to the step under `env:`."
            error = InvalidValue(f"the environment variable `{name}` is not set", remedy, self._locate(path))
            self.unset.setdefault(str(path[0]), error)
            return f"${{{name}}}"
        if path[-1] not in _NEVER_SECRET:
            self.secrets.append(value)
        return value
