import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
import requests
from django.core.management import CommandError, call_command

from knowledgesite.runtime import background
from knowledgesite.runtime.background import QUEUES, server_lock
from tests.installation import CHECKOUT, Installation, living_processes
from tests.servers import wait_until


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("serve")) as installation:
        yield installation


@pytest.fixture
def signal_handlers():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.mark.slow
def test_stopping_leaves_no_process_or_stray_file_behind(installation):
    # One after another in one folder, so each also shows that the last left nothing in its way.
    for stop, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0), (signal.SIGINT, 0)):
        server = installation.serve()
        children = server.children().keys()
        assert len(children) == len(QUEUES)

        server.popen.send_signal(stop)

        assert server.popen.wait(60) == status
        patience = 60 if stop == signal.SIGKILL else 0
        wait_until(lambda ours=children: not ours & {pid for pid, *_ in living_processes()}, "them to end", patience)
        assert "Traceback" not in server.output
    assert [each for each in installation.folder.iterdir() if each.suffix != ".log"] == [installation.home]


@pytest.mark.slow
def test_a_restart_after_a_long_pause_is_no_stall(installation):
    installation.run("migrate")
    installation.run(
        "shell", "-c", "Heartbeat.objects.update_or_create(queue='outbox', defaults={'seen_at': '2020-01-01T00:00Z'})"
    )
    server = installation.serve()
    with requests.Session() as session:
        session.trust_env = False
        health = session.get(f"{server.address}/healthz")
    server.kill()
    assert health.status_code == 200


def test_a_worker_loads_no_page_and_no_stage_until_it_needs_one(installation):
    script = (
        "import sys; from knowledgesite.celery import app; app.loader.import_default_modules(); "
        "print('precedent.tick' in app.tasks, {'numpy', 'knowledgesite.web.urls', 'apprise'} & set(sys.modules))"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=installation.variables, cwd=CHECKOUT, text=True
    )
    assert loaded == "True set()\n"


@pytest.mark.parametrize(("has_worked_hard", "is_idle"), [(True, True), (True, False), (False, True)])
def test_only_a_worker_that_is_idle_after_heavy_work_ends(monkeypatch, has_worked_hard, is_idle):
    signals, renewal = [], background.Renewal()
    monkeypatch.setattr(background, "IDLE_SECONDS", 0 if is_idle else 60)
    monkeypatch.setattr(background, "sys", SimpleNamespace(modules={"wordllama"} if has_worked_hard else set()))
    monkeypatch.setattr(background.os, "kill", lambda pid, number: signals.append(number))
    renewal.schedule()
    if not is_idle:
        renewal.cancel()
    if renewal.timer:
        renewal.timer.join()
    assert signals == ([signal.SIGTERM] if has_worked_hard and is_idle else [])


def test_a_second_server_fails_with_one_line(installation, settings):
    settings.PRECEDENT_HOME = installation.home
    installation.home.mkdir(exist_ok=True)
    with server_lock():
        second = installation.run("serve", "--port", "0", check=False)
    assert (second.returncode, second.stdout, second.stderr.count("\n")) == (1, "", 1)
    assert "Precedent is already running" in second.stderr


@pytest.mark.django_db
@pytest.mark.usefixtures("signal_handlers")
def test_a_port_that_cannot_be_had_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(CommandError, match=rf"^Cannot listen on 127.0.0.1:{port}: Address already in use\. Choose"):
            call_command("serve", "--port", port)
    with pytest.raises(CommandError, match="70000 is not a port"):
        call_command("serve", "--port", 70000)


@pytest.mark.usefixtures("signal_handlers")
def test_web_only_needs_redis():
    with pytest.raises(CommandError, match="needs REDIS_URL"):
        call_command("serve", "--web-only")
