"""Attaches a passing run's baseline to a release."""

from agenteval_action.action.job import Job
from agenteval_action.action.plan import asset_name
from agenteval_action.errors import GitHubError, UsageError
from agenteval_action.github import releases
from agenteval_action.github.artifacts import TRUSTED_EVENTS
from agenteval_action.github.client import Client, Json

WORKING_ORDER = (
    "An immutable release takes assets only while it is a draft. In one workflow: create the release as a draft, run "
    "this action with `publish-baseline`, and then publish it. The starter workflow release.yml does that."
)


def find_target(client: Client, job: Job) -> Json:
    """Looked up first, so that nothing is spent on a baseline that has nowhere to go."""
    tag = job.inputs.publish_baseline
    release = releases.by_tag(client, tag)
    if release is None:
        raise UsageError(
            f"there is no release with the tag `{tag}`",
            "Create it first; a draft will do. To see drafts, the job needs the permission `contents: write`.",
        )
    job.release_id = release["id"]
    job.rebaselining = not release["draft"] and releases.find_asset(release, asset_name(job.key)) is not None
    job.locked = not release["draft"] and release.get("immutable", False)
    later_runs_trust_it = job.event.on_default_branch and job.event.name in TRUSTED_EVENTS
    if job.locked and not job.rebaselining:
        raise UsageError(f"the release `{tag}` is published and immutable", WORKING_ORDER)
    if job.locked and not later_runs_trust_it:
        raise UsageError(
            f"the release `{tag}` is immutable and has its baseline",
            "To score it again, start the starter workflow rebaseline.yml on the default branch.",
        )
    return release


def publish(client: Client, job: Job, *, uploaded: bool) -> str:
    tag = job.inputs.publish_baseline
    if not job.scored:
        return "The run has no scores, so there is no baseline to publish."
    if job.locked:
        if not uploaded:
            raise UsageError(
                f"the release `{tag}` is immutable, and its new baseline could not be kept as an artifact",
                "See the upload step's log, and leave `upload-artifact` on.",
            )
        return f"The release {tag} is immutable, so its new baseline is kept as this run's artifact."
    assert job.release_id is not None
    try:
        releases.attach(client, job.release_id, asset_name(job.key), (job.reports / "baseline.json").read_bytes())
    except GitHubError as error:
        if error.status == 422 and "immutable" in error.cause.lower():  # it was published while the agent ran
            raise GitHubError(error.cause, WORKING_ORDER, error.status) from None
        raise
    return f"Attached {asset_name(job.key)} to the release {tag}."
