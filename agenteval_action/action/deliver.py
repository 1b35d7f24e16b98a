"""The last stage: tells GitHub the outcome, and only then fails the step."""

from collections.abc import Callable, Mapping

from agenteval_action.action.comment import Thread
from agenteval_action.action.event import Event
from agenteval_action.action.inputs import PREFIX
from agenteval_action.action.job import Job, Outcome, load_job
from agenteval_action.action.publishing import publish
from agenteval_action.action.runner import annotate
from agenteval_action.action.tracking import track
from agenteval_action.errors import GitHubError, UsageError
from agenteval_action.github.client import Client, Refused
from agenteval_action.github.posts import Author
from agenteval_action.model.results import EXIT_CODES


def deliver(environ: Mapping[str, str], connect: Callable[[Event], Client]) -> int:
    job = load_job(environ[PREFIX + "FOLDER"])
    if (outcome := job.outcome) is None:
        raise UsageError("the evaluation ended without a result", "See the log of the step before this one.")
    uploaded = environ[PREFIX + "UPLOAD"] == "success"
    if job.inputs.is_one_shard:
        if outcome.verdict and not uploaded:
            raise UsageError("the shard's results were not uploaded", "See the upload step's log, and run it again.")
        annotate("notice", "A shard gives no verdict. The job with `shard: merge` does, so require that one.")
        return 0 if outcome.verdict else 2
    client = connect(job.event)
    _tell(client, job, outcome)
    if job.inputs.publish_baseline and outcome.verdict == "pass":
        annotate("notice", publish(client, job, uploaded=uploaded))
    elif job.inputs.publish_baseline:
        annotate("warning", "The gate did not pass, so no baseline was published.")
    if outcome.verdict is None:
        return 2
    return EXIT_CODES[outcome.verdict] if job.inputs.fail_on_violation else 0


def _tell(client: Client, job: Job, outcome: Outcome) -> None:
    """The verdict stands whether or not this works."""
    author, pull = Author(client, job.inputs.is_workflow_token), job.event.pull
    try:
        if pull and job.inputs.comment != "never":
            print(Thread(client, author, pull, job.key).post(outcome, job.event.started, job.inputs.comment))
        elif job.role in ("nightly", "sample") and job.event.on_default_branch:
            print(track(client, author, job, outcome))
    except GitHubError as error:
        if pull and pull.read_only and isinstance(error, Refused):
            error.remedy = (
                "A pull request from a fork or from Dependabot has a read-only token, whatever `pull-requests: write` "
                "says. The starter workflow fork-comment.yml posts its comment."
            )
        annotate("warning", f"The {'comment' if pull else 'tracking issue'} was not written: {error}")
