from queue import Empty

import pytest
from celery import Celery


@pytest.fixture
def app(tmp_path):
    app = Celery(set_as_current=False, fixups=[], broker="filesystem://localhost//")
    app.conf.broker_transport = "knowledgesite.runtime.queue_folder:Transport"
    app.conf.broker_transport_options = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path)}
    return app


def send(app, task, *arguments, queue="pipeline"):
    with app.connection() as connection:
        app.send_task(task, arguments, queue=queue, expires=60, connection=connection)


def received(app, queue="pipeline"):
    calls = []
    with app.connection() as connection, connection.SimpleQueue(queue, no_ack=True) as messages:
        while True:
            try:
                message = messages.get_nowait()
            except Empty:
                return calls
            calls.append((message.headers["task"], *message.payload[0]))


def test_wake_ups_that_no_one_answers_do_not_pile_up_and_keep_their_order(app, tmp_path):
    for repository in [2, 1, 3, *[1, 2, 3] * 20]:
        send(app, "advance", repository)
        send(app, "tick", queue="outbox")

    assert len(list(tmp_path.iterdir())) == 4
    assert received(app) == [("advance", 2), ("advance", 1), ("advance", 3)]
    assert received(app, "outbox") == [("tick",)]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", [b"", b'{"body": "W1td', b"\0" * 100, b"\xff"])
def test_a_half_written_message_is_dropped(app, tmp_path, caplog, content):
    (tmp_path / "0_half.pipeline.msg").write_bytes(content)
    send(app, "advance", 1)

    assert received(app) == [("advance", 1)]
    assert "damaged wake-up" in caplog.text
    assert not list(tmp_path.iterdir())
