"""A user's own metric, `module:function` under the suite's `metrics`. Its code is first run when it scores."""

import importlib
import inspect
import numbers
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from agenteval_action.errors import InvalidValue, Location, describe_exception, did_you_mean
from agenteval_action.files.digests import digest
from agenteval_action.files.disk import shown
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.metrics.base import Metric, Subject
from agenteval_action.metrics.custom_source import Source, module_file, read_source
from agenteval_action.model.case import Case
from agenteval_action.model.figures import figure
from agenteval_action.model.score import Reason, Score
from agenteval_action.model.tools import Toolset

FLOOR = 100


def custom_metric(spec: str, root: Path) -> Metric:
    module, _, name = spec.rpartition(":")
    if not all(part.isidentifier() for part in (*module.split("."), name)) or module.endswith(".py"):
        remedy = "Write `module:function`, such as `checks.tone:is_polite` for checks/tone.py in the suite's folder."
        raise InvalidValue(f"the metric `{spec}` does not name a function", remedy)
    if name in FREE_METRICS:
        raise InvalidValue(f"the metric `{spec}` has the name of a built-in one", "Rename the function.")
    function = _UserFunction(root, module, name)
    return Metric(name, FLOOR, function.basis, function.score, listed_only=True)


class _UserFunction:
    def __init__(self, root: Path, module: str, name: str) -> None:
        self._root, self._module, self._name = root.resolve(), module, name

    def basis(self, case: Case, toolset: Toolset) -> Any:
        given = (case.expect, case.context, case.tags) if self._source.may_read_case else None
        return self._source.digest, given, toolset.error_pattern

    def score(self, subject: Subject) -> Score:
        function, parameters = self._loaded
        try:
            returned = function(*(subject.run, subject.case)[:parameters])
            if inspect.iscoroutine(returned):
                import asyncio

                returned = asyncio.run(returned)
        except (Exception, SystemExit) as error:
            return Score(error=f"`{self._name}` raised `{describe_exception(error)}` at {self._place_of(error)}.")
        return _as_score(self._name, returned)

    @cached_property
    def _source(self) -> Source:
        return read_source(self._root, self._module, self._name)

    @cached_property
    def _place(self) -> Location:
        return Location(shown(module_file(self._root, self._module)))

    @cached_property
    def _loaded(self) -> tuple[Callable[..., Any], int]:
        """The function, and how many of the run and the case it takes."""
        module = self._import()
        function = getattr(module, self._name, None)
        if not callable(function):
            names = [name for name, value in vars(module).items() if inspect.isfunction(value)]
            remedy = did_you_mean(self._name, names) if names else "Define it there."
            raise InvalidValue(f"there is no metric function `{self._name}`", remedy, self._place)
        parameters = inspect.signature(function).parameters.values()
        needed = [p for p in parameters if p.name == "case" or (p.default is p.empty and p.kind < p.VAR_POSITIONAL)]
        if not parameters or len(needed) > 2:
            remedy = f"Define it as `{self._name}(run)` or `{self._name}(run, case)`."
            raise InvalidValue(f"the metric `{self._name}` has the wrong parameters", remedy, self._place)
        return function, max(len(needed), 1)

    def _import(self) -> ModuleType:
        if not module_file(self._root, self._module).is_file():
            cause = f"there is no module `{self._module}` for the metric `{self._name}`"
            raise InvalidValue(cause, "Its path starts at the suite's folder.", self._place)
        # Under a package of its own, the module cannot be mistaken for a library or for another suite's.
        package = ModuleType(f"_agenteval_suite_{digest(str(self._root), self._source.digest)}")
        package.__path__ = [str(self._root)]
        sys.modules.setdefault(package.__name__, package)
        if str(self._root) not in sys.path:
            sys.path.append(str(self._root))  # last, so that it can import its neighbours and they hide no library
        importlib.invalidate_caches()
        try:
            return importlib.import_module(f"{package.__name__}.{self._module}")
        except (Exception, SystemExit) as error:
            remedy = "Correct the module."
            if isinstance(error, ImportError):
                remedy = "A metric runs in the same Python as `agenteval`, and can import only what is installed there."
            cause = f"the metric `{self._name}` cannot be loaded: {describe_exception(error)}"
            raise InvalidValue(cause, remedy, self._place_of(error)) from None

    def _place_of(self, error: BaseException) -> Location:
        """The last line of the metric's own file that the error passed through."""
        file = str(module_file(self._root, self._module))
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        return self._place._replace(line=lines[-1] if lines else getattr(error, "lineno", None))


def _as_score(name: str, returned: Any) -> Score:
    value, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
    if value is None:
        return Score()
    if isinstance(value, bool):
        value = 100 * value
    if not isinstance(value, numbers.Real) or value < 0 or not value <= 100:  # NaN fails the last
        wanted = "True, False, a number from 0 to 100, one of those with a reason, or None"
        return Score(error=f"`{name}` returned `{value}` ({type(value).__name__}). It must return {wanted}.")
    score = Score(float(value), {"reason": str(reason)} if reason else {})
    if value < 100:
        text = str(reason) if reason else f"`{name}` gave the run {figure(score.value)}."
        score.reasons.append(Reason(f"`{name}` found fault", text))
    return score
