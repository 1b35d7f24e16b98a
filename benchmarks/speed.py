"""Times whole processes, checks every answer, and prints Markdown tables. It exits with 1 if an answer is wrong."""

import argparse
import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks import commands, peers, shapes
from benchmarks.measuring import (
    COST_HEADINGS,
    Runner,
    Workload,
    WrongAnswer,
    fastest,
    print_headings,
    print_row,
    scratch,
)
from benchmarks.synthetic import recorded_runs

SCALE = (10_000, 100_000)


def time_workloads(workloads: Sequence[Workload], args: argparse.Namespace) -> None:
    print_headings("Workload", *COST_HEADINGS)
    wrong = []
    for workload in workloads:
        for size in args.sizes or workload.sizes:
            if args.only not in (name := workload.name.format(f"{size:,}")):
                continue
            try:
                print_row(name, *_time_workload(workload, size, args))
            except WrongAnswer as error:
                print_row(name, "wrong", "", "")
                wrong.append(f"{name}: {error}")
    if wrong:
        raise WrongAnswer("\n".join(wrong))


def _time_workload(workload: Workload, size: int, args: argparse.Namespace) -> tuple[str, ...]:
    runner = Runner()
    with scratch() as folder:
        job = workload.write(folder, size)
        for command in job.set_up:
            runner.run(command, folder)
        return min(runner.sample(job, folder) for _ in range(args.repeats)).cells()


def time_scale(args: argparse.Namespace) -> None:
    sizes, samplers = args.sizes or SCALE, {}
    with scratch() as root:
        for size in sizes:
            (folder := root / str(size)).mkdir()
            samplers[size] = partial(Runner().sample, recorded_runs(folder, size), folder)
        best = fastest(samplers, args.repeats)
    print_headings("Runs", *COST_HEADINGS, f"Time against {sizes[0]:,}")
    for size, sample in best.items():
        print_row(f"{size:,}", *sample.cells(), f"{sample.wall / best[sizes[0]].wall:.2f}x")


def run_module(name: str, *words: str) -> None:
    """These have their own methods and output."""
    print("```", flush=True)
    exit_code = subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *words], cwd=peers.ROOT).returncode
    print("```")
    if exit_code:
        raise WrongAnswer(f"benchmarks.{name} exited with {exit_code}")


def time_action(_: argparse.Namespace) -> None:
    if (peers.ROOT / ".tools/conda/bin/act").exists():
        run_module("action")
    else:
        print("Skipped, as act is not installed. `.ci/run` installs it.")


GROUPS = {
    "peers": lambda args: peers.compare_runs(args.peers, args.sizes or peers.SIZES, args.repeats),
    "install": lambda args: peers.compare_installs(args.peers, args.repeats),
    "scale": time_scale,
    "shapes": partial(time_workloads, shapes.WORKLOADS),
    "commands": partial(time_workloads, commands.WORKLOADS),
    "traces": lambda _: run_module("traces"),
    "agents": lambda _: run_module("agents"),
    "stand_in": lambda _: run_module("stand_in"),
    "judges": lambda _: run_module("judges", "speed", "cached"),
    "action": time_action,
}


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; default: all")
    add("--repeats", type=int, default=3, metavar="N", help="the fastest of N is shown; default: %(default)s")
    add("--sizes", type=int, nargs="+", metavar="N", help="in place of each workload's own; at least 20")
    add("--only", default="", metavar="TEXT", help="only the shapes and commands with this in their name")
    add("--peers", type=Path, default=peers.ROOT / ".tools/peers", metavar="DIR", help="default: .tools/peers")
    add("--install-peers", action="store_true", help="first install each peer in DIR/NAME")
    args = parser.parse_args(words)
    if unknown := [group for group in args.groups if group not in GROUPS]:
        parser.error(f"there is no group {unknown[0]!r}; choose from {', '.join(GROUPS)}")
    if args.repeats < 1 or min(args.sizes or [20]) < 20:
        parser.error("--repeats starts at 1, and --sizes at 20")
    args.peers = args.peers.resolve()
    return args


def main(words: Sequence[str] | None = None) -> int:
    args, exit_code = parse(words), 0
    if args.install_peers:
        peers.install_peers(args.peers)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{machine}. Whole processes, the fastest of {args.repeats}.")
    for group in args.groups or GROUPS:
        print(f"\n## {group}\n", flush=True)
        try:
            GROUPS[group](args)
        except WrongAnswer as error:
            print(f"\nFailed: {error}", flush=True)
            exit_code = 1
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
