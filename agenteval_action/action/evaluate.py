"""The second stage: runs the pipeline, and with it the caller's agent. It has no token and makes no request."""

from collections.abc import Mapping, MutableMapping
from pathlib import Path

from agenteval_action import gate
from agenteval_action.action.amendments import amend
from agenteval_action.action.annotations import annotate_results
from agenteval_action.action.inputs import MERGE, PREFIX
from agenteval_action.action.job import Job, Outcome, load_job
from agenteval_action.action.outcomes import outcome_of, outcome_of_error
from agenteval_action.action.plan import artifact_name, has_scores, rebaseline_role, shard_role
from agenteval_action.action.pull_request import notes_for_reviewers, review_suite
from agenteval_action.action.reference import for_section, load_reference
from agenteval_action.action.runner import COMMAND_FILES, SUMMARY_BYTES, Runner, commands_off
from agenteval_action.baseline import build_baseline, dump_baseline, load_results
from agenteval_action.errors import AgentEvalError
from agenteval_action.files.disk import write_atomically
from agenteval_action.masking import Masker
from agenteval_action.model.baseline import Baseline
from agenteval_action.model.results import Results, SuiteReview
from agenteval_action.model.suite import Suite
from agenteval_action.pipeline import Reference, RunOptions, evaluate, merge, write_reports
from agenteval_action.reports import Links
from agenteval_action.reports.markdown import render_summary
from agenteval_action.reports.terminal import render_terminal
from agenteval_action.suite import load_suite

_WORST_FIRST = ("fail", "inconclusive", "pass")


def evaluate_job(environ: MutableMapping[str, str], runner: Runner) -> int:
    """An error is an outcome too, which the last stage delivers."""
    job = load_job(environ[PREFIX + "FOLDER"])
    if job.outcome:
        return 0
    for name in [name for name in environ if name.startswith(PREFIX) or name in COMMAND_FILES]:
        del environ[name]
    masker = Masker.from_environment(environ)
    try:
        suite = load_suite(Path(job.inputs.suite), job.inputs.sample is None, environ)
        masker = Masker.for_suite(suite, environ)
        review = review_suite(job, suite, masker)
        amend(suite, job.inputs, environ)
        if job.under_new_judge:  # the agent is released already, and a stricter judge must not leave it no baseline
            suite.settings.gate.known_failures = "allow"
        job.outcome = _evaluate_and_report(job, suite, review, environ, runner)
    except AgentEvalError as error:
        job.outcome = outcome_of_error(runner.report_error(error, masker), job.event)
    job.save()
    return 0


def _evaluate_and_report(
    job: Job, suite: Suite, review: SuiteReview | None, environ: Mapping[str, str], runner: Runner
) -> Outcome:
    reference = load_reference(job)
    with commands_off():
        sections = _merged(job, reference) if job.inputs.shard == MERGE else _run(job, suite, reference, environ)
        for results in sections:
            if review:
                results.review = review
                gate.decide(results)
            results.warnings += [*job.warnings, *notes_for_reviewers(job, suite, results)]
            print(render_terminal(results, color=True))
    # A release may run in two modes. The worse one speaks for both.
    sections.sort(key=lambda results: _WORST_FIRST.index(results.verdict))
    results = sections[0]
    links = Links(job.event.repository_url, job.event.commit, job.event.run_url())
    template = Path(job.inputs.template) if job.inputs.template else None
    _write(job, sections, reference.baseline, template, links)
    job.scored = any(map(has_scores, sections))
    runner.set_outputs(_outputs(job, results))
    if not job.inputs.is_one_shard:
        annotate_results(results)
        for section in sections:
            runner.summarise(render_summary(section, template, links, SUMMARY_BYTES // len(sections)))
    return outcome_of(results, template, links)


def _run(job: Job, suite: Suite, reference: Reference, environ: Mapping[str, str]) -> list[Results]:
    inputs, sections = job.inputs, list[Results]()
    for evaluation in job.evaluations:
        options = RunOptions(
            out=job.reports / evaluation.mode if len(job.evaluations) > 1 and evaluation.mode else job.reports,
            runs=inputs.runs,
            llm=evaluation.llm,
            mode=evaluation.mode if suite.settings.model and evaluation.mode != suite.settings.model.mode else None,
            trials=evaluation.trials,
            confirm_floors=job.role == "nightly",
            shard=inputs.shard or None,
            sample=inputs.sample,
            commit=job.event.commit,
        )
        sections.append(evaluate(suite, options, for_section(reference, job, evaluation.mode), environ))
        if sections[-1].interrupted:
            break
    return sections


def _merged(job: Job, reference: Reference) -> list[Results]:
    by_section: dict[str, list[Results]] = {}
    for file in job.shard_files:
        part = load_results(Path(file))
        by_section.setdefault(part.section, []).append(part)
    return [merge(parts, for_section(reference, job, section)) for section, parts in by_section.items()]


def _write(job: Job, sections: list[Results], old: Baseline | None, template: Path | None, links: Links) -> None:
    write_reports(sections[0], job.reports, template, links)
    for other in sections[1:]:
        write_reports(other, job.reports / other.section, template, links)
    if job.role == "release":
        baseline = build_baseline(sections)
        if job.rebaselining and old:
            # It still describes the same release, and accepted drops are tied to a baseline by its provenance.
            for name in baseline.sections.keys() & old.sections.keys():
                baseline.sections[name].provenance = old.sections[name].provenance
        write_atomically(job.reports / "baseline.json", dump_baseline(baseline))


def _outputs(job: Job, results: Results) -> dict[str, object]:
    role = job.role
    if job.inputs.is_one_shard:
        role = shard_role(job.inputs.shard)
    elif job.locked and job.release_id:
        role = rebaseline_role(job.release_id)
    reports = job.reports.as_posix()
    return {
        "verdict": results.verdict,
        "violations": len(results.violations),
        "results": f"{reports}/results.json",
        "junit": f"{reports}/junit.xml",
        "report": f"{reports}/report.html",
        "reports": reports,
        "artifact": artifact_name(role, job.key) if job.inputs.upload_artifact else "",
    }
