"""What the run is compared with, from the files that the first stage fetched."""

from dataclasses import replace
from pathlib import Path

from agenteval_action.action.job import Job
from agenteval_action.baseline import load_baseline, load_results
from agenteval_action.pipeline import Reference


def load_reference(job: Job) -> Reference:
    none_before = job.baseline.state == "none" or job.stands_in or job.under_new_judge
    return Reference(
        baseline=load_baseline(Path(job.baseline_file)) if job.baseline_file else None,
        info=job.baseline,
        first_baseline=_becomes_baseline(job) and none_before,
        main=load_results(Path(job.main_file)) if job.main_file else None,
        history=job.history,
    )


def for_section(reference: Reference, job: Job, section: str | None) -> Reference:
    """A model mode that the baseline lacks gets its first one now."""
    is_new = section and reference.baseline and section not in reference.baseline.sections
    return replace(reference, first_baseline=True) if is_new and _becomes_baseline(job) else reference


def _becomes_baseline(job: Job) -> bool:
    # With `baseline: branch`, a passing run on the default branch is what publishes a baseline.
    return job.role == "release" or (job.inputs.baseline == "branch" and job.event.on_default_branch)
