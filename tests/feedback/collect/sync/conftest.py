from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import F

from feedback.collect.connect import connect
from feedback.models import ListedItem, Listing


@pytest.fixture
def origin(github):
    return github.add_repository("acme/app")


@pytest.fixture
def repository(db, origin):
    return connect("acme/app", "standin")


@pytest.fixture
def day():
    return lambda number: datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


@pytest.fixture
def add_pulls(origin, day):
    """PR number N is last updated on day N, and has one comment."""

    def add(count):
        for number in range(len(origin.numbered) + 1, len(origin.numbered) + count + 1):
            pull = origin.add_pull(f"Change {number}", at=day(number), association="NONE")
            origin.add_comment(pull, f"Remark {number}", at=day(number), association="NONE")

    return add


@pytest.fixture
def let_pass():
    def move_back(**time):
        ago = timedelta(**time)
        Listing.objects.update(reread_at=F("reread_at") - ago, deeply_reread_at=F("deeply_reread_at") - ago)
        ListedItem.objects.update(due_at=F("due_at") - ago)

    return move_back


@pytest.fixture
def operations(github):
    """The requests made since it was last called."""

    def take():
        names = [request.operation or request.path for request in github.requests]
        github.requests.clear()
        return names

    return take
