"""A GitHub on loopback. Its requests and replies are checked against GitHub's own REST description."""

from tests.support.fake_github.repository import BOT, REPOSITORY, Repository
from tests.support.fake_github.server import TOKEN, FakeGitHub

__all__ = ["BOT", "REPOSITORY", "TOKEN", "FakeGitHub", "Repository"]
