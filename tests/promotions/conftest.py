import pytest

from feedback.collect.connect import connect
from promotions.decisions import service
from promotions.outbox.delivery import send_due
from tests.builders import CHOICE, LEAD, TRANSLATE, advance, ask_on_github


@pytest.fixture
def remote(db, github):
    """A repository on the stand-in in which one request has been made on five PRs."""
    remote = github.add_repository("acme/app", categories=["General", "Loreli"])
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:5])
    return remote


@pytest.fixture
def repository(remote):
    repository = connect("acme/app", "standin")
    advance(repository)
    return repository


@pytest.fixture
def pattern(repository):
    return repository.patterns.get()


@pytest.fixture
def discussion(remote, pattern):
    """The pattern's promotion discussion, on the stand-in."""
    service.discuss(pattern, CHOICE, LEAD)
    send_due()
    return remote.discussions[0]
