"""An OpenAI-compatible chat endpoint on loopback, with scripted replies, faults and a log of requests.

with ModelStandin() as model:
    model.script({"is_rule": True, "strays": [], "rule": "Close every file."}, Status(500), HANG_UP)
    Assistant(Endpoint(model.url, "small"), cache, 10).review(candidates)

A reply is text, a dict (sent as JSON text), a fault, or a function from the `Request` to one of those.
Once the script is used up, `default` answers; unless you replace it, it agrees with every draft.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()  # Closes the connection without a word.
STALL = object()  # Says nothing until the stand-in stops.


@dataclass(frozen=True)
class Status:
    """A raw HTTP answer."""

    code: int
    body: str = '{"error": {"message": "scripted fault"}}'
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # Names in lower case.
    body: dict

    @property
    def question(self):
        """{"draft", "comments"} about one candidate, or {"rules"} when asked for repeats."""
        return json.loads(self.body["messages"][-1]["content"])


def agree(request):
    if "rules" in request.question:
        return {"repeats": []}
    return {"is_rule": True, "strays": [], "rule": request.question["draft"]}


def _completion(reply, model):
    message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    body = {"id": "standin", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    return Status(200, json.dumps(body))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        standin = self.server.standin
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = standin.reply_to(request)
        if reply is STALL:
            standin.stopped.wait()
        elif reply is not HANG_UP:
            self._send(reply if isinstance(reply, Status) else _completion(reply, body["model"]))

    def _send(self, status):
        content = status.body.encode()
        with suppress(ConnectionError):
            self.send_response(status.code)
            for name, value in {"Content-Type": "application/json", **status.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class ModelStandin:
    def __init__(self):
        self.requests = []
        self.default = agree
        self.stopped = threading.Event()
        self._script = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._script.extend(replies)

    def reply_to(self, request):
        self.requests.append(request)
        if request.path != "/v1/chat/completions":
            return Status(404)
        reply = self._script.popleft() if self._script else self.default
        return reply(request) if callable(reply) else reply
