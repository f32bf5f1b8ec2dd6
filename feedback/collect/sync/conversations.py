"""Reads listed PRs or discussions whole, most recently updated first."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from feedback.collect.sync import listing, mirror, rereading
from feedback.collect.sync.steps import Progress, halved, regrown
from feedback.github import Client, Part, Refused, ResultPage, Stamp, Unavailable
from feedback.models import Connection, ListedItem, Listing
from feedback.scheduling import back_off
from feedback.wording import some_of

LISTED_AHEAD = 1000  # Far enough to know most totals at once, near enough that reading starts within seconds.

ATTEMPTS_UNTIL_SKIPPED = 3
FAILED_IN_A_ROW_IN_AN_OUTAGE = 3  # When this many different ones fail, the fault is taken to be GitHub's as a whole.
FIRST_RETRY = timedelta(minutes=5)
LONGEST_RETRY = timedelta(days=1)


def skipped_notices(connection: Connection) -> list[str]:
    skipped = ListedItem.objects.filter(listing__connection=connection, failures__gte=ATTEMPTS_UNTIL_SKIPPED)
    names = [
        f"{mirror.NOUNS[Part(part)]} #{number}"
        for part, number in skipped.order_by("number").values_list("listing__part", "number")
    ]
    if not names:
        return []
    return [
        f"GitHub keeps failing to serve {some_of(names)}. Precedent has gone on with the rest, and tries again at "
        "least once a day."
    ]


class ConversationReader:
    def __init__(self, connection: Connection, client: Client, part: Part, latest: ResultPage[Stamp]) -> None:
        self._connection = connection
        self._client = client
        self._latest = latest
        self._listing, _ = Listing.objects.get_or_create(connection=connection, part=part)
        self._part = part
        self._failed_in_a_row: set[int] = set()

    def begin(self) -> None:
        listing.list_changes(self._listing, self._client, self._latest)
        rereading.schedule(self._listing, self._wanted, self._client.budget)

    def progress(self) -> Progress | None:
        if self._is_listed and not self._unread.exists():
            return None
        counts = self._wanted.aggregate(listed=Count("pk"), read=Count("pk", filter=Q(is_read=True)))
        total = counts["listed"] if self._is_listed else max(counts["listed"], self._listing.total)
        return Progress(counts["read"], total, f"Reading {mirror.NOUNS[self._part]}s")

    def step(self) -> bool:
        if not self._is_listed and self._unread.count() < LISTED_AHEAD:
            listing.list_older(self._listing, self._client)
            return True
        # One that GitHub keeps failing on goes last and alone, so that it holds up nothing else.
        size = self._listing.page_size or mirror.PAGE_SIZE
        queue = list(self._unread.order_by("failures", "-updated_at", "-number")[:size])
        items = [item for item in queue if not item.failures] or queue[:1]
        repository = self._connection.repository
        try:
            fetched = mirror.fetch(repository, self._client, self._part, [item.number for item in items])
        except (Unavailable, Refused) as error:
            if len(items) == 1:
                self._record_failure(items[0], error)
            else:
                self._set_page_size(halved(len(items)))
            return False
        self._failed_in_a_row.clear()
        self._store(items, fetched)
        return True

    def _record_failure(self, item: ListedItem, error: Exception) -> None:
        """Skips an item that has failed too often until its next try, and raises if others are failing too."""
        item.failures += 1
        if item.failures >= ATTEMPTS_UNTIL_SKIPPED:
            wait = back_off(FIRST_RETRY, item.failures - ATTEMPTS_UNTIL_SKIPPED, LONGEST_RETRY)
            item.is_read, item.due_at = True, timezone.now() + wait
        item.save(update_fields=["failures", "is_read", "due_at"])
        if item.failures <= ATTEMPTS_UNTIL_SKIPPED:
            self._failed_in_a_row.add(item.number)
        if len(self._failed_in_a_row) >= FAILED_IN_A_ROW_IN_AN_OUTAGE:
            raise Unavailable(f"Precedent could not read {mirror.NOUNS[self._part]}s. {error}") from error

    @transaction.atomic
    def _store(self, items: Sequence[ListedItem], fetched: mirror.Fetched) -> None:
        mirror.save(self._connection.repository, fetched)
        # One that is gone stays listed, so that it is found again should GitHub bring it back.
        self._listing.items.filter(pk__in=[item.pk for item in items]).update(
            is_read=True,
            failures=int(fetched.lacks_diff),
            due_at=timezone.now() + (LONGEST_RETRY if fetched.lacks_diff else rereading.READING_LASTS),
        )
        # The time is that of what was read, so a stale answer is read again after the next listing.
        times = {each.record.number: each.record.updated_at for each in fetched.conversations}
        for item in items:
            if item.updated_at != times.get(item.number, item.updated_at):
                self._listing.items.filter(pk=item.pk).update(updated_at=times[item.number])
        self._set_page_size(regrown(self._listing.page_size, mirror.PAGE_SIZE))

    def _set_page_size(self, size: int | None) -> None:
        self._listing.page_size = size
        self._listing.save(update_fields=["page_size"])

    @property
    def _is_listed(self) -> bool:
        return listing.reaches(self._listing, self._connection.since)

    @property
    def _wanted(self) -> QuerySet[ListedItem]:
        """Those within the depth, and any that are stored all the same, as imported ones are."""
        since = self._connection.since
        if since is None:
            return self._listing.items.all()
        stored = mirror.stored_numbers(self._connection.repository, self._part)
        return self._listing.items.filter(Q(updated_at__gte=since) | Q(number__in=stored))

    @property
    def _unread(self) -> QuerySet[ListedItem]:
        return self._wanted.filter(is_read=False)
