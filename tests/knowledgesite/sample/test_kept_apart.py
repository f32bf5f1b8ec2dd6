"""Beside a real repository, the made-up sample is shown only to those who ask for it."""

import pytest

from feedback.models import Repository
from knowledgesite.accounts.models import User
from tests.planted import plant
from tests.routes import ROUTES
from tests.test_routes import CHANGING, Visitor

LISTS = [route.url for route in ROUTES if route.is_list and not route.url.startswith("/accounts/")]


@pytest.fixture
def owner(db, settings):
    settings.METRICS_TOKEN = "secret"
    user = User.objects.create_superuser("owner")
    plant("madeup", user)
    Repository.objects.update(is_sample=True)
    return user


def read(visitor, query=""):
    answers = {url: visitor.send("get", url + query).text.rpartition("<main")[2] for url in LISTS}
    answers["/metrics"] = visitor.client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    return {url: CHANGING.sub("", text).split() for url, text in answers.items()}


def test_the_sample_counts_only_while_it_is_alone(owner):
    visitor = Visitor(owner)
    assert [url for url, words in read(visitor).items() if "madeup" not in str(words)] == []

    plant("real", owner)
    assert [url for url, words in read(visitor, "?repo=madeup/app").items() if "madeup" not in str(words)] == [
        "/metrics"
    ]
    assert "madeup/app" in visitor.send("get", "/repositories/").text
    assert "madeup/app" in visitor.send("get", "/api/v1/repositories").text
    beside = read(visitor)
    Repository.objects.filter(is_sample=True).delete()
    assert read(visitor) == beside
