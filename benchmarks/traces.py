"""How fast each reader is, and how much memory a large file takes. `python -m benchmarks.traces --help`."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from agenteval_action.traces import read_runs
from benchmarks.measuring import Runner
from tests.traces.samples import SAMPLES


def lines(name: str, result_bytes: int) -> Iterator[str]:
    """The tests' run of three calls, again and again, each time as another trace."""
    template = json.dumps(SAMPLES[name], separators=(",", ":"))
    for result in ("sunny", "no such city", "noon"):
        template = template.replace(result, result.ljust(result_bytes, "."))
    for number in range(sys.maxsize):
        yield template.replace('"t1"', f'"{number:032x}"').replace("noon", f"noon {number}") + "\n"


def write(path: Path, name: str, megabytes: int, result_bytes: int) -> None:
    with path.open("w") as file:
        size = 0
        for line in lines(name, result_bytes):
            size += file.write(line)
            if size >= megabytes * 1e6:
                return


def speed(path: Path) -> float:
    """MB for each second of CPU time, the best of three."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        for _ in read_runs(path):
            pass
        seconds.append(time.process_time() - start)
    return path.stat().st_size / 1e6 / min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--result-bytes", type=int, default=500, help="the size of each tool result and answer")
    parser.add_argument(
        "--memory", type=int, metavar="MB", help="sample 5%% of files of this size, and give the peak memory"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "traces.jsonl")
        for name in ("openai-chat", "otel-genai-otlp") if args.memory else SAMPLES:
            write(path, name, args.memory or 10, args.result_bytes)
            if args.memory:
                Path(folder, "agenteval.yml").write_text(f"runs: {path.name}")
                cost, outcome = Runner().run(("agenteval", "run", "--sample", "0.05"), Path(folder))
                assert outcome.exit_code == 0, outcome.errors
                verdict = outcome.printed.splitlines()[-2]
                print(f"{name:20} {cost.wall:5.1f} s, {cost.cells()[-1]} MB at the peak. {verdict}")
            else:
                print(f"{name:20} {speed(path):5.0f} MB/s")


if __name__ == "__main__":
    main()
