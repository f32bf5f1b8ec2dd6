import pytest

from promotions.decisions import service
from promotions.outbox.delivery import send_due
from tests.builders import CHOICE, EARLIER, LEAD, TRANSLATE, ask_on_github


@pytest.fixture
def remote(db, github):
    """A repository on the stand-in in which one request has been made on five PRs."""
    remote = github.add_repository("acme/app", categories=["General", "Loreli"])
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:5], at=EARLIER)
    return remote


@pytest.fixture
def repository(remote, synced):
    return synced(remote)


@pytest.fixture
def pattern(repository):
    return repository.patterns.get()


@pytest.fixture
def discussion(remote, pattern):
    """The pattern's promotion discussion, on the stand-in."""
    service.discuss(pattern, CHOICE, LEAD)
    send_due()
    return remote.discussions[0]
