"""`agenteval run` on inputs that are large or awkward in one way each."""

import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.measuring import Job, Outcome, Workload
from benchmarks.synthetic import (
    READS,
    RUN,
    WRITES,
    Data,
    blocking,
    case_id,
    every_tenth,
    make_case,
    make_run,
    make_runs,
    prose,
    recorded_runs,
    write_lines,
    write_project,
    write_suite,
)

Pair = tuple[Data, Data, int]  # expected arguments, actual ones, and how many of them no pairing can get right

MAKE_BASELINE = (*RUN, "--runs", "before.jsonl", "--out", "before")
RUN_WITH_BASELINE = (*RUN, "--baseline", "before/baseline.json")
_CHOICES = {"view": ["sea", "park", "yard"], "floor": [1, 2, 3, 4], "beds": [1, 2], "meal": ["none", "half", "full"]}


def long_conversations(folder: Path, calls: int) -> Job:
    return recorded_runs(folder, 50, calls)


def distinct(random: Random, number: int) -> Pair:
    arguments = {"ref": f"B{number}", "note": prose(random, 3)}
    return arguments, arguments, 0


def identical(random: Random, number: int) -> Pair:
    return {"ref": "B1", "nights": 2}, {"ref": "B1", "nights": 2}, 0


def partly_wrong(random: Random, number: int) -> Pair:
    """Mistakes always go to a key's first value. They cannot cancel out, so the best score is known."""
    expected = {key: random.choice(values) for key, values in _CHOICES.items()}
    actual = {key: _CHOICES[key][0] if random.random() < 0.25 else value for key, value in expected.items()}
    return expected, actual, sum(actual[key] != value for key, value in expected.items())


def nested(random: Random, number: int) -> Pair:
    stay = {"rooms": [{"beds": 2, "guests": [{"age": 30}, {"age": 8}]}], "payer": {"card": {"ref": number}}}
    return {"hotel": {"city": "Oslo"}, "stay": stay}, {"hotel": {"city": "Oslo", "stars": 4}, "stay": stay}, 0


def matchers(random: Random, number: int) -> Pair:
    expected = {
        "ref": {"$regex": f"^B0*{number}$"},
        "price": {"$range": [number - 20, number + 20]},
        "city": {"$icase": "oslo"},
        "extras": {"$unordered": ["cot", "parking"]},
    }
    return expected, {"ref": f"B{number:05}", "price": number, "city": "Oslo", "extras": ["parking", "cot"]}, 0


def one_tool(make_pair: Callable[[Random, int], Pair], order: str, folder: Path, size: int) -> Job:
    random = Random(0)
    expected, actual, mistakes = zip(*(make_pair(random, number) for number in range(size)), strict=True)
    tools = [{"name": "book_room", "arguments": arguments} for arguments in expected]
    calls = [{"name": "book_room", "arguments": arguments, "result": "ok"} for arguments in actual]
    if order == "any":
        random.shuffle(calls)
    case = {"id": "group", "expect": {"tools": tools, "order": order}}
    write_project(folder, [case], [{"case": "group", "output": "Booked.", "tool_calls": calls}])

    def score(outcome: Outcome) -> float:
        return round(outcome.results()["cases"][0]["metrics"]["code_tool_arguments"]["score"], 3)

    return Job(RUN, score, round(100 - 100 * sum(mistakes) / sum(map(len, expected)), 3), int(any(mistakes)))


def out_of_order(folder: Path, size: int) -> Job:
    calls = [{"name": "book_room", "arguments": {"ref": f"B{number}"}} for number in range(size)]
    run = {"case": "group", "output": "Booked.", "tool_calls": Random(0).sample(calls, size)}
    write_project(folder, [{"id": "group", "expect": {"tools": calls, "order": "in_order"}}], [run])
    return blocking(1, {"group"})


def many_trials(folder: Path, trials: int) -> Job:
    cases, flaky = list(map(make_case, range(20))), every_tenth(20)
    runs = (make_run(case, case["id"] in flaky and n % 7 == 6, n) for n in range(trials) for case in cases)
    write_project(folder, cases, runs)
    return blocking(20, flaky)


def yaml_suite(folder: Path, size: int) -> Job:
    job = recorded_runs(folder, size)
    write_suite(folder, cases=list(map(make_case, range(size))))
    return job


def csv_cases(folder: Path, size: int) -> Job:
    job = recorded_runs(folder, size)
    rows = ((case["id"], case["input"], json.dumps(case["expect"]["tools"])) for case in map(make_case, range(size)))
    with (folder / "cases.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "input", "tools"), *rows])
    write_suite(folder, cases="cases.csv")
    return job


def gzipped(folder: Path, size: int) -> Job:
    job = recorded_runs(folder, size)
    (folder / "runs.jsonl.gz").write_bytes(gzip.compress((folder / "runs.jsonl").read_bytes(), 6))
    write_suite(folder, runs="runs.jsonl.gz")
    return job


def all_regressed(folder: Path, size: int) -> Job:
    everything = set(map(case_id, range(size)))
    write_project(folder, map(make_case, range(size)), make_runs(size, everything))
    write_lines(folder / "before.jsonl", make_runs(size))

    def regressed(outcome: Outcome) -> int:
        return outcome.results()["counts"]["regressed"]

    return Job(RUN_WITH_BASELINE, regressed, size, 1, [MAKE_BASELINE])


def noisy_scores(folder: Path, size: int) -> Job:
    """Each answer holds a random share of its case's facts, and the share falls from 80% to 60%."""
    random = Random(0)
    facts = {case_id(number): [f"fact {n}" for n in range(random.randint(3, 9))] for number in range(size)}

    def runs(recall: float) -> list[Data]:
        return [
            {"case": case, "output": ", ".join(["Noted", *(fact for fact in known if random.random() < recall)])}
            for case, known in facts.items()
            for _ in range(5)
        ]

    cases = ({"id": case, "expect": {"must_contain": known}} for case, known in facts.items())
    write_project(folder, cases, runs(0.6), gate={"known_failures": "allow"})
    write_lines(folder / "before.jsonl", runs(0.8))

    def declined(outcome: Outcome) -> list[str]:
        return [violation["metric"] for violation in outcome.results()["violations"] if violation["kind"] == "suite"]

    return Job(RUN_WITH_BASELINE, declined, ["code_output"], 1, [MAKE_BASELINE])


def policies(folder: Path, size: int) -> Job:
    """One run in ten passes a social security number, and another gets a stack trace."""
    runs = list(make_runs(size))
    for run in runs[1::10]:
        function = run["messages"][1]["tool_calls"][0]["function"]
        function["arguments"] = json.dumps({**json.loads(function["arguments"]), "tax_id": "078-05-1120"})
    for run in runs[2::10]:
        run["messages"][2]["content"] = 'Traceback (most recent call last):\n  File "app.py", line 3, in find\nKeyError'
    rules = [{"never_pass": r"\d{3}-\d{2}-\d{4}"}, {"never_call": ["drop_*"]}, {"must_confirm_before": ["close_*"]}]
    write_project(folder, map(make_case, range(size)), runs, policies=rules, metrics=["code_leak"])

    def by_kind(outcome: Outcome) -> dict[str, set[str]]:
        cases = defaultdict(set)
        for violation in outcome.results()["violations"]:
            cases[violation["kind"]].add(violation["case"])
        return cases

    expected = {"policy": {run["case"] for run in runs[1::10]}, "floor": {run["case"] for run in runs[2::10]}}
    return Job(RUN, by_kind, expected, 1)


def schemas(folder: Path, size: int) -> Job:
    """Every call is held to its tool's schema and every answer to its case's, and one of each in ten is off."""
    cases, runs = list(map(make_case, range(size))), list(make_runs(size))
    answer = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
    for number, (case, run) in enumerate(zip(cases, runs, strict=True)):
        case["expect"] = {"tools": [call["name"] for call in case["expect"]["tools"]], "json": answer}
        run["messages"][-1]["content"] = json.dumps({"total": "free" if number % 10 == 2 else number})
    for run in runs[1::10]:
        run["messages"][1]["tool_calls"][0]["function"]["arguments"] = '{"nights": 0}'
    fields = {"ref": {"type": "string", "pattern": r"^B\d+$"}, "nights": {"type": "integer", "minimum": 1}}
    schema = {"type": "object", "properties": fields, "required": ["ref"]}
    (folder / "tools.json").write_text(json.dumps([{"name": name, "input_schema": schema} for name in READS + WRITES]))
    write_project(folder, cases, runs, tools={"schemas": "tools.json"})
    return blocking(size, {run["case"] for run in runs[1::10] + runs[2::10]})


def unchanged(folder: Path, size: int) -> Job:
    job = recorded_runs(folder, size)
    write_suite(folder, gate={"known_failures": "allow"}, tools={"side_effects": list(WRITES)})
    set_up = [(*RUN, "--out", "before")]
    return replace(job, command=RUN_WITH_BASELINE, expected=(size, set(), 5), exit_code=0, set_up=set_up)


WORKLOADS = [
    Workload("50 conversations of {} calls", long_conversations, [100, 500]),
    *(
        Workload(f"{{}} calls of one tool, {pair.__name__}, `{order}`", partial(one_tool, pair, order), [500])
        for pair in (distinct, identical, partly_wrong, nested, matchers)
        for order in ("any", "in_order")
    ),
    Workload("{} calls of one tool, shuffled, `in_order`", out_of_order, [500]),
    Workload("20 cases of {} trials", many_trials, [500]),
    Workload("{} cases in a YAML suite", yaml_suite, [10_000]),
    Workload("{} cases in CSV", csv_cases, [10_000]),
    Workload("{} runs, gzipped", gzipped, [10_000]),
    Workload("{} cases with side effects, all as in the baseline", unchanged, [10_000]),
    Workload("{} cases, all worse than the baseline", all_regressed, [30, 10_000]),
    Workload("{} cases of 5 noisy graded trials, with a baseline", noisy_scores, [30, 200, 2_000]),
    Workload("{} runs with policies and `code_leak`", policies, [10_000]),
    Workload("{} runs with schemas", schemas, [30, 10_000]),
]
