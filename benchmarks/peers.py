"""Side by side with other tools, on the same files. They call home, so they never run with a network."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.measuring import (
    COST_HEADINGS,
    DRIVERS,
    OUR_PROGRAMS,
    Job,
    Runner,
    Sample,
    WrongAnswer,
    fastest,
    print_headings,
    print_row,
    scratch,
)
from benchmarks.synthetic import every_tenth, recorded_runs

ROOT = Path(__file__).resolve().parent.parent
UV = str(ROOT / ".tools/uv/bin/uv")  # the Makefile installs it
OURS = "agenteval-action"
VERSIONS = {"agentevals": "0.0.9", "pydantic-evals": "2.85.0", "deepeval": "4.3.1"}
SIZES = (30, 1_000, 10_000)

_NO_NETWORK = ("unshare", "--map-root-user", "--net")  # a new namespace has loopback and nothing else
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "LANGSMITH_TRACING": "false",
    "OPENAI_API_KEY": "none",  # deepeval asks for one even where it calls no model
}


def install_peers(home: Path) -> None:
    for name, version in VERSIONS.items():
        _install(home / name, f"{name}=={version}", "--compile-bytecode")


def available(home: Path) -> list[str]:
    """The peers that can be run. It says why any cannot."""
    if not shutil.which("unshare") or subprocess.run([*_NO_NETWORK, "true"], capture_output=True).returncode:
        print(f"Peers are skipped: `{' '.join(_NO_NETWORK)}` does not work here, and they must have no network.\n")
        return []
    found = [name for name in VERSIONS if (home / name / "bin/python").exists()]
    if missing := [name for name in VERSIONS if name not in found]:
        print(f"Skipped, as they are not installed: {', '.join(missing)}. Add `--install-peers`.\n")
    return found


def compare_runs(home: Path, sizes: Sequence[int], repeats: int) -> None:
    peers = available(home)
    runners = {OURS: _offline(OUR_PROGRAMS) if peers else Runner()}
    runners |= {name: _offline(home / name / "bin") for name in peers}
    print_headings("Tool", "Runs", *COST_HEADINGS, "Speed against the fastest peer")
    for size in sizes:
        with scratch() as folder:
            jobs = _jobs(folder, size)
            best = fastest({name: partial(runners[name].sample, jobs[name], folder) for name in runners}, repeats)
        for name, sample in best.items():
            print_row(name, f"{size:,}", *sample.cells(), _lead(name, best))


def compare_installs(home: Path, repeats: int) -> None:
    """uv with its defaults and no cache: a new environment, the install, and a first run of 30 cases."""
    peers, footprints = available(home), {}

    def install_and_run(name: str, requirement: str) -> Sample:
        with scratch() as environment:
            steps = _install(environment, requirement)
            footprints[name] = _footprint(environment)
            runner = _offline(environment / "bin") if peers else Runner(environment / "bin")
            steps.append(runner.sample(jobs[name], folder))
        wall, cpu, peak = zip(*steps, strict=True)
        return Sample(sum(wall), sum(cpu), max(peak))

    with scratch() as folder:
        jobs = _jobs(folder, SIZES[0])
        subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder / "dist", ROOT], check=True)
        wanted = {OURS: str(next(folder.glob("dist/*.whl")))} | {name: f"{name}=={VERSIONS[name]}" for name in peers}
        best = fastest({name: partial(install_and_run, name, wanted[name]) for name in wanted}, repeats)
    print_headings("Tool", "Packages", "MB before bytecode", *COST_HEADINGS, "Speed against the fastest peer")
    for name, sample in best.items():
        print_row(name, *footprints[name], *sample.cells(), _lead(name, best))


def _jobs(folder: Path, size: int) -> dict[str, Job]:
    peer = Job((), lambda outcome: set(json.loads(outcome.printed.splitlines()[-1])), every_tenth(size), exit_code=1)
    jobs = {name: replace(peer, command=("python", str(DRIVERS / "peer.py"), name)) for name in VERSIONS}
    return {OURS: recorded_runs(folder, size), **jobs}


def _offline(programs: Path) -> Runner:
    return Runner(programs, _NO_NETWORK, _NO_TELEMETRY)


def _install(environment: Path, requirement: str, *options: str) -> list[Sample]:
    """Wheels only, so that no package's build script runs while there is a network."""
    commands = (
        ("venv", "--allow-existing", "--python", sys.executable, str(environment)),
        ("pip", "install", "--only-binary", ":all:", "--python", str(environment), *options, requirement),
    )
    samples = []
    for command in commands:
        sample, outcome = Runner(variables=os.environ).run((UV, "--quiet", "--no-cache", *command), ROOT)
        if outcome.exit_code:
            raise WrongAnswer(f"{requirement} could not be installed: {outcome.errors}")
        samples.append(sample)
    return samples


def _footprint(environment: Path) -> tuple[int, str]:
    packages = next(environment.glob("lib/*/site-packages"))
    size = sum(path.stat().st_size for path in packages.rglob("*") if path.is_file())
    return len(list(packages.glob("*.dist-info"))), f"{size / 1e6:.1f}"


def _lead(name: str, best: dict[str, Sample]) -> str:
    peers = [sample.wall for peer, sample in best.items() if peer != OURS]
    return f"**{min(peers) / best[OURS].wall:.2f}x**" if name == OURS and peers else ""
