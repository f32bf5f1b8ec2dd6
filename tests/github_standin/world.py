"""Accounts, tokens, quotas and repositories: everything that one stand-in holds."""

import itertools
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from .clock import Clock
from .exports import load_export
from .messages import Refusal
from .model import Token, User
from .repository import Repository

PERMISSIONS = ("metadata", "contents", "issues", "pull_requests", "discussions", "actions")
DEFAULT_CATEGORIES = ("Announcements", "General", "Ideas")


@dataclass
class Quota:
    limit: int
    reset: int
    used: int = 0

    @property
    def remaining(self):
        return max(0, self.limit - self.used)

    def as_json(self):
        return {"limit": self.limit, "used": self.used, "remaining": self.remaining, "reset": self.reset}


class World:
    def __init__(self):
        self.lock = threading.RLock()
        self.clock = Clock()
        self.hourly_limit = 5000
        self.users = {}
        self.tokens = {}
        self.installations = {}
        self.repositories = {}  # By every name that each has had.
        self.repository_ids = itertools.count(1000)
        self.nodes = {}
        self.last_id = 10_000_000_000  # Past 32 bits, as GitHub's are, and past any export's.
        self._quotas = {}
        self.add_user("standin", token="standin")

    def next_id(self):
        self.last_id += 1
        return self.last_id

    def register(self, node):
        self.nodes[node.node_id] = node
        return node

    def create(self, kind, **values):
        return self.register(kind(id=self.next_id(), **values))

    def user(self, login, **details):
        """The account with this login, made on first use. None stands for a deleted account."""
        if not isinstance(login, str):
            return login
        with self.lock:
            if login.lower() not in self.users:
                defaults = {"id": len(self.users) + 1, "type": "Bot" if login.endswith("[bot]") else "User"}
                self.users[login.lower()] = self.register(User(login=login, **defaults | details))
            return self.users[login.lower()]

    def add_user(self, login, token=None, *, lacks=()):
        user = self.user(login)
        if token:
            self.tokens[token] = Token(user=user, lacks=_permissions(lacks))
        return user

    def revoke(self, token):
        del self.tokens[token]

    def add_installation(self, number, login="precedent[bot]", *, lacks=()):
        self.installations[number] = Token(user=self.user(login), lacks=_permissions(lacks), is_installation=True)
        return self.user(login)

    def add_repository(self, name, *, private=False, discussions=True, categories=(), issues=True, empty=False):
        with self.lock:
            if name.count("/") != 1 or not all(name.split("/")):
                raise ValueError(f"{name} is not OWNER/NAME")
            repository = Repository(self, name, private=private, discussions=discussions, issues=issues)
            for category in categories or DEFAULT_CATEGORIES:
                repository.add_category(category)
            repository.grant("standin", "admin")
            if not empty:
                repository.commit_files({"README.md": f"# {repository.name}\n"}, "Initial commit", at="2000-01-01")
            self.repositories[name.lower()] = repository
            return self.register(repository)

    def load(self, name, folder):
        with self.lock:
            repository = self.add_repository(name, categories=(*DEFAULT_CATEGORIES, "Loreli"), empty=True)
            load_export(repository, folder)
            return repository

    def authenticate(self, authorization):
        if not authorization:
            return None
        token = self.tokens.get(authorization.partition(" ")[2])
        if token is None or (token.expires_at and token.expires_at <= datetime.now(UTC)):
            raise Refusal(401, "Bad credentials")
        return token

    def quota(self, user, resource):
        quota = self._quotas.get((user, resource))
        if quota is None or quota.reset <= time.time():
            quota = self._quotas[user, resource] = Quota(limit=0, reset=int(time.time()) + 3600)
        quota.limit = self.hourly_limit if user else 60
        return quota


def _permissions(names):
    for name in names:
        if name.removesuffix(":write") not in PERMISSIONS:
            raise ValueError(f"{name} is not one of {', '.join(PERMISSIONS)}, with or without ':write'")
    return frozenset(names)
