"""The other commands and the Python API, on small and large inputs."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measuring import Job, Outcome, Workload
from benchmarks.shapes import MAKE_BASELINE, all_regressed
from benchmarks.synthetic import RUN, blocked, every_tenth, make_runs, recorded_runs, write_lines, write_suite

SMALL_AND_LARGE = (30, 10_000)
DRAFTED = 10

_SHOULD = """
from agenteval_action import read_runs, should
failing = []
for run in read_runs("runs.jsonl"):
    try:
        should(run).have_called_tool(run.tool_calls[0].name).with_argument("nights", 1).have_no_errors()
        should(run).not_have_called_tool("close_account").never_pass("^unknown$")
    except AssertionError:
        failing.append(run.case)
print(*failing)
"""


def printed_json(outcome: Outcome) -> Any:
    return json.loads(outcome.printed)


def drafted(outcome: Outcome) -> int:
    return sum(len(yaml.safe_load(path.read_bytes())) for path in (outcome.folder / "agenteval/cases").iterdir())


def inspect(folder: Path, size: int) -> Job:
    write_lines(folder / "runs.jsonl", make_runs(size, calls=6))
    return Job(("agenteval", "inspect", "runs.jsonl"), lambda outcome: outcome.printed.count("6 tool calls"), size)


def inspect_json(folder: Path, size: int) -> Job:
    def calls(outcome: Outcome) -> list[int]:
        return [len(json.loads(line)["tool_calls"]) for line in outcome.printed.splitlines()]

    return Job((*inspect(folder, size).command, "--json"), calls, [6] * size)


def merge(folder: Path, size: int) -> Job:
    shards = {f"shard-{number}": f"{number}/4" for number in range(1, 5)}
    set_up = [(*RUN, "--shard", shard, "--out", out) for out, shard in shards.items()]
    return replace(recorded_runs(folder, size), command=("agenteval", "merge", *shards), set_up=set_up)


def compare(folder: Path, size: int) -> Job:
    all_regressed(folder, size)
    set_up = [MAKE_BASELINE, (*RUN, "--out", "after")]
    command = ("agenteval", "compare", "before", "after")
    return Job(command, lambda outcome: "after: WORSE" in outcome.printed, True, set_up=set_up)


def accept(folder: Path, size: int) -> Job:
    def accepted(outcome: Outcome) -> set[str]:
        entries = yaml.load((folder / "agenteval.accepted.yml").read_bytes(), yaml.CSafeLoader)
        return {entry["case"] for entry in entries}

    recorded_runs(folder, size)
    command = ("agenteval", "accept", "*", "--reason", "intended")
    return Job(command, accepted, every_tenth(size), set_up=[RUN], creates=["agenteval.accepted.yml"])


def init(folder: Path, size: int) -> Job:
    return Job(("agenteval", "init"), drafted, 2, creates=["agenteval.yml", "agenteval", ".github"])


def init_from_traces(folder: Path, size: int) -> Job:
    write_lines(folder / "runs.jsonl", make_runs(size))
    command = ("agenteval", "init", "runs.jsonl", "--count", str(DRAFTED))
    return replace(init(folder, size), command=command, expected=DRAFTED)


def cases(folder: Path, size: int) -> Job:
    recorded_runs(folder, 5)
    write_lines(folder / "new.jsonl", make_runs(size))
    return Job(("agenteval", "cases", "new.jsonl", "--count", str(DRAFTED)), drafted, DRAFTED, creates=["agenteval"])


def schema(folder: Path, size: int) -> Job:
    return Job(("agenteval", "schema"), lambda outcome: "cases" in printed_json(outcome)["properties"], True)


def estimate(folder: Path, size: int, **judge: Any) -> Job:
    recorded_runs(folder, size)
    write_suite(folder, metrics=["llm_task_completion"], judge={"model": "openai/gpt-4.1-2025-04-14", **judge})
    return Job(("agenteval", "estimate", "--json"), lambda outcome: printed_json(outcome)["judge"]["calls"], size)


def sample(folder: Path, size: int) -> Job:
    """Every trace breaks a policy, so about half of them must be reported."""

    def is_about_half(outcome: Outcome) -> bool:
        scored, failing, _ = blocked(outcome)
        return abs(scored - size / 2) < 2 * size**0.5 and len(failing) == scored

    write_lines(folder / "runs.jsonl", make_runs(size))
    (folder / "agenteval.yml").write_text("policies: [{never_call: ['*']}]")
    return Job((*RUN, "--sample", "0.5", "--runs", "runs.jsonl"), is_about_half, True, 1)


def import_api(folder: Path, size: int) -> Job:
    code = "from agenteval_action import should; print(should.__name__)"
    return Job(("python", "-c", code), lambda outcome: outcome.printed.strip(), "should")


def should(folder: Path, size: int) -> Job:
    recorded_runs(folder, size)
    return Job(("python", "-c", _SHOULD), lambda outcome: set(outcome.printed.split()), every_tenth(size))


def evaluate_suite(folder: Path, size: int) -> Job:
    code = "from agenteval_action import evaluate_suite; evaluate_suite('agenteval.yml')"
    return replace(recorded_runs(folder, size), command=("python", "-c", code), exit_code=0)


WORKLOADS = [
    Workload("`inspect`, {} runs", inspect, SMALL_AND_LARGE),
    Workload("`inspect --json`, {} runs", inspect_json, SMALL_AND_LARGE),
    Workload("`merge`, {} cases in 4 shards", merge, SMALL_AND_LARGE),
    Workload("`compare`, {} cases that all moved", compare, SMALL_AND_LARGE),
    Workload("`accept`, a tenth of {} cases", accept, SMALL_AND_LARGE),
    Workload("`init`", init),
    Workload("`init`, {} traces", init_from_traces, SMALL_AND_LARGE),
    Workload("`cases`, {} traces", cases, SMALL_AND_LARGE),
    Workload("`schema`", schema),
    Workload("`estimate`, {} runs, prices given", partial(estimate, prices={"input": 2, "output": 8}), SMALL_AND_LARGE),
    Workload("`estimate`, {} runs, litellm's prices", estimate, [30]),
    Workload("`run --sample 0.5`, {} traces", sample, SMALL_AND_LARGE),
    Workload("Python: import", import_api),
    Workload("Python: `should`, {} runs", should, SMALL_AND_LARGE),
    Workload("Python: `evaluate_suite`, {} runs", evaluate_suite, SMALL_AND_LARGE),
]
