"""One try at one write, and the fence that it must pass before anything is created."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from feedback.github import Client, GitHubError, Unavailable
from feedback.records import Author
from promotions.models import Promotion, Write
from promotions.proposals.bodies import write_tag
from promotions.trust import Trust

T = TypeVar("T")

CLOCK_SKEW = timedelta(hours=1)


class Superseded(Exception):
    """The write was cancelled, or another sender has taken it over."""


class NotYet(Exception):
    def __init__(self, until: datetime, blockers: list[int] | None = None) -> None:
        super().__init__()
        self.until = until
        self.blockers = blockers or []


class Unneeded(Exception):
    """There is nothing left to send. The message says why."""


@dataclass(frozen=True)
class Receipt:
    url: str = ""
    number: int | None = None
    note: str = ""


def settling_time() -> timedelta:
    return timedelta(seconds=settings.OUTBOX_SETTLE_SECONDS)


def lease_end() -> datetime:
    """Late enough that a request sent now has ended and, if it was stored, shows in GitHub's lists."""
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

    @property
    def row(self) -> QuerySet[Write]:
        """Empty once the write is no longer ours."""
        return Write.objects.filter(pk=self.write.pk, claims=self.write.claims, status=Write.Status.SENDING)

    @property
    def not_before(self) -> datetime:
        """Nothing older on GitHub can be this write."""
        return self.write.created_at - CLOCK_SKEW

    def is_this_write(self, author: Author, body: str) -> bool:
        """Anyone can copy the hidden tag, so the author counts too."""
        write = self.write
        if write_tag(write.key) not in body:
            return False
        is_ours = author.handle.lower() in write.sent_as
        return is_ours or (write.may_be_copied and Trust(write.repository, self.client).believes(author))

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
