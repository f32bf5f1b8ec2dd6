"""An OpenAI-compatible chat endpoint on loopback, with scripted replies, faults and a log of requests.

A reply is text, a dict (sent as JSON text), a fault, or a function from the `Request` to one of those.
Once the script is used up, `default` answers; unless you replace it, that is `answer`, a model that knows `RULES`.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()  # Closes the connection without a word.
STALL = object()  # Says nothing until the stand-in stops.

MONEY = "Keep amounts in `Money`, never in floats."
CHANGELOG = "Add a changelog entry for visible changes."
VAGUE = "Make the code better."
# The sentence that the made-up model gives for a comment that holds these words.
RULES = {
    "float": MONEY,
    "Gleitkomma": MONEY,
    "cents": "Count whole cents with the currency type.",
    "release notes": CHANGELOG,
    "tr()": "Wrap user-visible strings in `tr()`.",
    "improve": VAGUE,
}
JOINED = {RULES["cents"]: MONEY}
# One convention, in words that have little in common.
AMOUNTS = [
    "Please don't use a float for the total, it will drift.",
    "This should be `Money`; a float loses precision.",
    "Could you keep the refund in whole cents instead?",
    "Bitte keine Gleitkommazahlen für Beträge verwenden.",
    "Rounding will bite us here, so store cents. Please also mention it in the release notes.",
]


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
        return self.body["messages"][-1]["content"]


def lines_of(question):
    """The comments or groups in a question."""
    return [json.loads(line) for line in question.split("\n") if line.startswith('{"n":')]


def answer(question):
    lines = lines_of(question)
    if "## Groups" not in question:
        rules = {line["n"]: [rule for cue, rule in RULES.items() if cue in line.get("comment", "")] for line in lines}
        return {"rules": rules, "keep": [line["n"] for line in lines if "because" in line.get("comment", "")]}
    joined = {}
    for line in lines:
        joined.setdefault(JOINED.get(line["asked"][0], line["asked"][0]), []).append(line)
    rules = [
        {"groups": [line["n"] for line in same], "rule": rule, "kind": "own" if "`" in rule else "general"}
        for rule, same in joined.items()
        if rule != VAGUE and sum(line["prs"] for line in same) >= 3
    ]
    return {"rules": rules, "drop": [line["n"] for line in joined.get(VAGUE, [])]}


def _completion(reply, model):
    message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    body = {"id": "standin", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    body["usage"] = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}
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
        self.default = lambda request: answer(request.question)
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
