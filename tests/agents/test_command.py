import json
import os
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the agents are POSIX shell lines")


def test_the_request_goes_to_stdin_and_never_through_the_shell(project):
    question = "$(touch hacked) `touch hacked` '\" é" + "x" * 200_000
    single, talk = project.run(question, ["a", "b"], command="cat >> requests && echo done | tr a-z A-Z")
    first, second, third = map(json.loads, (project.root / "requests").read_text().splitlines())
    assert first == {"case": "c0", "trial": 0, "input": question}
    assert (second["history"], second["conversation"]) == ([], third["conversation"])
    assert third["history"] == [{"role": "user", "content": "a"}, {"role": "assistant", "content": "DONE"}]
    assert (single.output, talk.input) == ("DONE", "a")
    assert not (project.root / "hacked").exists()


def test_a_list_is_run_without_a_shell_and_need_not_read_its_input(project):
    project.write('#!/bin/sh\necho "$1 $WHO"', "bin/agent")
    (project.root / "bin/agent").chmod(0o755)
    project.environ["WHO"] = "me"
    assert project.run("x" * 200_000, command=["bin/agent", "$HOME;"])[0].output == "$HOME; me"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo half; echo why >&2; exit 3", "the agent exited with status 3: why"),
        ("echo why; exit 3", "the agent exited with status 3: why"),
        ("kill -9 $$", "the agent was killed by signal 9"),
        ("echo why >&2", "the agent's reply was empty: why"),
        ("yes", "the agent's reply is over the limit of 32 MB"),
        ("no-such-agent", "the agent exited with status 127"),
        (["no-such-agent"], "the agent could not be started: `no-such-agent` was not found"),
        ("""echo '{"error": "no quota"}'""", "no quota"),
    ],
)
def test_a_failure_names_its_cause(project, command, cause):
    (run,) = project.run("hi", command=command)
    assert run.error.startswith(cause)
    assert (run.case, run.trial, run.input) == ("c0", 0, "hi")
    assert run.duration_ms is not None


def test_a_timeout_ends_children_even_in_their_own_session(project):
    project.write("""
        import subprocess
        children = [subprocess.Popen(["sleep", "600"], start_new_session=alone) for alone in (False, True)]
        with open("pids", "w") as file:
            print(*(child.pid for child in children), file=file)
        children[0].wait()
    """)
    (run,) = project.run("hi", command=f"trap '' TERM; '{sys.executable}' -S agent.py; true", timeout=1)
    assert "timed out after 1 s" in run.error
    first, second = (project.root / "pids").read_text().split()
    project.assert_ended(first)
    project.assert_ended(second)


def test_a_child_that_is_left_behind_neither_blocks_the_reply_nor_survives(project):
    (run,) = project.run("hi", command="sleep 600 & echo $!")
    assert run.error is None
    project.assert_ended(run.output)


@pytest.mark.parametrize("repeats", [1, 30, 3000])
def test_the_log_is_masked_before_it_is_cut(project, repeats):
    project.environ["API_TOKEN"] = "Q" * 300 + "Z"
    (project.root / "log").write_text(project.environ["API_TOKEN"] * repeats + "x" * 600)
    (run,) = project.run("hi", command="cat log >&2; exit 1")
    assert run.error.startswith("the agent exited")
    assert not {"Q", "Z"} & set(run.error)
