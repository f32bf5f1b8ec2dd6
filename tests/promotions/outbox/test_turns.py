from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from feedback.collect.connect import connect
from promotions.models import Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due


def queue_tags(github, name, number):
    remote = github.add_repository(name)
    pull, repository = remote.add_pull(), connect(name, "standin")
    for index in range(number):
        queue.enqueue(repository, Write.Kind.TAG, f"tag-{index}", body="A tag.", parent_number=pull.number)
    return pull


@pytest.mark.django_db
def test_repositories_take_turns(github):
    queue_tags(github, "acme/busy", 4)
    queue_tags(github, "acme/quiet", 2)

    send_due()

    names = [request.path.split("/")[3] for request in github.writes]
    assert names == ["busy", "quiet", "busy", "quiet", "busy", "busy"]


@pytest.mark.django_db(transaction=True)
def test_a_slow_repository_ties_up_one_sender_only(github):
    slow, healthy = queue_tags(github, "acme/slow", 3), queue_tags(github, "acme/healthy", 2)
    hang = github.faults.delay(60, method="POST", path="/acme/slow/*", times=None)

    def first_sender():
        send_due()
        connection.close()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(first_sender)
        assert hang.reached.wait(60)
        send_due()
        assert (hang.hits, len(healthy.comments), len(slow.comments)) == (1, 2, 0)
        hang.release()
        first.result()
    assert len(slow.comments) == 3
