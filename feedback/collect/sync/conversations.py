"""Reads listed PRs or discussions whole, most recently updated first."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from feedback.collect import store
from feedback.collect.sync import listing
from feedback.collect.sync.steps import Progress, halved, regrown
from feedback.github import Client, Conversation, Page, Part, Refused, Stamp, Unavailable
from feedback.models import Connection, ListedItem, Listing
from feedback.records import Record

PAGE_SIZE = 25
LISTED_AHEAD = 1000  # Far enough to know most totals at once, near enough that reading starts within seconds.


class ConversationReader:
    def __init__(self, connection: Connection, client: Client, part: Part, latest: Page[Stamp]) -> None:
        self._connection = connection
        self._client = client
        self._latest = latest
        self._listing, _ = Listing.objects.get_or_create(connection=connection, part=part)
        self._noun = "pull request" if part is Part.PULLS else "discussion"
        self._read = (client.pulls if part is Part.PULLS else client.discussions).conversations

    def begin(self) -> None:
        listing.list_changes(self._listing, self._client, self._latest)
        listing.schedule_rereading(self._listing)

    def progress(self) -> Progress | None:
        if self._is_listed and not self._unread.exists():
            return None
        counts = self._wanted.aggregate(listed=Count("pk"), read=Count("pk", filter=Q(is_read=True)))
        total = counts["listed"] if self._is_listed else max(counts["listed"], self._listing.total)
        return Progress(counts["read"], total, f"Reading {self._noun}s")

    def step(self) -> bool:
        if not self._is_listed and self._unread.count() < LISTED_AHEAD:
            listing.list_older(self._listing, self._client)
            return True
        # One that GitHub keeps failing on goes last and alone, so that it holds up nothing else.
        size = self._listing.page_size or PAGE_SIZE
        queue = list(self._unread.order_by("failures", "-updated_at", "-number")[:size])
        items = [item for item in queue if not item.failures] or queue[:1]
        try:
            conversations = self._read([item.number for item in items])
        except (Unavailable, Refused) as error:
            if len(items) == 1:
                self._listing.items.filter(pk=items[0].pk).update(failures=F("failures") + 1)
                raise Unavailable(f"Precedent could not read {self._noun} #{items[0].number}. {error}") from error
            self._set_page_size(halved(len(items)))
            return False
        self._store(items, conversations)
        return True

    @transaction.atomic
    def _store(self, items: Sequence[ListedItem], conversations: Sequence[Conversation]) -> None:
        repository = self._connection.repository
        records: list[Record] = [conversation.record for conversation in conversations]
        records += [comment for conversation in conversations for comment in conversation.comments]
        store.save(repository, records, is_current=True)
        store.remove_comments_not_in(repository, {c.record.number: c.comments for c in conversations if c.is_complete})

        # The time is that of what was read, so a stale answer is read again after the next listing.
        times = {conversation.record.number: conversation.record.updated_at for conversation in conversations}
        read = [item for item in items if item.number in times]
        self._listing.items.filter(pk__in=[item.pk for item in read]).update(is_read=True, failures=0)
        for item in read:
            if item.updated_at != times[item.number]:
                self._listing.items.filter(pk=item.pk).update(updated_at=times[item.number])
        # The rest have been deleted or hidden on GitHub. What is stored of them stays.
        self._listing.items.filter(pk__in=[item.pk for item in items if item.number not in times]).delete()
        self._set_page_size(regrown(self._listing.page_size, PAGE_SIZE))

    def _set_page_size(self, size: int | None) -> None:
        self._listing.page_size = size
        self._listing.save(update_fields=["page_size"])

    @property
    def _is_listed(self) -> bool:
        return listing.reaches(self._listing, self._connection.since)

    @property
    def _wanted(self) -> QuerySet[ListedItem]:
        since = self._connection.since
        return self._listing.items.all() if since is None else self._listing.items.filter(updated_at__gte=since)

    @property
    def _unread(self) -> QuerySet[ListedItem]:
        return self._wanted.filter(is_read=False)
