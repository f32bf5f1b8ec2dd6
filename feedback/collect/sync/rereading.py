"""Decides what is read again. Editing or deleting a comment does not move the update time of its PR or discussion."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from feedback.collect.sync.mirror import stored_conversations
from feedback.github import Budget, Part
from feedback.models import ListedItem, Listing
from feedback.storage import BATCH

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
RECENT_EVERY_HOUR = 25
RECENT_EVERY_DAY = 250

# The rest are due this long after they were last read, and are then read at this pace.
READING_LASTS = timedelta(days=6)
DUE_PER_HOUR = 500
SHARE_OF_BUDGET_LEFT_ALONE = 0.5
POINTS_PER_CONVERSATION = 0.4


@transaction.atomic
def schedule(listing: Listing, wanted: QuerySet[ListedItem], budget: Budget | None) -> None:
    """Marks as unread those of `wanted` whose turn has come. Apart from retries, it does so once an hour."""
    now = timezone.now()
    wanted.filter(is_read=True, failures__gt=0, due_at__lte=now).update(is_read=False)
    if listing.reread_at is None or now < listing.reread_at + HOUR:
        return
    _list_unlisted(listing)
    # One that GitHub is failing on has its own time.
    sound = wanted.filter(failures=0)
    count = RECENT_EVERY_HOUR
    if listing.deeply_reread_at is None or now >= listing.deeply_reread_at + DAY:
        count, listing.deeply_reread_at = RECENT_EVERY_DAY, now
    _mark_unread(sound.order_by("-updated_at")[:count])
    due = sound.filter(Q(due_at=None) | Q(due_at__lte=now), is_read=True)
    in_turn = due.order_by(F("due_at").asc(nulls_first=True), "-updated_at")
    _mark_unread(in_turn[: _allowance(now - listing.reread_at, budget)])
    listing.reread_at = now
    listing.save(update_fields=["reread_at", "deeply_reread_at"])


def _allowance(elapsed: timedelta, budget: Budget | None) -> int:
    """How many due ones to read now. A repository that is seldom polled catches up as far as the budget allows."""
    at_pace = DUE_PER_HOUR * (elapsed / HOUR)
    if budget is None:
        return int(at_pace)
    spare_points = max(0, budget.remaining - budget.limit * SHARE_OF_BUDGET_LEFT_ALONE)
    return int(min(at_pace, spare_points / POINTS_PER_CONVERSATION))


def _list_unlisted(listing: Listing) -> None:
    """Adds what is stored although no listing named it: imported history that is deleted or beyond the depth."""
    stored = stored_conversations(listing.connection.repository, Part(listing.part))
    unlisted = stored.exclude(number__in=listing.items.values("number")).values_list("number", "updated_at")
    items = [ListedItem(listing=listing, number=number, updated_at=at, is_read=True) for number, at in unlisted]
    ListedItem.objects.bulk_create(items, batch_size=BATCH)


def _mark_unread(items: QuerySet[ListedItem]) -> None:
    ListedItem.objects.filter(pk__in=items.values("pk")).update(is_read=False)
