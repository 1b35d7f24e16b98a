"""A seeded support agent: its cases, its recorded conversations, and which of them are wrong."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import yaml

from benchmarks.measuring import REPORTS, Job, Outcome

Data = dict[str, Any]

RUN = ("agenteval", "run")
READS = ("find_guest", "get_booking", "list_rooms", "get_rate", "search_faq", "get_folio")
WRITES = ("book_room", "cancel_booking", "send_receipt")
_WORDS = (
    *("the", "guest", "would", "like", "a", "quiet", "double", "room", "with", "breakfast", "and", "late", "checkout"),
    *("for", "three", "nights", "near", "station", "deposit", "was", "charged", "twice", "on", "arrival", "parking"),
)


def prose(random: Random, words: int) -> str:
    return " ".join(random.choices(_WORDS, k=words))


def case_id(number: int) -> str:
    return f"stay-{number}"


def make_case(number: int, calls: int | None = None) -> Data:
    """It expects that many calls, or else five to seven, each of another tool."""
    random, tools = Random(number), READS + WRITES
    names = random.choices(tools, k=calls) if calls else random.sample(tools, random.randint(5, 7))
    expected = [
        {"name": name, "arguments": {"ref": f"B{random.getrandbits(24)}", "note": prose(random, 3), "nights": step + 1}}
        for step, name in enumerate(names)
    ]
    return {"id": case_id(number), "input": prose(random, 20), "expect": {"tools": expected}}


def make_run(case: Data, wrong: bool = False, trial: int = 0) -> Data:
    """OpenAI chat messages, about 1 KB a call. A wrong run has one wrong tool or one wrong argument."""
    random = Random(f"{case['id']} {trial}")
    calls = list(case["expect"]["tools"])
    if wrong:
        step = random.randrange(len(calls))
        mistakes = ({"name": "close_account"}, {"arguments": {**calls[step]["arguments"], "ref": "unknown"}})
        calls[step] = {**calls[step], **random.choice(mistakes)}
    messages: list[Data] = [{"role": "user", "content": case["input"]}]
    for step, call in enumerate(calls):
        if step % 8 == 7:
            messages += [{"role": role, "content": prose(random, 25)} for role in ("assistant", "user")]
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        request = {"id": f"c{step}", "type": "function", "function": function}
        result = json.dumps({"found": True, "text": prose(random, 80)})
        messages.append({"role": "assistant", "content": None, "tool_calls": [request]})
        messages.append({"role": "tool", "tool_call_id": request["id"], "content": result})
    return {"case": case["id"], "messages": [*messages, {"role": "assistant", "content": prose(random, 35)}]}


def every_tenth(size: int) -> set[str]:
    return set(map(case_id, range(3, size, 10)))


def make_runs(size: int, wrong: Iterable[str] = (), calls: int | None = None) -> Iterator[Data]:
    wrong = set(wrong)
    return (make_run(make_case(number, calls), case_id(number) in wrong) for number in range(size))


def write_lines(path: Path, records: Iterable[Data]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def write_suite(folder: Path, **settings: Any) -> None:
    suite = {"runs": "runs.jsonl", "cases": "cases.jsonl", **settings}
    (folder / "agenteval.yml").write_text(yaml.dump(suite, Dumper=yaml.CSafeDumper, sort_keys=False))


def write_project(folder: Path, cases: Iterable[Data], runs: Iterable[Data], **settings: Any) -> None:
    write_lines(folder / "cases.jsonl", cases)
    write_lines(folder / "runs.jsonl", runs)
    write_suite(folder, **settings)


def blocked(outcome: Outcome) -> tuple[int, set[str], int]:
    """How many cases were scored, which of them block, and how many reports were written."""
    results = outcome.results()
    failing = {violation["case"] for violation in results["violations"]} - {None}
    return sum(case["runs"] > 0 for case in results["cases"]), failing, len(list((outcome.folder / REPORTS).iterdir()))


def blocking(size: int, failing: set[str]) -> Job:
    """`agenteval run` must score every case, block just these, and write its five reports."""
    return Job(RUN, blocked, (size, failing, 5), exit_code=1)


def recorded_runs(folder: Path, size: int, calls: int | None = None) -> Job:
    """The ordinary workload: one run a case, and a tenth of them wrong."""
    cases = (make_case(number, calls) for number in range(size))
    write_project(folder, cases, make_runs(size, every_tenth(size), calls))
    return blocking(size, every_tenth(size))
