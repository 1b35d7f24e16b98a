"""The files that a run leaves."""

import os
from collections.abc import Iterable
from pathlib import Path

from agenteval_action.baseline import build_baseline, dump_baseline, dump_results, load_results
from agenteval_action.errors import AgentEvalError
from agenteval_action.files.disk import unwritable, write_atomically
from agenteval_action.model.results import Results
from agenteval_action.reports import Links
from agenteval_action.reports.html import render_html
from agenteval_action.reports.junit import render_junit
from agenteval_action.reports.markdown import render_summary

REPORTS = ("results.json", "baseline.json", "junit.xml", "summary.md", "report.html")


def prepare_output(out: Path, baseline: Path | None, keep: Iterable[Path] = ()) -> Path | None:
    """Removes the old reports, so that none passes for this run's if it dies, and returns the baseline's file.

    That file stays, as do those in `keep`, which the run reads too.
    """
    baseline = _baseline_file(baseline, out) if baseline else None
    inputs = {path.resolve() for path in (*keep, baseline) if path}
    for path in (out / name for name in REPORTS):
        try:
            if path.resolve() not in inputs:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(path, error) from None
    return baseline


def write_reports(results: Results, out: Path, template: Path | None = None, links: Links | None = None) -> None:
    """If the user's template is broken, the built-in one stands in, so that nothing is lost before that is raised."""
    write_atomically(out / "results.json", dump_results(results))
    _write_baseline(results, out)
    write_atomically(out / "junit.xml", render_junit(results))
    write_atomically(out / "report.html", render_html(results, links))
    try:
        summary = render_summary(results, template, links)
    except AgentEvalError:
        write_atomically(out / "summary.md", render_summary(results, None, links))
        raise
    write_atomically(out / "summary.md", summary)


def _write_baseline(results: Results, out: Path) -> None:
    """Only a pass of the whole suite may replace the baseline that it read, or a broken case would pass next time."""
    path = out / "baseline.json"
    in_use = results.baseline.file and Path(results.baseline.file).resolve() == path.resolve() and path.exists()
    if not in_use or (results.verdict == "pass" and not results.filtered_out and not results.shard):
        write_atomically(path, dump_baseline(build_baseline([results])))


def _baseline_file(named: Path, out: Path) -> Path:
    """A folder stands for its baseline.json. So does the results.json that this run is about to replace."""
    if os.path.isdir(named):  # noqa: PTH112 (Path.is_dir raises for too long a name)
        return named / "baseline.json"
    if named.resolve() != (out / "results.json").resolve():
        return named
    _write_baseline(load_results(named), out)
    return out / "baseline.json"
