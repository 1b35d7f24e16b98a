"""What a pull request changes beside the agent: the suite, the recorded runs and the recordings."""

from collections.abc import Iterator
from pathlib import Path

from agenteval_action.action import checkout
from agenteval_action.action.job import Job
from agenteval_action.action.outcomes import change_id
from agenteval_action.errors import AgentEvalError
from agenteval_action.gate.suite_rules import APPROVAL_LABEL
from agenteval_action.masking import Masker
from agenteval_action.model.results import Results, SuiteChange, SuiteReview
from agenteval_action.model.suite import Suite
from agenteval_action.suite.review import compare_suites

_NAMED_RECORDINGS = 10


def review_suite(job: Job, suite: Suite, masker: Masker) -> SuiteReview | None:
    """The label approves the weakenings of the commit that it was added to, and no later ones."""
    if not (job.base_suite and (pull := job.event.pull)):
        return None
    try:
        review = compare_suites(Path(job.base_suite), suite)
    except AgentEvalError as error:  # the pull request may be the one that mends it
        text = f"The base branch's suite cannot be read ({error.cause}), so commit {pull.head} may drop any check."
        review = SuiteReview([SuiteChange(text, weakens=True)])
    remembered = set(job.approved)
    for change in review.changes:
        change.text = masker.mask(change.text)
        change.approved = change.weakens and (pull.just_labelled or change_id(change) in remembered)
    return review


def notes_for_reviewers(job: Job, suite: Suite, results: Results) -> list[str]:
    notes = list(_notes_on_files(job, suite, results))
    if job.event.pull and job.event.pull.labelled and any(each.kind == "weakening" for each in results.violations):
        notes.append(f"The `{APPROVAL_LABEL}` label does not cover this commit. Remove it and add it again to approve.")
    return notes


def _notes_on_files(job: Job, suite: Suite, results: Results) -> Iterator[str]:
    if job.changed_files is None:
        return
    changed = set(map(Path, job.changed_files))
    runs = [Path(file).resolve() for file in results.run_files]
    if runs and changed.isdisjoint(runs) and checkout.are_as_committed(checkout.root_of(suite.path), runs):
        yield (
            "The agent was not exercised: the recorded runs are committed files that this pull request does not "
            "change. Record them again, or give the suite an `agent`."
        )
    if suite.settings.model:
        folder = (suite.root / suite.settings.model.recordings).resolve()
        names = sorted(f"`{file.relative_to(folder).as_posix()}`" for file in changed if file.is_relative_to(folder))
        rest = f" and {len(names) - _NAMED_RECORDINGS:,} more" if len(names) > _NAMED_RECORDINGS else ""
        if names:
            listed = ", ".join(names[:_NAMED_RECORDINGS])
            yield f"This pull request changes recordings, which decide what the model says: {listed}{rest}."
