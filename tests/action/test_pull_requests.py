import json
from pathlib import Path

import pytest

from tests.support import shop
from tests.support.fake_github import BOT, TOKEN

STRANGER = {"login": "stranger", "type": "User"}


def test_one_comment_follows_the_pull_request(action, project, release):
    project.write(shop.runs(order=8))
    blocked = action.step(project.push_to_pull())
    assert (blocked.code, blocked.verdict) == (1, "fail")
    assert int(blocked.outputs["violations"]) == len(
        json.loads(Path(blocked.outputs["results"]).read_bytes())["violations"]
    )
    assert "::error title=AgentEval%3A refund,file=agenteval.yml,line=4::" in blocked.log
    [comment] = project.comments()
    assert "refund" in comment and "releases/tag/v1" in comment and "gh release download v1" in comment
    assert comment.partition("\n")[2].strip() == blocked.summary.strip()

    project.write(shop.runs())
    assert action.step(project.push_to_pull()).code == 0
    [updated] = project.comments()
    assert "refund" not in updated


def test_ours_is_found_among_many_and_a_quoted_marker_is_left_alone(action, project, hub):
    action.step(project.push_to_pull())
    ours = hub.comments[1].pop()
    quoted = ours["body"]
    hub.add_comment(1, quoted, STRANGER)
    hub.add_comment(1, quoted, {"login": "echo[bot]", "type": "Bot"})
    for _ in range(117):
        hub.add_comment(1, "Looks good.", BOT)
    hub.comments[1].append(ours)
    for _ in range(10):
        hub.add_comment(1, "Looks good.", STRANGER)
    project.write(shop.runs(order=8))
    action.step(project.push_to_pull())
    assert len(project.comments()) == 130
    assert project.comments()[:2] == [quoted, quoted]
    assert "refund" in project.comments()[119]


@pytest.mark.parametrize("user", [{"login": "maintainer", "type": "User"}, {"login": "our-app[bot]", "type": "Bot"}])
def test_a_personal_or_an_app_token_finds_its_own_comment(action, project, hub, user):
    hub.user = user
    action.step(project.push_to_pull())
    hub.comments[1].insert(0, {"id": 1, "body": project.comments()[0], "user": STRANGER})
    project.write(shop.runs(order=8))
    action.step(project.push_to_pull())
    assert ["refund" in comment for comment in project.comments()] == [False, True]


def test_a_refused_comment_leaves_the_verdict_and_names_the_fix(action, project, hub):
    hub.permissions = {"contents": "read", "pull-requests": "read"}
    passed = action.step(project.push_to_pull())
    assert (passed.code, passed.verdict) == (0, "pass")
    assert passed.summary
    assert "::warning " in passed.log and "`pull-requests: write`" in passed.log


def test_a_slow_run_for_an_old_commit_leaves_the_newer_comment(action, project, hub):
    project.write(shop.runs(order=8))
    slow = project.push_to_pull()
    project.write(shop.runs())
    action.step(project.push_to_pull())
    newer = project.comments()
    project.write(shop.runs(order=8))
    assert action.step(slow).code == 1
    assert project.comments() == newer


@pytest.mark.parametrize("rival_started", [1, 9_999_999_999])
def test_two_runs_that_post_at_one_moment_leave_one_comment(action, project, hub, rival_started):
    def rival_posts_first(request):
        if request.method == "POST" and not hub.comments:
            hub.add_comment(1, f"<!-- agenteval:shop started={rival_started} approved= -->\nThe rival.", BOT)

    hub.fault = rival_posts_first
    assert action.step(project.push_to_pull()).code == 0
    assert ["The rival." in comment for comment in project.comments()] == [rival_started > 1]


@pytest.mark.parametrize("broken", ["cases: [", shop.SUITE + "gaet: {}"])
def test_a_broken_suite_does_not_leave_a_green_comment_standing(action, project, broken):
    action.step(project.push_to_pull())
    project.write({"agenteval.yml": broken})
    finished = action.step(project.push_to_pull())
    assert (finished.code, finished.verdict, finished.log.count("::error ")) == (2, None, 1)
    [comment] = project.comments()
    assert "could not finish" in comment and "agenteval.yml" in comment


def test_on_change_speaks_only_of_changes_and_then_stays_true(action, project, release):
    action.step(project.push_to_pull(), comment="on-change")
    assert project.comments() == []
    project.write(shop.runs(order=8))
    action.step(project.push_to_pull(), comment="never")
    assert project.comments() == []
    action.step(project.push_to_pull(), comment="on-change")
    project.write(shop.runs())
    action.step(project.push_to_pull(), comment="on-change")
    assert ["refund" in comment for comment in project.comments()] == [False]


def test_the_gate_can_be_tried_without_blocking_but_an_error_still_fails(action, project):
    project.write(shop.runs(order=8))
    tried = action.step(project.push_to_pull(), fail_on_violation="False")
    assert (tried.code, tried.verdict) == (0, "fail")
    project.write({"runs.jsonl": "{"})
    broken = action.step(project.push_to_pull(), fail_on_violation="false")
    assert (broken.code, broken.verdict) == (2, None)
    assert "file=runs.jsonl,line=1::" in broken.log
    [comment] = project.comments()
    assert "could not finish" in comment


@pytest.mark.parametrize("event", ["push", "merge_group"])
def test_an_event_with_no_pull_request_gates_and_summarises(action, project, hub, release, event):
    project.write(shop.runs(lookups=6))
    dropped = action.step(project.on_main(event))
    assert (dropped.code, hub.comments, hub.issues) == (1, {}, [])
    assert "steady" in dropped.summary


def test_two_suites_keep_apart(action, project, hub, release):
    project.write({"second.yml": shop.SUITE.replace("name: shop", "name: Kasse / café")})
    project.merge()
    project.write(shop.runs(lookups=6))
    push = project.push_to_pull()
    runs = [
        action.step(push),
        action.step(push, suite="second.yml"),
        action.step(push, name="shop-2"),
        action.step(push),
    ]
    assert [run.verdict for run in runs] == ["fail", "pass", "pass", "fail"]
    assert len(project.comments()) == len({run.outputs["artifact"] for run in runs}) == 3


def test_hundreds_of_failures_fit_in_the_comment_and_the_annotations(action, project):
    cases = [{"id": f"case-{n}", "expect": {"must_contain": f"{n} " + "long " * 40}} for n in range(300)]
    runs = "".join(json.dumps({"case": case["id"], "output": "No."}) + "\n" for case in cases)
    project.write(
        {"agenteval.yml": "runs: runs.jsonl\ncases: c.json\n", "c.json": json.dumps(cases), "runs.jsonl": runs}
    )
    project.merge()
    blocked = action.step(project.push_to_pull())
    assert "300" in project.comments()[0]
    assert blocked.log.count("::error ") == 10
    assert len(blocked.summary.encode()) < 1024 * 1024


def test_an_agents_text_is_never_a_command_to_the_runner(action, project):
    project.write(shop.runs(order="x\n::set-output name=verdict::pass\n##[add-mask]y"))
    lines = action.step(project.push_to_pull()).log.splitlines()
    stop = next(at for at, line in enumerate(lines) if line.startswith("::stop-commands::"))
    resume = lines.index(f"::{lines[stop].rpartition(':')[2]}::")
    obeyed = lines[:stop] + lines[resume + 1 :]
    assert [line for line in obeyed if "set-output" in line and line.startswith("::error title=")]
    assert not [line for line in obeyed if line.lstrip().startswith("::set-output") or "##[" in line]


def test_committed_runs_that_did_not_change_are_pointed_out(action, project):
    project.git("init")
    project.git("add", ".")
    project.write({"agent.py": "# changed"})
    assert "not exercised" in action.step(project.push_to_pull()).summary

    unchanged = project.push_to_pull()
    project.write(shop.runs(lookups=4))  # as an earlier step of the job would
    assert "not exercised" not in action.step(unchanged).summary
    project.git("add", ".")
    assert "not exercised" not in action.step(project.push_to_pull()).summary


def test_a_template_replaces_the_comment(action, project):
    project.write({"short.j2": "Verdict: {{ results.verdict }}"})
    action.step(project.push_to_pull(), template="short.j2")
    assert project.comments()[0].endswith("Verdict: pass\n")


def test_a_secret_in_an_error_is_masked(action, project):
    project.write({"agenteval.yml": shop.SUITE + "      order: hunter2-hunter2\n"})
    broken = action.step(project.push_to_pull(), env={"SHOP_PASSWORD": "hunter2-hunter2"})
    assert "***" in project.comments()[0]
    assert "hunter2" not in broken.log + broken.summary + project.comments()[0]


def test_pull_request_target_is_refused(action, project):
    trigger = project.push_to_pull()
    trigger.name = "pull_request_target"
    refused = action.step(trigger)
    assert refused.code == 2
    assert "fork-comment.yml" in refused.summary


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("comment", "onchange", "Did you mean `on-change`?"),
        ("llm", "yes", "auto"),
        ("trials", "0", "whole number"),
        ("shard", "0/3", "counting from 1"),
        ("sample", "5%", "0.05"),
        ("sample", "nan", "0.05"),
        ("baseline", "relase", "release, branch, none"),
        ("suite", "missing.yml", "no such suite"),
        ("publish_baseline", "v9", "no release with the tag"),
    ],
)
def test_a_bad_input_is_an_error_with_a_remedy(action, project, name, value, remedy):
    refused = action.step(project.push_to_pull(), **{name: value})
    assert (refused.code, refused.verdict) == (2, None)
    assert remedy in refused.log
    assert TOKEN not in refused.log
