"""A pull request cannot quietly weaken its own gate."""

import os

import pytest

from tests.support import shop

LABEL = "agenteval-approved"
needs_links = pytest.mark.skipif(os.name == "nt", reason="links take a privilege on Windows")


def remove(project, *case_ids):
    suite = shop.SUITE
    for case_id in case_ids:
        suite = shop.without_case(suite, case_id)
    project.write({"agenteval.yml": suite})


def test_the_label_covers_what_it_was_given_for_and_no_more(action, project):
    remove(project, "refund")
    assert action.step(project.push_to_pull()).code == 1
    assert LABEL in project.comments()[0]
    assert action.step(project.label(1, "documentation")).code == 1
    assert action.step(project.label(1, LABEL)).code == 0

    project.write({"README.md": "A harmless push."})
    assert action.step(project.push_to_pull(labels=[LABEL])).code == 0
    assert action.step(project.push_to_pull(labels=[LABEL]), runs="missing.jsonl").code == 2
    assert action.step(project.push_to_pull(labels=[LABEL])).code == 0

    remove(project, "refund", "status")
    more = action.step(project.push_to_pull(labels=[LABEL]))
    assert (more.code, more.outputs["violations"]) == (1, "1")
    assert "Remove it and add it again" in more.summary
    assert action.step(project.label(1, "documentation")).code == 1
    assert action.step(project.label(1, LABEL)).code == 0
    assert action.step(project.push_to_pull(labels=[])).code == 1


def test_a_floor_lowered_further_needs_the_label_again(action, project):
    project.write({"agenteval.yml": shop.SUITE + "gate: {floor: 70}\n"})
    project.push_to_pull()
    assert action.step(project.label(1, LABEL)).code == 0
    project.edit("agenteval.yml", "70", "10")
    assert action.step(project.push_to_pull(labels=[LABEL])).code == 1


def test_an_approval_cannot_be_copied_into_ones_own_comment(action, project, hub):
    remove(project, "refund")
    project.push_to_pull()
    action.step(project.label(1, LABEL))
    hub.add_comment(2, project.comments()[0], {"login": "stranger", "type": "User"})
    assert action.step(project.push_to_pull(2, labels=[LABEL])).code == 1


def test_the_merge_queue_does_not_ask_again(action, project):
    remove(project, "refund")
    assert action.step(project.on_main("merge_group")).code == 0


def test_case_files_are_fetched_by_the_base_suites_own_paths(action, project):
    head, _, cases = shop.SUITE.partition("cases:\n")
    project.write({"evals/suite.yml": head.replace("runs.jsonl", "../runs.jsonl") + "cases: [../cases/*.yml]\n"})
    for number, case in enumerate(cases.split("  - id: ")[1:]):
        project.write({f"cases/{number}.yml": f"  - id: {case}"})
    project.merge()
    assert action.step(project.push_to_pull(), suite="evals/suite.yml").code == 0
    (project.folder / "cases/0.yml").unlink()
    removed = action.step(project.push_to_pull(), suite="evals/suite.yml")
    assert removed.code == 1
    assert "refund" in removed.summary


def test_cases_that_an_earlier_step_generates_are_no_change(action, project):
    head, _, cases = shop.SUITE.partition("cases:\n")
    project.write({"agenteval.yml": head + "cases: build/cases.yml\n"})
    project.merge()
    trigger = project.push_to_pull()
    project.write({"build/cases.yml": cases})
    assert action.step(trigger).code == 0


def test_the_first_file_of_accepted_drops_is_a_weakening(action, project):
    drop = "- {case: refund, metric: code_tool_arguments, score: 0, baseline: none, fingerprint: f, reason: later}\n"
    project.write({"agenteval.accepted.yml": drop})
    assert action.step(project.push_to_pull()).code == 1


def test_a_new_suite_passes_and_says_that_it_was_not_reviewed(action, project):
    project.write({"new.yml": shop.SUITE})
    added = action.step(project.push_to_pull(), suite="new.yml")
    assert added.code == 0
    assert "were not reviewed" in added.summary


def test_mending_a_broken_base_suite_takes_the_label(action, project):
    project.write({"agenteval.yml": "cases: ["})
    project.merge()
    project.write(shop.FILES)
    assert action.step(project.push_to_pull()).code == 1
    assert action.step(project.label(1, LABEL)).code == 0


@pytest.mark.parametrize("fault", ["500", "403"])
def test_a_base_suite_that_cannot_be_fetched_is_no_pass(action, project, hub, fault):
    remove(project, "refund")
    hub.fault = lambda request: fault if "/contents/" in request.path else None
    assert action.step(project.push_to_pull()).code == 3


def test_an_outage_does_not_wipe_out_an_approval(action, project, hub):
    remove(project, "refund")
    project.push_to_pull()
    action.step(project.label(1, LABEL))
    hub.fault = lambda request: "500" if "/contents/" in request.path else None
    assert action.step(project.push_to_pull(labels=[LABEL])).code == 3
    hub.fault = lambda request: None
    assert action.step(project.push_to_pull(labels=[LABEL])).code == 0


def test_a_base_commit_that_the_token_cannot_see_is_not_a_new_suite(action, project, hub):
    remove(project, "refund")
    trigger = project.push_to_pull()
    del hub.commits[project.main]
    assert action.step(trigger).code == 3


@needs_links
def test_a_link_in_the_suites_place_is_reviewed_against_the_suite(action, project):
    project.write({"weak.yml": shop.without_case(shop.SUITE, "refund")})
    (project.folder / "agenteval.yml").unlink()
    (project.folder / "agenteval.yml").symlink_to("weak.yml")
    assert action.step(project.push_to_pull()).code == 1


@needs_links
def test_files_behind_a_linked_folder_are_reviewed(action, project):
    head, _, cases = shop.SUITE.partition("cases:\n")
    suite = head.replace("runs.jsonl", "../runs.jsonl") + "cases: cases/*.yml\n"
    project.write({"real/suite.yml": suite, "common/all.yml": cases})
    project.merge()
    (project.folder / "evals").symlink_to("real")
    (project.folder / "real/cases").symlink_to("../common")
    assert action.step(project.push_to_pull(), suite="evals/suite.yml").code == 0
    project.write({"common/all.yml": shop.without_case(cases, "refund")})
    assert action.step(project.push_to_pull(), suite="evals/suite.yml").code == 1


def test_the_base_is_the_commit_that_was_merged_into(action, project, hub):
    """The event can name an older base, and then main's own changes would be laid at the pull request's door."""
    project.git("init", "--initial-branch=main")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.git("branch", "change")
    remove(project, "refund")
    project.git("commit", "-am", "Remove a case on main")
    hub.commits[project.git("rev-parse", "HEAD")] = hub.commits[project.commit()]
    project.git("switch", "change")
    project.git("commit", "--allow-empty", "-m", "Change nothing")
    project.git("switch", "main")
    project.git("merge", "--no-ff", "-m", "Merge", "change")
    trigger = project.push_to_pull()
    trigger.payload["pull_request"]["head"]["sha"] = project.git("rev-parse", "change")
    assert action.step(trigger).code == 0
