"""Starts the stand-in for a suite, and hands out its lanes."""

import glob
import re
import secrets
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from agenteval_action import patterns
from agenteval_action.errors import InvalidValue
from agenteval_action.files.disk import shown
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.stand_in import Mode, ModelSettings
from agenteval_action.stand_in.comparison import Comparer
from agenteval_action.stand_in.environment import agent_environment
from agenteval_action.stand_in.lane import Lane
from agenteval_action.stand_in.live import LiveTrial, RecordedTrial
from agenteval_action.stand_in.recordings import read_recording, recording_path
from agenteval_action.stand_in.replay import ReplayedTrial
from agenteval_action.stand_in.script import ScriptedTrial
from agenteval_action.stand_in.server import Server, serving
from agenteval_action.stand_in.trial import Trial

NewTrial = Callable[[Case], Trial]


class StandIn:
    def __init__(
        self, server: Server, new_trial: NewTrial, environ: Mapping[str, str], token: str | None, keyless: bool
    ) -> None:
        self._server = server
        self._new_trial = new_trial
        self._environ = environ
        self._keyless = keyless
        self._fixed_tokens = iter([token] if token else [])  # for the first lane, which is an `http` agent's only one

    def new_lane(self) -> Lane:
        token = next(self._fixed_tokens, None) or secrets.token_hex(16)
        address = f"{self._server.origin}/{token}"
        lane = Lane(agent_environment(address, self._environ, keyless=self._keyless), self._new_trial)
        self._server.lanes[token] = lane.handle
        return lane


@contextmanager
def open_stand_in(
    settings: ModelSettings,
    mode: Mode,
    root: Path,
    cases: Sequence[Case],
    environ: Mapping[str, str],
    masker: Masker,
    record: bool = False,
    suite: Path | None = None,
) -> Iterator[StandIn]:
    """With `record`, the provider answers whatever the mode. `suite` is named in the command to record again."""
    if settings.token and not re.fullmatch(r"[A-Za-z0-9_-]{16,}", settings.token):
        raise InvalidValue(
            "`model.token` must be 16 or more letters, digits, `-` or `_`",
            "Make one with `openssl rand -hex 16`, and pass it in as `${NAME}`.",
        )
    folder = recordings_folder(settings, root)
    live = record or mode == "live"
    with ExitStack() as stack:
        if live:
            from agenteval_action.stand_in.upstream import Upstream

            forward = stack.enter_context(closing(Upstream(settings, environ, masker))).forward

            def new_trial(case: Case) -> Trial:
                if record:
                    return RecordedTrial(case, forward, recording_path(folder, case.id), masker)
                return LiveTrial(case, forward)

            trials: NewTrial = new_trial
        elif mode == "script":
            trials = _scripted(cases)
        else:
            trials = _replayed(cases, folder, settings.ignore, masker, suite or root / "agenteval.yml")
        yield StandIn(stack.enter_context(serving(settings.port)), trials, environ, settings.token, keyless=not live)


def recordings_folder(settings: ModelSettings, root: Path) -> Path:
    folder = root / settings.recordings
    if not folder.resolve().is_relative_to(root.resolve()):
        raise InvalidValue(
            f"`model.recordings` is `{settings.recordings}`, which is outside the suite's folder",
            "Name a folder beside the suite file or below it.",
        )
    return folder


def _scripted(cases: Sequence[Case]) -> NewTrial:
    for case in cases:
        if case.script is None:
            raise InvalidValue(
                f"the case `{case.id}` has no `script`, which `mode: script` needs",
                "List the model's turns, as in `script: [{content: Hello}]`, or use `mode: replay`.",
                case.location,
            )
    return ScriptedTrial


def _replayed(cases: Sequence[Case], folder: Path, ignore: list[str], masker: Masker, suite: Path) -> NewTrial:
    for pattern in ignore:
        patterns.compile_pattern(pattern)
    comparer = Comparer(ignore, masker)
    paths = {case.id: recording_path(folder, case.id) for case in cases}
    recordings = {case_id: read_recording(path) for case_id, path in paths.items() if path.exists()}
    command = ["agenteval", "record", *([] if shown(suite) == "agenteval.yml" else [shown(suite)])]

    def new_trial(case: Case) -> Trial:
        pattern = glob.escape(case.id)
        option = [f"--case={pattern}"] if pattern.startswith("-") else ["--case", pattern]
        return ReplayedTrial(case, recordings.get(case.id), comparer, shlex.join([*command, *option]))

    return new_trial
