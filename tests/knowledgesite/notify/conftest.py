"""A chat service and a mail server on loopback."""

import email
import email.policy
import io
import json
import logging
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from feedback.actors import COMMAND_LINE
from feedback.models import Repository
from knowledgesite.notify import channels


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.before_answering()
        self.send_response(self.server.status)
        self.send_header("Location", self.server.location)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class MailHandler(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            command = line[:4].decode().upper()
            if command == "DATA":
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(self.server.replies.get(command, "250 ok").encode() + b"\r\n")


@contextmanager
def serving(handler):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        server.received = []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def _loopback_is_allowed(settings):
    settings.NOTIFY_HOSTS = [("127.0.0.1", None)]


@pytest.fixture
def chat():
    with serving(ChatHandler) as server:
        server.status, server.location, server.before_answering = 200, "/moved", lambda: None
        server.url = f"json://{server.address}/hooks/hush-hush"
        yield server


@pytest.fixture
def mail():
    with serving(MailHandler) as server:
        server.replies = {"EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "235 welcome", "QUIT": "221 bye"}
        server.url = f"mailto://robot:hush-hush@{server.address}?from=robot@example.com&to=team@example.com"
        yield server


@pytest.fixture
def repository(db):
    return Repository.objects.create(full_name="acme/app")


@pytest.fixture
def log():
    """What reaches the root logger, at any level. `caplog` also listens to loggers that do not propagate."""
    root, handler = logging.getLogger(), logging.StreamHandler(io.StringIO())
    level = root.level
    root.addHandler(handler)
    root.setLevel(logging.DEBUG)
    yield handler.stream
    root.setLevel(level)
    root.removeHandler(handler)


@pytest.fixture
def add_channel(repository):
    def add(url, *kinds, to=repository):
        return channels.add(to, "Team", url, kinds, COMMAND_LINE)

    return add
