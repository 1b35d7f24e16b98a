"""One drafted case: its id, its keys, the notes that explain it, and masked copies of its runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from agenteval_action.authoring.expectations import Expectation, Trial
from agenteval_action.authoring.faults import Faults
from agenteval_action.authoring.picking import user_turns
from agenteval_action.authoring.privacy import Scrubber
from agenteval_action.errors import Location
from agenteval_action.files.validation import validate
from agenteval_action.masking import shorten
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.metrics.base import Subject
from agenteval_action.model.case import Case
from agenteval_action.model.figures import mean, scored, under
from agenteval_action.model.run import Run
from agenteval_action.model.tools import Toolset

_REASON_CHARACTERS = 160
_ID_WORDS = 5


@dataclass(slots=True)
class Pick:
    """A request that was picked, with the runs that the traces hold of it."""

    trials: list[Trial] = field(default_factory=list)
    runs: int = 0  # in the traces; only some are kept as trials
    shares_its_opening: bool = False


@dataclass(slots=True)
class Draft:
    case: dict[str, Any]
    notes: list[str]  # why it was picked, and how far to trust it
    runs: list[Run]  # its trials, masked
    finds_its_runs: bool  # in the traces as they are: by id, or by an input that is unmasked and its own


def draft_case(pick: Pick, expectation: Expectation, toolset: Toolset, scrubber: Scrubber, taken: set[str]) -> Draft:
    source = (expectation.agreeing or expectation.sound or [pick.trials[0].run])[0]
    turns = [scrubber.text(turn) for turn in user_turns(source)]
    faults: Faults = {kind: why for trial in reversed(pick.trials) for kind, why in trial.faults.items()}
    case_id = _case_id(source.case, turns, scrubber, taken)
    case: dict[str, Any] = {"id": case_id, "tags": sorted(faults) or ["ordinary"]}
    if failed := ", ".join(_metrics_failed(expectation.expect, pick.trials, toolset)):
        case["known_failure"] = f"its recorded runs fail {failed}"
    if turns:
        case |= {"turns": turns} if len(turns) > 1 else {"input": turns[0]}
    case["expect"] = expectation.expect
    # A crash in the logs as they are would leave the gate inconclusive for good.
    all_scored = pick.runs == len(pick.trials) and not any(trial.run.error for trial in pick.trials)
    by_input = turns[:1] == [source.input] and not pick.shares_its_opening and all_scored
    return Draft(
        case,
        list(_notes(pick, expectation, scrubber)),
        [_masked(trial.run, case_id, scrubber) for trial in pick.trials],
        source.case == case_id if source.case else by_input,
    )


def _case_id(own: str | None, turns: list[str], scrubber: Scrubber, taken: set[str]) -> str:
    if own and scrubber.text(own) == own and own not in taken:
        case_id = own
    else:
        words = re.findall(r"[^\W_]+", re.sub(r"\[masked [^\]]*\]|'", "", " ".join(turns[:1]).lower()))
        case_id = stem = "-".join(words[:_ID_WORDS])[:40].strip("-") or "case"
        number = 1
        while case_id in taken:
            number += 1
            case_id = f"{stem}-{number}"
    taken.add(case_id)
    return case_id


def _metrics_failed(expect: dict[str, Any], trials: list[Trial], toolset: Toolset) -> Iterator[str]:
    """As the gate will have it: by the mean of the trials."""
    case = validate(Case, {"id": "draft", "expect": expect}, lambda _: trials[0].run.location or Location(""))
    subjects = [Subject(case, trial.run, toolset) for trial in trials]
    for metric in FREE_METRICS.values():
        if metric.score and not metric.listed_only and metric.basis(case, toolset) is not None:
            scores = scored([0 if s.run.error or s.run.failure else metric.score(s).value for s in subjects])
            if scores and under(mean(scores), metric.floor):
                yield metric.name


def _notes(pick: Pick, expectation: Expectation, scrubber: Scrubber) -> Iterator[str]:
    def place(run: Run) -> str:
        return scrubber.text(str(Location(Path(run.location.file).name, run.location.line))) if run.location else ""

    told = set()
    for run, faults in pick.trials:
        for kind, why in faults.items():
            if kind not in told:
                told.add(kind)
                yield f"Picked because {shorten(scrubber.text(why), _REASON_CHARACTERS)} ({place(run)})"
    if not told:
        yield "Picked as ordinary traffic, for coverage."
    sound, agreeing = expectation.sound, expectation.agreeing
    if not sound:
        yield "TODO: no run of it is known to be sound, so it only checks for the fault. Add what should happen."
    elif not agreeing:
        yield f"TODO: its runs made different changes. Put the right ones under `tools`; see {place(sound[0])}."
    elif len(pick.trials) == 1:
        yield f"It expects what {place(agreeing[0])} did."
    else:
        doubt = "" if len(agreeing) == len(pick.trials) else " TODO: check that this is the right outcome."
        yield f"It expects what {len(agreeing)} of {len(pick.trials)} runs did, such as {place(agreeing[0])}.{doubt}"


def _masked(run: Run, case_id: str, scrubber: Scrubber) -> Run:
    """Only what the drafted checks read. Tool results, system prompts and metadata hold more than we can mask."""
    calls = [
        replace(
            call,
            name=scrubber.text(call.name),
            arguments=scrubber.data(call.arguments),
            result=None,
            error=scrubber.text(call.error or call.result_text) if call.failed else None,
        )
        for call in run.tool_calls
    ]
    said = [replace(m, text=scrubber.text(m.text)) for m in run.conversation if m.role != "system"]
    texts = {name: scrubber.data(getattr(run, name)) for name in ("input", "output", "failure", "stale", "model")}
    if run.error:  # in production that is a bad outcome, not a failed evaluation
        texts["failure"] = f"the run crashed: {scrubber.text(run.error)}"
    return replace(run, case=case_id, tool_calls=calls, conversation=said, context=[], metadata={}, error=None, **texts)
