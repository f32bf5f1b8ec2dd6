import runpy

import pytest
from kombu import Connection
from kombu.common import ignore_errors

from knowledgesite import settings


def test_a_worker_outlives_losing_redis_while_it_holds_a_message(redis_server, monkeypatch):
    monkeypatch.setenv("REDIS_URL", redis_server.url)
    options = runpy.run_path(settings.__file__)["CELERY_BROKER_TRANSPORT_OPTIONS"]
    connection = Connection(redis_server.url, transport_options=options)
    queue = connection.SimpleQueue("outbox")
    queue.put("A wake-up.")
    assert not queue.get(timeout=60).acknowledged
    control = connection.SimpleQueue("control", channel=connection.channel())  # A worker has several channels.
    with pytest.raises(control.Empty):
        control.get(timeout=0.01)  # Leaves both waiting for a message.

    redis_server.stop()
    # What Celery does before it reconnects. Any other error here ends the worker.
    ignore_errors(connection, connection.collect)
    ignore_errors(connection, connection.close)

    assert not connection.connected
