"""Each test's pull request has a drop that only a baseline can show."""

import json
from pathlib import Path

import pytest

from tests.support import shop


def baseline_of(finished):
    return json.loads(Path(finished.outputs["results"]).read_text(encoding="utf-8"))["baseline"]


@pytest.fixture
def drop(action, project):
    def open_pull_request(**inputs):
        project.write(shop.runs(lookups=6))
        finished = action.step(project.push_to_pull(), **inputs)
        project.write(shop.runs())
        return finished

    return open_pull_request


@pytest.mark.parametrize("permissions", [{"actions": "read"}, {}])
def test_with_no_baseline_yet_floors_alone_apply(drop, hub, permissions):
    hub.permissions = {"contents": "read", "pull-requests": "write", **permissions}
    finished = drop()
    assert (finished.code, baseline_of(finished)["state"]) == (0, "none")
    assert "No release has a baseline yet" in finished.summary


def test_a_release_without_the_asset_falls_back_to_an_earlier_one(drop, hub, release):
    for number in range(2, 120):
        hub.add_release(f"v{number}")
    finished = drop()
    assert (finished.code, baseline_of(finished)["label"]) == (1, "v1")
    assert "v119" in finished.summary


def test_a_tag_pattern_picks_the_suites_own_releases(drop, hub, release):
    hub.add_release("other-v2", {shop.ASSET: b"not ours"})
    finished = drop(tag_pattern="v*")
    assert (finished.code, baseline_of(finished)["note"]) == (1, None)


@pytest.mark.parametrize("source", ["branch", "release"])
def test_the_default_branchs_last_passing_run_can_be_the_baseline(drop, action, project, source):
    passing = action.step(project.on_main(), baseline=source)
    project.write(shop.runs(order=8))
    assert action.step(project.on_main(), baseline=source).code == 1
    finished = drop(baseline=source)
    assert finished.code == 1
    assert baseline_of(finished)["url"].endswith(f"/runs/{passing.run['id']}")
    assert ("stands in" in finished.summary) == (source == "release")


def test_a_file_or_none(drop, project, hub, release):
    project.write({"kept.json": hub.assets_of(release)[shop.ASSET]})
    assert [drop(baseline=source).code for source in ("kept.json", "none")] == [1, 0]


@pytest.mark.parametrize("damage", ["cut off", "500", "no permission"])
def test_a_failed_download_is_neither_a_pass_nor_no_baseline_yet(drop, hub, release, damage):
    asset = release["assets"][0]["id"]
    if damage == "cut off":
        hub.blobs[asset] = hub.blobs[asset][:-40]
    elif damage == "500":
        hub.fault = lambda request: "500" if request.host == "storage" else None
    else:
        del hub.permissions["actions"]
    finished = drop(baseline="branch" if damage == "no permission" else "release")
    assert (finished.code, baseline_of(finished)["state"]) == (3, "unavailable")


def test_a_fallback_that_exists_and_is_refused_is_not_no_baseline_yet(drop, action, project, hub):
    action.step(project.on_main())
    hub.fault = lambda request: "403" if request.host == "storage" else None
    assert drop().code == 3


def test_what_main_already_fails_warns_on_a_pull_request_and_blocks_the_release(action, project, hub, release):
    project.write(shop.runs(order=8))
    assert action.step(project.on_main()).code == 1
    assert action.step(project.push_to_pull()).code == 0
    assert action.step(project.on_main("merge_group")).code == 0
    draft = hub.add_release("v2", draft=True)
    assert action.step(project.on_main(), publish_baseline="v2").code == 1
    assert draft["assets"] == []
    project.write(shop.runs(order=8, status="guess"))
    assert action.step(project.push_to_pull()).code == 1


@pytest.mark.parametrize("how", [{"publish_baseline": "v1"}, {"baseline": "branch"}])
def test_the_first_baseline_may_hold_known_failures(action, project, hub, how):
    project.write({"agenteval.yml": shop.SUITE + "gate: {known_failures: allow}\n", **shop.runs(order=8)})
    hub.add_release("v1")
    assert action.step(project.on_main(), **how).code == 0
    assert action.step(project.push_to_pull()).code == 0


def test_the_default_branch_standing_in_does_not_stop_the_first_baseline(action, project, hub):
    project.write({"agenteval.yml": shop.without_case(shop.SUITE, "refund") + "gate: {known_failures: allow}\n"})
    assert action.step(project.on_main()).code == 0
    project.write({"agenteval.yml": shop.SUITE + "gate: {known_failures: allow}\n", **shop.runs(order=8, lookups=6)})
    hub.add_release("v1")
    dropped = action.step(project.on_main(), publish_baseline="v1")
    assert (dropped.code, dropped.outputs["violations"]) == (1, "1")
    project.write(shop.runs(order=8))
    assert action.step(project.on_main(), publish_baseline="v1").code == 0


def test_a_release_that_follows_another_workflow_is_gated(action, project, hub):
    draft, build = hub.add_release("v1", draft=True), project.on_main().run
    project.write(shop.runs(order=8))
    assert action.step(project.after(build), publish_baseline="v1").code == 1
    project.write(shop.runs())
    assert action.step(project.after(build), publish_baseline="v1").code == 0
    assert list(hub.assets_of(draft)) == [shop.ASSET]
    assert "::warning title=AgentEval::Nothing was checked" in action.step(project.after(build)).log


def test_a_pass_with_no_scores_becomes_no_baseline(action, project, hub):
    suite = "runs: runs.jsonl\npolicies: [never_call: delete]\ncases: [id: hello]\n"
    project.write({"agenteval.yml": suite, "runs.jsonl": '{"case": "hello", "output": "Hello."}'})
    release = hub.add_release("v1")
    assert action.step(project.on_main()).code == 0
    assert (action.step(project.on_main(), publish_baseline="v1").code, release["assets"]) == (0, [])
    assert action.step(project.push_to_pull()).code == 0


def test_a_failing_run_publishes_nothing_even_when_it_may_not_fail_the_step(action, project, hub):
    draft = hub.add_release("v1", draft=True)
    project.write(shop.runs(order=8))
    assert action.step(project.on_main(), publish_baseline="v1", fail_on_violation="false").code == 0
    assert draft["assets"] == []


@pytest.mark.parametrize("when", ["before the run", "during the run"])
def test_an_immutable_release_gets_the_working_order(action, project, hub, when):
    release = hub.add_release("v1", immutable=True, draft=when == "during the run")
    action.before_delivery = lambda: hub.publish(release)
    refused = action.step(project.on_main(), publish_baseline="v1")
    assert refused.code == 2
    assert "create the release as a draft" in refused.summary


@pytest.mark.parametrize("immutable", [False, True])
def test_a_release_is_scored_again_and_keeps_its_identity(action, project, hub, release, immutable):
    release["immutable"] = immutable
    project.edit("agenteval.yml", "optimal_calls: 5", "optimal_calls: 4")
    project.write(shop.runs(lookups=4))
    project.merge()

    def one_more_call():
        project.write(shop.runs(lookups=5))
        finished = action.step(project.push_to_pull())
        project.write(shop.runs(lookups=4))
        return finished

    before = one_more_call()
    assert before.code == 0  # the old score is not comparable
    assert action.step(project.on_main("workflow_dispatch"), publish_baseline="v1").code == 0
    after = one_more_call()
    assert after.code == 1
    assert baseline_of(after)["id"] == baseline_of(before)["id"]  # so accepted drops still hold
    assert baseline_of(after)["label"] == ("v1, re-baselined" if immutable else "v1")
    assert list(hub.assets_of(release)) == [shop.ASSET]


def test_a_locked_baseline_that_was_not_kept_is_an_error(action, project, release):
    release["immutable"], action.upload_works = True, False
    assert action.step(project.on_main("workflow_dispatch"), publish_baseline="v1").code == 2
