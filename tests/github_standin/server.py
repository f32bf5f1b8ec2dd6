"""The HTTP server, and what every request goes through: the log, faults, its token and its quota."""

import contextlib
import hashlib
import json
import socket
import socketserver
import threading
import traceback
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

from . import graph, rest
from .faults import Faults, primary_limit_response
from .messages import Refusal, Request, Response
from .world import World

HOST = "127.0.0.1"


class StandIn(World):
    def __init__(self, port=0):
        super().__init__()
        self.port = port
        self.requests = []
        self.faults = Faults(self)
        self._crashes = []

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    @property
    def enterprise_url(self):
        return f"{self.url}/api/v3"

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self._server = Server(self)
        self.port = self._server.server_address[1]

    def stop(self):
        self.faults.clear()
        self._server.stop()
        if self._crashes:
            raise RuntimeError("The stand-in itself failed while answering a request") from self._crashes[0]

    def answer(self, request):
        self.requests.append(request)
        try:
            if request.is_graphql:
                graph.describe(request)
            response = self.faults.apply(request, lambda: self._respond(request))
        except Exception as error:
            # A client would take this 500 for one more fault to survive, so stop() raises it again.
            traceback.print_exc()
            self._crashes.append(error)
            response = Response(500, {"message": f"The stand-in failed: {error!r}"})
        if response:
            request.status = response.status
            response.headers = self._standard_headers(request) | response.headers
        return response

    def _respond(self, request):
        try:
            if not request.is_from_app:
                request.token = self.authenticate(request.headers.get("Authorization"))
            quota = self.quota(request.user, request.resource)
            if not quota.remaining and request.path != "/rate_limit":
                return primary_limit_response(request, 200, quota.reset)
            request.cost = 0 if request.path == "/rate_limit" or request.is_from_app else 1
            response = graph.respond(self, request) if request.is_graphql else _rest_response(self, request)
        except Refusal as refusal:
            response = refusal.response()
        self.quota(request.user, request.resource).used += request.cost
        self.clock.was_read = True
        return response

    def _standard_headers(self, request):
        with self.lock:
            token = self.tokens.get(request.headers.get("Authorization", "").partition(" ")[2])
            quota = self.quota(token and token.user, request.resource)
        headers = {f"x-ratelimit-{name}": value for name, value in quota.as_json().items()}
        headers["x-ratelimit-resource"] = request.resource
        if token and not token.lacks and not token.is_installation:
            headers["x-oauth-scopes"] = "repo"
        return {"content-type": "application/json; charset=utf-8", **headers}


def _rest_response(world, request):
    response = rest.respond(world, request)
    if request.method == "GET" and response.status == 200:
        response.content = response.encode()
        response.headers["etag"] = f'"{hashlib.sha256(response.content).hexdigest()}"'
        if request.headers.get("If-None-Match") == response.headers["etag"]:
            request.cost = 0
            return Response(304, headers=response.headers)
    return response


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, standin):
        super().__init__((HOST, standin.port), Handler)
        self.standin = standin
        self.connections = set()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._accept, name="github-standin", daemon=True)
        self._thread.start()

    def _accept(self):
        # serve_forever() polls, which would add up to half a second to every test.
        while not self._is_stopping:
            self.handle_request()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self.connections.discard(request)
        super().close_request(request)

    def stop(self):
        if self._is_stopping:
            return
        self._is_stopping = True
        socket.create_connection(self.server_address).close()
        self._thread.join()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Clients time out and get killed.
            super().handle()

    def log_message(self, *arguments):
        """`StandIn.requests` is the log."""

    def exchange(self):
        content = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            payload = json.loads(content or b"{}")
        except ValueError:
            self._send(Refusal(400, "Problems parsing JSON").response())
            return
        response = self.server.standin.answer(self._request(payload))
        if response is None:
            self.close_connection = True
        else:
            self._send(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = exchange

    def _request(self, payload):
        target = urlsplit(self.path)
        prefix = "/api/v3" if target.path.startswith("/api/v3/") else ""
        path = "/graphql" if target.path == "/api/graphql" else unquote(target.path).removeprefix(prefix)
        host = self.headers.get("Host") or f"{HOST}:{self.server.standin.port}"
        return Request(
            method=self.command,
            path=path,
            query=dict(parse_qsl(target.query)),
            headers=self.headers,
            json={} if payload is None else payload,
            base_url=f"http://{host}{prefix}",
            is_write=self.command != "GET" and not path.startswith("/app/"),
        )

    def _send(self, response):
        content = response.encode()
        self.send_response(response.status)
        for name, value in {**response.headers, "content-length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if response.is_truncated:
            content = content[: len(content) // 2]
            self.close_connection = True
        self.wfile.write(content)
