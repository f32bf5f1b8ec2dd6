import gc

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from feedback.models import Membership, Role
from tests.browser import browser, new_page, page_as  # noqa: F401
from tests.github_standin.graph.schemas import github_schema, github_schema_path
from tests.github_standin.server import StandIn
from tests.servers import postgresql_server, redis_server  # noqa: F401

pytest_plugins = ["tests.database", "tests.replay"]


def pytest_collection_finish():
    # Otherwise every full garbage collection walks all the modules and collected tests again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def github(settings):
    """An empty stand-in that the product is pointed at."""
    if schema := github_schema_path():
        github_schema(schema)  # On a busy machine, reading it takes longer than the first request may.
    with StandIn() as standin:
        settings.GITHUB_API_URL = standin.url
        yield standin


@pytest.fixture(scope="session")
def private_key():
    """A GitHub App's."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    return key.private_bytes(*pem).decode()


@pytest.fixture
def member(django_user_model):
    """Makes a user with a role in a repository."""

    def make(repository, role=Role.MAINTAINER, username=None):
        user = django_user_model.objects.create_user(username or Role(role).label.lower(), password="a long password")
        Membership.objects.create(repository=repository, user=user, role=role)
        return user

    return make
