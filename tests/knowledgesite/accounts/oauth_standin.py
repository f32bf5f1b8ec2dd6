"""GitHub's OAuth web flow and membership route on loopback, laid out as Enterprise Server has them."""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT_ID = "standin-client"
CLIENT_SECRET = "standin-client-secret"


class OAuthStandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.profile = {"id": 7, "login": "contributor", "email": "contributor@example.com"}
        self.memberships = {"acme": {"state": "active", "role": "member"}}  # Or a status, to fail with it.
        self.denies = False
        self.readers = {}  # Tokens of the installation, and whether each may see the members.
        self.app_tokens = {}  # By the organisations that a GitHub App is installed on. Any JWT gets them.
        self.grants, self.tokens = {}, {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/login/oauth/authorize":
            return self.authorize(dict(parse_qsl(address.query)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if address.path.endswith("/installation") and token.count(".") == 2:
            owner, installed = address.path.split("/")[-2], list(self.server.app_tokens)
            return self.answer(200, {"id": installed.index(owner)}) if owner in installed else self.answer(404)
        if token in self.server.readers:
            return self.answer_reader(address.path.removeprefix("/api/v3/").split("/"), self.server.readers[token])
        grant = self.server.tokens.get(token)
        if grant is None:
            return self.answer(401)
        if address.path == "/api/v3/user":
            return self.answer(200, self.server.profile)
        if "read:org" not in grant["scope"].split():
            return self.answer(403)
        membership = self.server.memberships.get(address.path.removeprefix("/api/v3/user/memberships/orgs/"), 404)
        return self.answer(membership) if isinstance(membership, int) else self.answer(200, membership)

    def answer_reader(self, path, may_see_members):
        profile = self.server.profile
        if path == ["user", str(profile["id"])]:
            return self.answer(200, profile)
        if path[0] == "orgs" and not may_see_members:
            return self.answer(403)
        is_about_them = path[0] == "orgs" and path[2:] == ["memberships", profile["login"]]
        membership = self.server.memberships.get(path[1], 404) if is_about_them else 404
        return self.answer(membership) if isinstance(membership, int) else self.answer(200, membership)

    def authorize(self, query):
        code = secrets.token_hex(10)
        self.server.grants[code] = query
        result = {"error": "access_denied"} if self.server.denies else {"code": code}
        self.answer(302, Location=f"{query['redirect_uri']}?{urlencode(result | {'state': query['state']})}")

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path.endswith("/access_tokens"):
            token = list(self.server.app_tokens.values())[int(self.path.split("/")[-2])]
            return self.answer(201, {"token": token, "expires_at": "2000-01-01T00:00:00Z"})  # So that none is cached.
        grant = self.server.grants.pop(form["code"], {})
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        given = (form["client_id"], form["client_secret"], base64.urlsafe_b64encode(digest).decode().rstrip("="))
        if self.path != "/login/oauth/access_token" or given != (CLIENT_ID, CLIENT_SECRET, grant.get("code_challenge")):
            return self.answer(200, {"error": "bad_verification_code"})  # GitHub does answer 200.
        token = f"gho_{secrets.token_hex(18)}"
        self.server.tokens[token] = grant
        return self.answer(200, {"access_token": token, "scope": grant["scope"], "token_type": "bearer"})

    def answer(self, status, body=None, **headers):
        content = json.dumps(body or {}).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
