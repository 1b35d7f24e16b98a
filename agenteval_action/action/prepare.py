"""The first stage: fetches from GitHub all that the run is compared with. It runs none of the caller's code."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from agenteval_action.action import checkout, comment, publishing
from agenteval_action.action.amendments import amend
from agenteval_action.action.base_suite import fetch_base_suite, name_on_base
from agenteval_action.action.baselines import BaselineFinder, unavailable
from agenteval_action.action.earlier_runs import EarlierRuns
from agenteval_action.action.event import Event, PullRequest, read_event, read_payload
from agenteval_action.action.inputs import MERGE, read_inputs
from agenteval_action.action.job import Job
from agenteval_action.action.outcomes import outcome_of_error
from agenteval_action.action.plan import artifact_name, key_of, plan_evaluations, role_of
from agenteval_action.action.runner import Runner
from agenteval_action.errors import AgentEvalError, GitHubError, UsageError
from agenteval_action.github import artifacts
from agenteval_action.github.client import Client, Refused
from agenteval_action.github.posts import Author
from agenteval_action.masking import Masker
from agenteval_action.model.suite import Suite
from agenteval_action.suite import load_suite

SHARD_RESULTS = ("results.json", "live/results.json", "script/results.json", "replay/results.json")


def prepare(environ: Mapping[str, str], runner: Runner, connect: Callable[[Event], Client]) -> int:
    inputs, payload = read_inputs(environ), read_payload(environ)
    event = read_event(environ, payload)
    client = connect(event)
    folder = Path(tempfile.mkdtemp(prefix="agenteval-", dir=environ["RUNNER_TEMP"]))
    if event.name == "workflow_run" and not inputs.publish_baseline:
        from agenteval_action.action.relay import relay

        relay(client, inputs, event, payload["workflow_run"], folder)
        return 0
    name, role, outputs = inputs.name, role_of(event, inputs), {"folder": folder.as_posix()}
    try:
        suite = load_suite(Path(inputs.suite), False, environ)
        amend(suite, inputs, environ)
        name = suite.settings.name
        job = Job(str(folder), inputs, event, name, key_of(name), role, plan_evaluations(event, inputs, suite.settings))
        _fetch(client, job, suite)
        outputs |= _judge_outputs(job, suite, environ)
    except AgentEvalError as error:
        # On a pull request the error is delivered, or the last commit's green comment would stand.
        if not event.pull or not (name := name or name_on_base(client, event.pull, Path(inputs.suite), folder)):
            raise
        job = Job(str(folder), inputs, event, name, key_of(name), role, [])
        job.outcome = outcome_of_error(runner.report_error(error, Masker.from_environment(environ)), event)
    job.save()
    runner.set_outputs(outputs)
    return 0


def _fetch(client: Client, job: Job, suite: Suite) -> None:
    earlier = EarlierRuns(client, job)
    target = publishing.find_target(client, job) if job.inputs.publish_baseline else None
    job.baseline, file, job.stands_in = BaselineFinder(client, job, earlier).find(target)
    job.baseline_file = str(file) if file else None
    if job.inputs.shard == MERGE:
        _fetch_shards(client, job)
    if job.role in ("pr", "queue"):
        _fetch_main(job, earlier)
    if job.role in ("nightly", "sample") and not job.inputs.is_one_shard:
        _fetch_history(job, earlier)
    if job.event.pull and not job.inputs.is_one_shard:
        _fetch_review(client, job, job.event.pull, suite.path)
        _fetch_changed_files(client, job, job.event.pull, suite)


def _fetch_shards(client: Client, job: Job) -> None:
    pattern = artifact_name(r"shard-\d+of\d+", re.escape(job.key))
    for artifact in artifacts.of_run(client, job.event.run_id):
        if re.fullmatch(pattern, artifact["name"]):
            for name, content in artifacts.read_files(client, artifact, *SHARD_RESULTS).items():
                job.shard_files.append(str(job.keep(f"{artifact['name']}/{name}", content)))
    if not job.shard_files:
        raise UsageError(
            f"no shard of `{job.name}` left results in this run",
            "Make this job wait for the shards with `needs:`, and see their logs.",
        )


def _fetch_main(job: Job, earlier: EarlierRuns) -> None:
    """It can only excuse a failure, so the gate is safe without it."""
    try:
        if run := earlier.latest("branch", "nightly"):
            job.main_file = str(run.folder / "results.json")
    except Refused:
        print("Without the permission `actions: read`, failures that the default branch already has block here too.")
    except AgentEvalError as error:
        job.warnings.append(f"The default branch's latest run could not be fetched: {error.cause}.")


def _fetch_history(job: Job, earlier: EarlierRuns) -> None:
    try:
        # A run that could not fetch the history kept no trend, so the next one takes it up where it was left.
        job.history = next((run.results.trend for run in earlier.newest_first(job.role) if run.results.trend), [])
    except AgentEvalError as error:
        job.warnings.append(f"There is no trend, as the last run could not be fetched: {error.cause}. {error.remedy}")
        job.history = None if isinstance(error, GitHubError) else []  # a damaged file will not mend itself


def _fetch_review(client: Client, job: Job, pull: PullRequest, suite: Path) -> None:
    try:
        base_suite = fetch_base_suite(client, pull, suite, Path(job.folder, "base"))
    except GitHubError as error:  # without it a weakened suite would pass
        job.baseline, job.baseline_file = unavailable("The base branch's suite", error), None
        return
    job.base_suite = str(base_suite) if base_suite else None
    if base_suite is None:
        job.warnings.append(f"The base branch has no `{job.inputs.suite}`, so changes to the suite were not reviewed.")
    elif pull.labelled and not pull.just_labelled:
        try:
            ours = comment.Thread(client, Author(client, job.inputs.is_workflow_token), pull, job.key).ours()
            job.approved = ours.approved if ours else []
        except GitHubError as error:
            job.warnings.append(f"What the approval label was given for could not be read: {error.cause}.")


def _fetch_changed_files(client: Client, job: Job, pull: PullRequest, suite: Suite) -> None:
    if job.inputs.runs or suite.settings.runs.path or suite.settings.model:
        root = checkout.root_of(suite.path)
        try:
            files = client.pages(f"pulls/{pull.number}/files", needs=comment.READ)
            job.changed_files = [str(root / file["filename"]) for file in files]
        except GitHubError as error:
            job.warnings.append(f"The changed files could not be listed: {error.cause}. {error.remedy}")


def _judge_outputs(job: Job, suite: Suite, environ: Mapping[str, str]) -> dict[str, str]:
    if not any(evaluation.llm for evaluation in job.evaluations):
        return {}
    from agenteval_action.judges.cache import cache_folder

    path = cache_folder(suite.root, environ).resolve()
    prefix = f"agenteval-judge/{job.key}/{'sample' if job.inputs.sample else job.inputs.shard or 'all'}/"
    key = prefix + os.urandom(8).hex()  # a key can be written only once
    return {"judged": "true", "cache-path": path.as_posix(), "cache-prefix": prefix, "cache-key": key}
