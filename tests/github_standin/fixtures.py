import pytest

from .server import StandIn


@pytest.fixture
def github():
    with StandIn() as standin:
        yield standin
