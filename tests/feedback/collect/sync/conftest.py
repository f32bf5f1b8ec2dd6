from datetime import UTC, datetime, timedelta

import pytest

from feedback.collect.connect import connect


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
def operations(github):
    """The requests made since it was last called."""

    def take():
        names = [request.operation or request.path for request in github.requests]
        github.requests.clear()
        return names

    return take
