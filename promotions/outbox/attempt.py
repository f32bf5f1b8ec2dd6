"""One try at one write, and the checks that come before anything is created."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from feedback.github import Client, GitHubError, Unavailable
from feedback.models import Repository
from feedback.records import Author
from promotions.models import Promotion, Write
from promotions.proposals.bodies import write_tag
from promotions.trust import Trust

T = TypeVar("T")

CLOCK_SKEW = timedelta(hours=1)


class Superseded(Exception):
    """The write was cancelled, or another sender has taken it over."""


class NotYet(Exception):
    """The write has to wait, perhaps for the issues or PRs in `blockers`."""

    def __init__(self, until: datetime, blockers: list[int] | None = None) -> None:
        super().__init__()
        self.until = until
        self.blockers = blockers or []


class Unneeded(Exception):
    """There is nothing left to send. The message says why."""


@dataclass(frozen=True)
class Receipt:
    """Where a write ended up on GitHub."""

    url: str = ""
    number: int | None = None
    note: str = ""


def is_own_account(repository: Repository, author: Author) -> bool:
    """Whether this is the account that the repository is connected with."""
    return author.handle.lower() == repository.connection.login.lower()


def settling_time() -> timedelta:
    return timedelta(seconds=settings.OUTBOX_SETTLE_SECONDS)


def lease_end() -> datetime:
    """When a sender that starts a request now counts as dead. By then GitHub has stored it or never will."""
    return timezone.now() + timedelta(seconds=2 * settings.GITHUB_TIMEOUT_SECONDS) + settling_time()


@dataclass
class Attempt:
    write: Write
    client: Client
    was_answer_lost: bool = False

    @property
    def promotion(self) -> Promotion:
        if self.write.promotion is None:
            raise Unneeded("Its promotion no longer exists.")
        return self.write.promotion

    @cached_property
    def trust(self) -> Trust:
        return Trust(self.write.repository, self.client)

    @property
    def row(self) -> QuerySet[Write]:
        """The write's row, for as long as this attempt holds the claim."""
        return Write.objects.filter(pk=self.write.pk, claims=self.write.claims, status=Write.Status.SENDING)

    @property
    def not_before(self) -> datetime:
        """The earliest time at which GitHub can have created this write."""
        return self.write.created_at - CLOCK_SKEW

    def is_this_write(self, author: Author, body: str) -> bool:
        """Whether a text has this write's key and is ours. Anyone can copy the key, so the author counts too."""
        write = self.write
        if write_tag(write.key) not in body:
            return False
        is_ours = author.handle.lower() in write.sent_as or is_own_account(write.repository, author)
        return is_ours or (write.may_be_copied and self.trust.believes(author))

    def update(self, **changes: Any) -> None:
        """Changes the write, or raises `Superseded` if the claim has been lost."""
        if not self.row.update(**changes):
            raise Superseded
        for name, value in changes.items():
            setattr(self.write, name, value)

    def renew(self) -> None:
        """Keeps the claim through long work."""
        self.update(due_at=lease_end())

    def take_next_key(self) -> None:
        key, _, serial = self.write.key.partition(".")
        self.update(key=f"{key}.{int(serial or 0) + 1}")

    def send(self, request: Callable[[], T]) -> T:
        """Records that the request is about to go out, then makes it, once."""
        write, now = self.write, timezone.now()
        if write.may_exist and write.last_sent_at and now < write.last_sent_at + settling_time():
            raise NotYet(write.last_sent_at + settling_time())
        sent_as = sorted({*write.sent_as, write.repository.connection.login.lower()})
        if not self.row.update(may_exist=True, last_sent_at=now, sent_as=sent_as, due_at=lease_end()):
            raise Superseded
        try:
            return request()
        except Unavailable:
            self.was_answer_lost = True
            self.row.update(last_sent_at=timezone.now())
            raise
        except GitHubError:
            # Any earlier try was looked for, and given time to show, before this one was made.
            self.row.update(may_exist=False)
            raise
