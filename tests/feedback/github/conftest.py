import pytest

from feedback.github import AccessToken, Client


@pytest.fixture
def origin(github):
    return github.add_repository("acme/app", categories=["General", "Loreli"])


@pytest.fixture
def client_as(github, origin):
    def make(token="standin", **options):
        return Client(AccessToken(token), github.url, "acme/app", **{"seconds_between_writes": 0} | options)

    return make


@pytest.fixture
def api(client_as):
    with client_as() as client:
        yield client
