"""The judge engine through the real command and litellm, against a provider on loopback.

python -m benchmarks.judges [speed] [cached] [faults] [outage]
"""

import itertools
import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.support.fake_provider import ANTHROPIC_MODEL, OPENAI_MODEL, Answer, FakeProvider

CALLS, DELAY, CONCURRENCY = 200, 0.2, 16
REPEATS = 5  # the fastest counts
MODELS = (OPENAI_MODEL, ANTHROPIC_MODEL)
WORDS = "order refund customer address item price status shipped pending total delivery account".split()  # noqa: SIM905


@contextmanager
def project(api_base, model=OPENAI_MODEL, cases=CALLS, metrics=()):
    """Recorded runs of six calls and about 6 KB. Each answer names the score that it should get."""
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "runs.jsonl").open("w") as runs, (folder / "cases.jsonl").open("w") as listed:
            for number in range(cases):
                calls = [
                    {"name": f"tool{n}", "arguments": {"id": number}, "result": " ".join(chance.choices(WORDS, k=120))}
                    for n in range(6)
                ]
                output = f"An answer worth {expected_score(number)}."
                print(json.dumps({"case": f"c{number}", "output": output, "tool_calls": calls}), file=runs)
                expect = {"tools": [{"name": "tool0", "arguments": {"id": number}}]}
                print(json.dumps({"id": f"c{number}", "input": f"Task {number}", "expect": expect}), file=listed)
        judge = {"model": model, "api_base": api_base, "concurrency": CONCURRENCY}
        (folder / "agenteval.yml").write_text(
            json.dumps({"runs": "runs.jsonl", "cases": "cases.jsonl", "metrics": metrics, "judge": judge})
        )
        yield folder


def expected_score(number):
    return 70 + number % 30


def named_score(call):
    return int(re.search(r"worth (\d+)", call.record)[1])


def run(folder, *words):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "agenteval_action", "run", *words], cwd=folder, capture_output=True)
    assert done.returncode in (0, 3), done.stdout + done.stderr
    return time.perf_counter() - started, done.returncode


def speed():
    ideal = CALLS * DELAY / CONCURRENCY
    for model in MODELS:
        start_up = whole = calling = math.inf
        for _ in range(REPEATS):
            with FakeProvider(named_score) as provider, project(provider.api_base(model), model, 1) as folder:
                start_up = min(start_up, run(folder, "--llm")[0])
            with FakeProvider(named_score, DELAY) as provider, project(provider.api_base(model), model) as folder:
                whole = min(whole, run(folder, "--llm")[0])
                calling = min(calling, provider.calls[-1].time - provider.calls[0].time + DELAY)
                assert len(provider.calls) == CALLS
        print(
            f"{model}: {whole:.2f} s in all, {start_up:.2f} s start-up (one instant call), {ideal:.2f} s ideal: "
            f"{(whole - start_up) / ideal:.2f}x. First request to last reply: {calling:.2f} s, {calling / ideal:.2f}x."
        )


def cached():
    five = ["llm_task_completion", "llm_groundedness", "llm_truth", "llm_relevance", "llm_safety"]
    for cases, metrics in ((30, five[:1]), (200, five[:1]), (2000, five[:1]), (200, five), (1000, five)):
        with (
            FakeProvider(named_score) as provider,
            project(provider.api_base(), cases=cases, metrics=metrics) as folder,
        ):
            run(folder, "--llm")
            free, judged = map(
                min, zip(*((run(folder)[0], run(folder, "--llm")[0]) for _ in range(REPEATS)), strict=True)
            )
            assert len(provider.calls) == cases * len(metrics)
        print(f"{cases} cases x {len(metrics)} rubrics: free {free:.3f} s, cached {judged:.3f} s: {judged / free:.2f}x")


def faults():
    for model in MODELS:
        chance, given = random.Random(2), Counter()

        def answer(call, chance=chance, given=given):
            replies = {
                "429": Answer("slow down", 429, {"Retry-After": "1"}),
                "500": Answer("oops", 500),
                "cut off": Answer(call.verdict(100), cut_off=True),
                "garbage": chance.choice([Answer("Looks fine to me: 100"), Answer(raw=b"<html>")]),
            }
            kind = chance.choice(list(replies)) if chance.random() < 0.3 else "valid"
            given[kind] += 1
            return replies.get(kind) or named_score(call)

        with FakeProvider(answer) as provider, project(provider.api_base(model), model) as folder:
            seconds, status = run(folder, "--llm")
            cases = json.loads((folder / "agenteval-results/results.json").read_text())["cases"]
            scores = [case["metrics"]["llm_task_completion"]["score"] for case in cases]
            right = sum(score == expected_score(number) for number, score in enumerate(scores))
            made = len(provider.calls)
            run(folder, "--llm")
            print(
                f"{model}: replies {dict(given)}; {right} of {CALLS} scores right, {scores.count(None)} missing, "
                f"exit {status} in {seconds:.0f} s; the next run made {len(provider.calls) - made} calls"
            )


def outage():
    kinds = {
        "500": (Answer("down", 500), 0),
        "429 with Retry-After: 10": (Answer("slow down", 429, {"Retry-After": "10"}), 0),
        "503 with Retry-After: 120": (Answer("maintenance", 503, {"Retry-After": "120"}), 0),
        "401": (Answer("bad key", 401), 0),
        "garbage": (Answer("Hello!"), 0.2),
        "no reply": (Answer(), 3600),
    }
    for model, (name, (reply, delay)) in itertools.product(MODELS, kinds.items()):
        with (
            FakeProvider(lambda call, reply=reply: reply, delay) as provider,
            project(provider.api_base(model), model) as folder,
        ):
            seconds, status = run(folder, "--llm")
        print(f"{model}, {name}: exit {status} in {seconds:.0f} s after {len(provider.calls)} calls")


if __name__ == "__main__":
    for part in (speed, cached, faults, outage):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
