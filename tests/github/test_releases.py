import pytest

from agenteval_action.errors import GitHubError
from agenteval_action.github import releases
from tests.support.fake_github.server import FAULTS

NAME = "baseline.json"


def test_drafts_and_prereleases_are_no_baseline(hub, client):
    for tag in ("a-v1", "b-v1", "a-v2", "b-v2"):
        hub.add_release(tag)
    hub.add_release("a-v3", prerelease=True)
    hub.add_release("a-v4", draft=True)
    assert [release["tag_name"] for release in releases.published(client)] == ["b-v2", "a-v2", "b-v1", "a-v1"]
    assert [release["tag_name"] for release in releases.published(client, "a-*")] == ["a-v2", "a-v1"]
    assert releases.by_tag(client, "a-v4")["draft"]


def test_more_releases_than_github_will_list(hub, client):
    for number in range(1100):
        hub.add_release(f"pkg/v{number}")
    assert next(releases.published(client, "pkg/*"))["tag_name"] == "pkg/v1099"
    assert len(hub.requests) == 1
    assert len(list(releases.published(client))) == 1000
    assert releases.by_tag(client, "pkg/v0")["tag_name"] == "pkg/v0"
    assert releases.by_tag(client, "v0") is None


def test_a_new_draft_is_waited_for_as_the_list_lags(hub, client, pauses):
    def appear_late(request):
        if len(pauses) == 2 and not hub.releases:
            hub.add_release("v1", draft=True)

    hub.fault = appear_late
    assert releases.by_tag(client, "v1")["draft"]


def test_a_leftover_draft_does_not_hide_the_published_release(hub, client):
    published = hub.add_release("v1")
    hub.add_release("v1", draft=True)
    assert releases.by_tag(client, "v1")["id"] == published["id"]


def test_the_husk_of_a_failed_upload_is_replaced(hub, client):
    release = hub.add_release("v1")
    hub.add_asset(release, NAME, b"", state="starter")
    assert releases.find_asset(release, NAME) is None
    releases.attach(client, release["id"], NAME, b"new")
    assert hub.assets_of(release) == {NAME: b"new"}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("lasting", [False, True], ids=["once", "from then on"])
def test_no_failure_loses_the_old_asset(hub, client, fault, lasting):
    for call in range(5):  # a replacement takes five requests
        release = hub.add_release(f"v{call}", {NAME: b"old", "app.zip": b"app"})
        failing = len(hub.requests) + call + 1
        hub.fault = lambda _, at=failing: (
            fault if len(hub.requests) == at or (lasting and len(hub.requests) > at) else None
        )
        try:
            releases.attach(client, release["id"], NAME, b"new")
            allowed = [b"new"]
        except GitHubError:
            allowed = [b"old", b"new"]
        assert hub.blobs[releases.find_asset(release, NAME)["id"]] in allowed
        assert lasting or NAME in hub.assets_of(release)
        hub.fault = lambda _: None
        releases.attach(client, release["id"], NAME, b"newer")
        assert hub.assets_of(release) == {"app.zip": b"app", NAME: b"newer"}
