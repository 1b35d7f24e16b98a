"""Which of the suite's cases a run covers."""

import re
from collections.abc import Sequence

from agenteval_action.errors import UsageError, did_you_mean
from agenteval_action.files.digests import digest, stable_fraction
from agenteval_action.model.case import Case
from agenteval_action.model.results import Shard
from agenteval_action.model.suite import Suite
from agenteval_action.model.tools import is_named


def select_cases(suite: Suite, globs: Sequence[str] = (), tags: Sequence[str] = ()) -> list[Case]:
    """The cases with one of the ids and one of the tags. A filter that matches nothing is a mistake."""
    cases = suite.cases
    for glob in globs:
        if not any(is_named(case.id, [glob]) for case in cases):
            raise UsageError(f"`--case {glob}` matches no case", did_you_mean(glob, (case.id for case in cases)))
    for tag in tags:
        if tag not in (known := {tag for case in cases for tag in case.tags or ()}):
            raise UsageError(f"no case has the tag `{tag}`", did_you_mean(tag, known) if known else "Tag the cases.")
    if globs:
        cases = [case for case in cases if is_named(case.id, globs)]
    if tags:
        cases = [case for case in cases if not set(tags).isdisjoint(case.tags or ())]
    if not cases:
        raise UsageError("no case matches both `--case` and `--tag`", "Drop one of the filters.")
    return cases


def cut_shard(suite: Suite, cases: list[Case], shard: str) -> tuple[list[Case], Shard]:
    """A case's shard depends on its id alone, so adding cases moves no other."""
    numbers = re.fullmatch(r"(\d{1,4})/(\d{1,4})", shard.strip())
    index, count = map(int, numbers.groups()) if numbers else (0, 0)
    if not 1 <= index <= count:
        raise UsageError(f"`{shard}` is not a shard", "Write it as I/N with I from 1 to N, such as 2/3.")
    positions = [at for at, case in enumerate(cases) if int(stable_fraction(case.id) * count) == index - 1]
    settings = suite.settings
    rules = (settings.name, settings.gate, settings.tools, settings.policies)
    suite_id = digest(rules, [(case.id, case.input, case.turns, case.floor, case.expect) for case in cases])
    return [cases[at] for at in positions], Shard(index, count, suite_id, positions)
