import pytest

from tests.stand_in.provider import serve_provider


@pytest.fixture
def provider():
    with serve_provider() as server:
        yield server
