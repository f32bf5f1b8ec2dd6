import pytest
from django.test import Client

from feedback.models import Role
from knowledgesite.accounts.tokens import service as tokens
from tests.builders import EARLIER, TRANSLATE, ask_on_github


class Caller:
    """Calls the API as a program would: with a token, no cookie and no CSRF token."""

    def __init__(self, user, can_write):
        self.user = user
        self.secret = tokens.issue(user, f"can write: {can_write}", can_write=can_write)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.secret}"})

    def get(self, address, **query):
        return self.client.get(f"/api/v1/{address}", query)

    def items(self, address, **query):
        response = self.get(address, **query)
        assert response.status_code == 200, response.content
        return response.json()["items"]

    def post(self, pattern, body):
        return self.client.post(f"/api/v1/patterns/{pattern.pk}/decisions", body, content_type="application/json")

    def decide(self, pattern, action, **fields):
        return self.post(pattern, {"action": action, **fields})


@pytest.fixture
def caller():
    return lambda user, can_write=True: Caller(user, can_write)


@pytest.fixture
def remote(db, github):
    remote = github.add_repository("acme/app", categories=["Loreli"])
    remote.grant("maintainer", "write")
    remote.commit_files({"AGENTS.md": "# Working here\n", "docs/style.md": "# Style\n", "src/app.py": ""}, at=EARLIER)
    ask_on_github(remote, TRANSLATE[:1] * 5, at=EARLIER)
    return remote


@pytest.fixture
def repository(remote, synced):
    return synced(remote)


@pytest.fixture
def pattern(repository):
    return repository.patterns.get()


@pytest.fixture
def api(repository, member, caller):
    return caller(member(repository, Role.MAINTAINER))
