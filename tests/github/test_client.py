import pytest

from agenteval_action.errors import GitHubError, UsageError
from agenteval_action.github.client import Client, Refused
from tests.support.fake_github import BOT, REPOSITORY, TOKEN

NEEDS = "pull-requests: write"


def fail_first(hub, fault, times=1):
    hub.fault = lambda request: fault if len(hub.requests) <= times else None


def test_pages_are_followed(hub, client):
    for number in range(230):
        hub.add_comment(1, str(number), BOT)
    assert [comment["body"] for comment in client.pages("issues/1/comments", needs=NEEDS)] == [*map(str, range(230))]
    assert len(hub.requests) == 3


@pytest.mark.parametrize("fault", ["500", "retry-after", "dropped after the effect", "cut off"])
def test_a_read_is_tried_again(hub, client, pauses, fault):
    hub.add_comment(1, "hello", BOT)
    fail_first(hub, fault)
    assert client.get("issues/1/comments", needs=NEEDS)[0]["body"] == "hello"
    assert pauses == [1]


def test_a_post_is_not_repeated_blindly(hub, client):
    fail_first(hub, "502 after the effect")
    with pytest.raises(GitHubError, match="502"):
        client.send("POST", "issues/1/comments", needs=NEEDS, body="once")
    assert len(hub.comments[1]) == 1


def test_a_missing_permission_is_named_and_not_retried(hub, client, pauses):
    hub.permissions = {}
    with pytest.raises(Refused, match=NEEDS):
        client.get("issues/1/comments", needs=NEEDS)
    assert pauses == []


def test_a_long_rate_limit_is_neither_waited_for_nor_taken_for_a_permission(hub, client, pauses):
    fail_first(hub, "exhausted")
    with pytest.raises(GitHubError, match="rate limit") as raised:
        client.get("issues/1/comments", needs=NEEDS)
    assert not isinstance(raised.value, Refused)
    assert pauses == []


def test_the_token_stays_behind_on_a_redirect_and_the_signed_address_is_not_logged(hub, client):
    asset = hub.add_release("v1", {"a.json": b"content"})["assets"][0]
    hub.fault = lambda request: "cut off" if request.host == "storage" else None
    with pytest.raises(GitHubError) as raised:
        client.download(f"releases/assets/{asset['id']}", needs=NEEDS, accept="application/octet-stream")
    assert "signature" not in str(raised.value)
    assert {(request.host, request.authorization) for request in hub.requests} == {
        ("api", f"Bearer {TOKEN}"),
        ("storage", None),
    }


def test_a_next_page_on_another_host_is_not_fetched(hub, client):
    for _ in range(101):
        hub.add_comment(1, "", BOT)
    hub.fault = lambda request: setattr(request, "origin", hub.uploads_url)
    with pytest.raises(GitHubError, match="another host"):
        list(client.pages("issues/1/comments", needs=NEEDS))
    assert [request.host for request in hub.requests] == ["api"]


def test_netrc_does_not_replace_the_token(hub, client, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert client.get("issues/1/comments", needs=NEEDS) == []


def test_a_pasted_token_may_end_in_a_line_break_but_not_hold_one(hub):
    assert Client(hub.api_url, REPOSITORY, f"{TOKEN}\n").get("issues/1/comments", needs=NEEDS) == []
    with pytest.raises(UsageError) as raised:
        Client(hub.api_url, REPOSITORY, f"{TOKEN}\nmore")
    assert TOKEN not in str(raised.value)
