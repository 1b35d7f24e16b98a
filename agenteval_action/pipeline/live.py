"""Starts the suite's agent, behind the stand-in model if it has one, and saves the runs that it makes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from agenteval_action.agents import Runner, open_runner
from agenteval_action.errors import InvalidValue
from agenteval_action.files.disk import atomic_file
from agenteval_action.masking import Masker
from agenteval_action.memory import expect_garbage
from agenteval_action.model.case import Case
from agenteval_action.model.stand_in import Mode
from agenteval_action.model.suite import Suite

SAVED_RUNS = "runs.jsonl"


@contextmanager
def start_agent(
    suite: Suite, cases: Sequence[Case], mode: Mode, environ: Mapping[str, str], masker: Masker, record: bool = False
) -> Iterator[Runner]:
    settings = suite.settings
    suite.require_variables("agent")
    if settings.agent is None:
        remedy = "Add `agent` or `runs` to the suite, or pass `--runs`."
        raise InvalidValue("the suite has neither an agent nor recorded runs", remedy, suite.locate([]))
    for case in cases:
        if case.input is None and case.turns is None:
            raise InvalidValue(
                f"case `{case.id}` has nothing to send the agent", "Add `input` or `turns`.", case.location
            )
    expect_garbage()
    with ExitStack() as stack:
        new_lane = None
        if settings.model:
            from agenteval_action.stand_in import open_stand_in

            if mode == "live" or record:
                suite.require_variables("model")
            stand_in = open_stand_in(settings.model, mode, suite.root, cases, environ, masker, record, suite.path)
            try:
                new_lane = stack.enter_context(stand_in).new_lane
            except InvalidValue as error:
                raise error.at(suite.locate(["model"])) from None
        yield stack.enter_context(open_runner(settings.agent, suite.root, environ, masker, new_lane))


@contextmanager
def saving_runs(out: Path, masker: Masker) -> Iterator[Callable[[dict[str, Any], dict[str, float | None]], None]]:
    """Runs cost money, so those made are kept even if the rest is interrupted or refused."""
    stopped: BaseException | None = None
    with atomic_file(out / SAVED_RUNS) as file:

        def save(record: dict[str, Any], scores: dict[str, float | None]) -> None:
            masked = masker.data(record, limit=None) | {"case": record["case"]}
            if masked != record:
                masked.setdefault("agenteval", {})["unmasked_scores"] = scores
            file.write(to_json(masked, inf_nan_mode="null", fallback=str) + b"\n")

        try:
            yield save
        except BaseException as error:
            if not file.tell():
                raise
            stopped = error
    if stopped:
        raise stopped
