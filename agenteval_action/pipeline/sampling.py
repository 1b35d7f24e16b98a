"""Production traces in place of cases."""

from collections.abc import Iterable, Iterator

from agenteval_action.errors import Location, UsageError
from agenteval_action.files.digests import digest, stable_fraction
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.figures import plural
from agenteval_action.model.run import Run

_RESULT_CHARACTERS = 200  # enough to tell traces apart


def sample_runs(runs: Iterable[Run], rate: float, masker: Masker) -> Iterator[tuple[Case, Run]]:
    """Each chosen trace becomes a case that expects nothing. The choice depends on the trace alone."""
    if not 0 < rate <= 1:
        raise UsageError(f"cannot sample at a rate of {rate}", "Give a share above 0 and up to 1, such as 0.05.")
    taken: set[str] = set()
    seen = 0
    for seen, run in enumerate(runs, 1):
        own_id = run.metadata.get("trace_id") or run.metadata.get("id")
        key = str(own_id or _content(run))
        if stable_fraction(f"sample {key}") >= rate:
            continue
        name = masker.excerpt(str(own_id or run.case or run.location), 200)
        name = f"{name} ({seen})" if name in taken else name
        taken.add(name)
        if run.error:  # in production that is a bad outcome, not a failed evaluation
            run.failure, run.error = f"the run crashed: {run.error}", None
        yield Case(name, location=run.location or Location("")), run
    if not taken:
        raise UsageError(f"a rate of {rate} picks none of the {plural(seen, 'trace')}", "Raise the rate.")


def _content(run: Run) -> str:
    calls = [(call.name, call.arguments, call.failed, call.result_text[:_RESULT_CHARACTERS]) for call in run.tool_calls]
    return digest(run.case, run.trial, run.input, run.output, run.error, run.duration_ms, calls)
