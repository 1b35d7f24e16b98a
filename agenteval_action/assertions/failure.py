"""The message of a failed assertion: what is wrong, why it matters, and the calls that were made."""

from collections.abc import Iterable

from agenteval_action.masking import Masker
from agenteval_action.matching.wording import failure_text, signature
from agenteval_action.model.run import Run, ToolCall
from agenteval_action.reports.text import plain

_FAULTS_SHOWN = 10
_CALLS_SHOWN = 50


def failure(run: Run, faults: Iterable[str], because: str | None, masker: Masker) -> AssertionError:
    lines = _first([masker.sentence(fault) for fault in dict.fromkeys(faults)], _FAULTS_SHOWN)
    if because:
        lines.append(f"Because: {masker.sentence(because)}")
    calls = [f"{number}. {_step(call, masker)}" for number, call in enumerate(run.tool_calls, 1)]
    timeline = [f"  {plain(line)}" for line in _first(calls, _CALLS_SHOWN)]
    return AssertionError("\n".join([*map(plain, lines), "Calls:" if calls else "No tool was called.", *timeline]))


def _step(call: ToolCall, masker: Masker) -> str:
    step = masker.excerpt(signature(call), 200)
    if call.failed:
        step += f" failed: {masker.excerpt(failure_text(call), 120)}"
    elif call.result_text:
        step += f" -> {masker.excerpt(call.result_text, 120)}"
    return step if call.duration_ms is None else f"{step} ({call.duration_ms:,.0f} ms)"


def _first(lines: list[str], count: int) -> list[str]:
    return lines if len(lines) <= count else [*lines[:count], f"And {len(lines) - count:,} more."]
