import pytest
import requests
from github import Auth, Github

from .fixtures import github

__all__ = ["github"]


@pytest.fixture
def repository(github):
    return github.add_repository("acme/app")


@pytest.fixture
def connect(github):
    def client(token="standin", **options):
        defaults = {"base_url": github.url, "auth": Auth.Token(token), "retry": None}
        return Github(seconds_between_requests=0, seconds_between_writes=0, **defaults | options)

    return client


@pytest.fixture
def remote(repository, connect):
    return connect().get_repo("acme/app")


@pytest.fixture
def ask(github):
    def send(query, token="standin", **variables):
        payload, headers = {"query": query, "variables": variables}, {"Authorization": f"token {token}"}
        return requests.post(f"{github.url}/graphql", json=payload, headers=headers, timeout=60).json()

    return send
