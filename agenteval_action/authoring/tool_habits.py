"""What traces tell about the tools: which change the world, how they fail, and how many calls are usual."""

import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate

from agenteval_action.metrics.base import apply_error_pattern
from agenteval_action.model.run import Run
from agenteval_action.model.tools import Toolset

_READS = """analyze browse calculate check compute count describe estimate fetch find get inspect is list load
    look lookup preview query read retrieve search show summarize think validate verify view"""
_WRITES = """add append apply approve archive assign block book buy cancel change charge close commit create delete
    deploy disable drop edit enable escalate exchange forward grant insert install invite issue kill make mark merge
    modify move notify patch pay place post publish purchase push put refund register reject remove rename reply
    reschedule reserve reset restart return revoke rollback save schedule send set submit subscribe suspend terminate
    transfer uninstall unsubscribe update upgrade upload upsert withdraw write"""
_VERBS = dict.fromkeys(_READS.split(), False) | dict.fromkeys(_WRITES.split(), True)
_HANDOFF = r"transfer (?:back )?to .*(?:agent|assistant|human|supervisor)"
_FAILURES = (
    r"^Error\b",
    r"^ERROR\b",
    r"^error:",
    r"^\w+(?:Error|Exception):",
    r"^(?:Exception|Failed|FAILED|Failure)\b",
    r"^Traceback \(",
    r"^An error occurred",
    r"""^\{\s*["']error["']:\s*(?!\s|null|None|[Ff]alse|""|''|\[\]|\{\})""",
    r"""^\{\s*["']status["']:\s*["'](?:error|failed)["']""",
    r"""^\{\s*["'](?:success|ok)["']:\s*[Ff]alse""",
)
_ANY_FAILURE = re.compile("|".join(f"({failure})" for failure in _FAILURES))
_NEVER_LONG = 6
_TOOLS_KEPT = 1000


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """The same words for `sendEmail`, `SendEmail` and `send_email`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


class ToolHabits:
    """The suite's own `tools` settings hold where it has them. The rest is guessed."""

    def __init__(self, stated: Toolset) -> None:
        self.stated = stated
        self.names: set[str] = set()
        self._failures: set[int] = set()
        self._call_counts: Counter[int] = Counter()

    def observe(self, run: Run) -> None:
        self._call_counts[len(run.tool_calls)] += 1
        if len(self.names) < _TOOLS_KEPT:
            self.names.update(call.name for call in run.tool_calls)

    def flag_failures(self, run: Run) -> None:
        apply_error_pattern(run, self.stated.error_pattern)
        for call in run.tool_calls:
            if call.success is None and not call.error and (match := _ANY_FAILURE.match(call.result_text)):
                call.success = False
                self._failures.add((match.lastindex or 1) - 1)

    def changes_the_world(self, tool: str) -> bool:
        if self.stated.side_effects:
            return self.stated.changes_the_world(tool)
        words = words_of(tool)
        writes = next((_VERBS[word] for word in words if word in _VERBS), False)
        return writes and not re.match(_HANDOFF, " ".join(words))

    def toolset(self) -> Toolset:
        seen = "|".join(_FAILURES[index] for index in sorted(self._failures))
        return Toolset(
            self.stated.side_effects or sorted(filter(self.changes_the_world, self.names)),
            self.stated.error_pattern or seen or None,
            self.stated.schemas,
        )

    def calls_at(self, share: float) -> int:
        """The number of calls that this share of the runs stays within."""
        counts = sorted(self._call_counts)
        reached = accumulate(self._call_counts[count] for count in counts)
        wanted = share * self._call_counts.total()
        return next(count for count, runs in zip(counts, reached, strict=True) if runs >= wanted)

    def longest_usual(self) -> int:
        """Tukey's upper fence, kept clear of the median where nearly all runs are alike."""
        low, median, high = map(self.calls_at, (0.25, 0.5, 0.75))
        return int(max(high + 1.5 * (high - low), 2 * median, _NEVER_LONG))
