"""Every request fails in turn, in every way."""

import itertools

import pytest

from tests.support import shop
from tests.support.fake_github import TOKEN
from tests.support.fake_github.server import FAULTS

pytestmark = [pytest.mark.act, pytest.mark.parametrize("fault", FAULTS)]  # slow, and with every reply checked


def each_failure(hub, fault):
    """Arms the fault for one request after another: first for one try, and then for every try."""
    for position, lasting in ((n, lasting) for n in itertools.count() for lasting in (False, True)):
        start = len(hub.requests)

        def strike(request, at=start + position, lasting=lasting):
            if len(hub.requests) <= at:
                return None
            target = hub.requests[at]
            again = lasting and (request.method, request.path) == (target.method, target.path)
            return fault if request is target or again else None

        hub.fault = strike
        yield
        if len(hub.requests) <= start + position:
            assert position > 3
            return


@pytest.mark.parametrize("change", ["a drop", "a weakening"])
def test_a_pull_request_is_never_falsely_green_nor_told_twice(action, project, hub, release, fault, change):
    project.write(shop.runs(lookups=6) if change == "a drop" else {"agenteval.yml": shop.SUITE + "gate: {floor: 1}"})
    for _ in each_failure(hub, fault):
        hub.comments.clear()
        finished = action.step(project.push_to_pull())
        assert finished.code in (1, 3)
        assert len(project.comments()) <= 1
        assert TOKEN not in finished.log + finished.summary


def test_publishing_never_loses_the_baseline(action, project, hub, release, fault):
    for _ in each_failure(hub, fault):
        hub.releases.clear()
        target = hub.add_release("v1", {shop.ASSET: hub.assets_of(release)[shop.ASSET]})
        old = target["assets"][0]["id"]
        finished = action.step(project.on_main(), publish_baseline="v1")
        names = {asset["name"]: asset["id"] for asset in target["assets"]}
        assert shop.ASSET in names or names[f"outgoing-{shop.ASSET}"] == old
        assert finished.code != 0 or names[shop.ASSET] != old


def test_a_failing_night_never_opens_two_issues(action, project, hub, release, fault):
    project.write(shop.runs(lookups=6))
    for _ in each_failure(hub, fault):
        hub.issues.clear()
        hub.artifacts.clear()
        assert action.step(project.on_main("schedule")).code in (1, 3)
        assert len(hub.issues) <= 1
