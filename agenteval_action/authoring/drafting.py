"""From traces to drafted cases, in two passes: the first picks, and the second gathers the trials of each pick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agenteval_action.authoring.draft import Draft, Pick, draft_case
from agenteval_action.authoring.expectations import Expectation, Expecter, Trial
from agenteval_action.authoring.faults import Signal, faults_of
from agenteval_action.authoring.picking import Candidate, Picker, opening_of, request_key
from agenteval_action.authoring.privacy import Scrubber
from agenteval_action.authoring.tool_habits import ToolHabits
from agenteval_action.errors import InvalidValue, Location
from agenteval_action.files.digests import digest
from agenteval_action.files.disk import shown
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.model.tools import Toolset
from agenteval_action.traces import read_runs

_TRIALS_KEPT = 10  # of a case, for each mix of faults


@dataclass(slots=True)
class Traces:
    files: list[Path]
    fields: dict[str, str]
    signals: list[Signal]


@dataclass(slots=True)
class Drafting:
    toolset: Toolset
    other_tools: list[str]
    runs_read: int
    runs_without_input: int
    drafts: list[Draft] = field(default_factory=list)


class _Option(NamedTuple):
    pick: Pick
    expectation: Expectation
    scrubber: Scrubber

    def trials_disagree(self) -> bool:
        return len(self.expectation.agreeing) < len(self.pick.trials)


def draft_cases(traces: Traces, count: int, existing: Sequence[Case], stated: Toolset, masker: Masker) -> Drafting:
    habits, picker = ToolHabits(stated), Picker(count, existing)
    read = unusable = 0
    for run in _stream(traces, habits):
        read += 1
        habits.observe(run)
        faults = faults_of(run, traces.signals)
        if run.case or run.input:
            picker.offer(run, faults)
        else:
            unusable += 1
    for signal in traces.signals:
        signal.require_seen()
    if unusable == read:
        remedy = "Log the user's message, or name the key that holds it: `--field input=KEY`."
        raise InvalidValue("no run has an input or a case id", remedy, Location(shown(traces.files[0])))
    toolset, plain = habits.toolset(), Scrubber(masker)
    toolset.side_effects = [name for name in toolset.side_effects if plain.text(name) == name]
    others = [plain.text(name) for name in sorted(habits.names) if not toolset.changes_the_world(name)]
    drafting = Drafting(toolset, others, read, unusable)
    troubled, ordinary = picker.pick(habits.longest_usual())
    options: list[_Option] = []
    for pick in _gather(traces, habits, [*troubled, *ordinary]):
        scrubber = Scrubber(masker, (trial.run for trial in pick.trials))
        expectation = Expecter(toolset, habits.calls_at(0.75), scrubber).expectation(pick.trials)
        options.append(_Option(pick, expectation, scrubber))
    # An ordinary case is worth most where all its trials agree, as it then has a floor that can be trusted.
    steady_first = sorted(options[len(troubled) :], key=_Option.trials_disagree)
    taken = {case.id for case in existing}
    for pick, expectation, scrubber in [*options[: len(troubled)], *steady_first][:count]:
        drafting.drafts.append(draft_case(pick, expectation, toolset, scrubber, taken))
    return drafting


def _stream(traces: Traces, habits: ToolHabits) -> Iterator[Run]:
    for file in traces.files:
        for run in read_runs(file, traces.fields):
            habits.flag_failures(run)
            yield run


def _gather(traces: Traces, habits: ToolHabits, candidates: list[Candidate]) -> list[Pick]:
    picks = {candidate.key: Pick() for candidate in candidates}
    longest_usual = habits.longest_usual()
    for run in _stream(traces, habits) if picks else ():
        key = request_key(run)
        if pick := picks.get(key):
            pick.runs += 1
            faults = faults_of(run, traces.signals, longest_usual)
            if sum(trial.faults.keys() == faults.keys() for trial in pick.trials) < _TRIALS_KEPT:
                pick.trials.append(Trial(run, faults))
        if not run.case:
            opening = digest(opening_of(run))
            for candidate in candidates:
                if candidate.opening == opening and candidate.key != key:
                    picks[candidate.key].shares_its_opening = True
    return [pick for pick in picks.values() if pick.trials]
