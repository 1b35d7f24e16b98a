"""Each workload at a tiny size: the product's answer must be the one that the benchmark expects."""

import os
from dataclasses import replace

import pytest

from benchmarks import commands, peers, shapes, speed
from benchmarks.measuring import Outcome, Runner, Workload, WrongAnswer
from benchmarks.synthetic import make_runs, recorded_runs, write_lines

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stopwatch needs wait4")

TINY = 20
WORKLOADS = [Workload("{} recorded runs", recorded_runs), *shapes.WORKLOADS, *commands.WORKLOADS]


def run(project, command):
    if command[0] == "python":
        return Runner().run(command, project.root)[1]
    done = project.cli(*command[1:])
    return Outcome(project.root, done.code, done.stdout, done.stderr)


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name.format(TINY))
def test_the_answer_is_right(workload, project):
    job = workload.write(project.root, TINY)
    for command in job.set_up:
        assert run(project, command).exit_code in (0, 1)
    outcome = run(project, job.command)
    assert (outcome.exit_code, job.answer(outcome)) == (job.exit_code, job.expected)


def test_blocking_the_wrong_case_is_noticed(project):
    job = recorded_runs(project.root, TINY)
    write_lines(project.root / "runs.jsonl", make_runs(TINY, wrong={"stay-0"}))
    with pytest.raises(WrongAnswer, match="stay-0"):
        job.check(run(project, job.command))


def test_a_wrong_answer_gets_no_time_and_fails_the_benchmark(monkeypatch, capsys):
    wrong = Workload("import", lambda *given: replace(commands.import_api(*given), expected="another"))
    monkeypatch.setitem(speed.GROUPS, "commands", lambda args: speed.time_workloads([wrong], args))
    assert speed.main(["commands"]) == 1
    assert "| import | wrong |" in capsys.readouterr().out


def test_peers_are_skipped_where_the_network_cannot_be_cut_off(tmp_path, monkeypatch, capsys):
    (tmp_path / "deepeval/bin").mkdir(parents=True)
    (tmp_path / "deepeval/bin/python").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert speed.main(["peers", "--peers", str(tmp_path), "--sizes", str(TINY), "--repeats", "1"]) == 0
    printed = capsys.readouterr().out
    assert "Peers are skipped" in printed
    assert f"| {peers.OURS} | {TINY} |" in printed
    assert "| deepeval" not in printed
