"""Finds out which PRs or discussions need reading. A listing costs one point per hundred, and reading far more."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from feedback.github import Client, Part, Refused, ResultPage, Stamp, Unavailable
from feedback.models import ListedItem, Listing
from feedback.storage import batched

# An update can appear in GitHub's lists later than its time says.
LISTING_LAG = timedelta(minutes=10)


def list_changes(listing: Listing, client: Client, latest: ResultPage[Stamp]) -> None:
    """Lists from the top down to where the last poll began."""
    now = timezone.now()
    stamps = list(latest.items)
    if not stamps:
        _refuse_false_emptiness(latest)
        return
    if listing.newest is None or listing.listed_at is None:
        _move_past(listing, latest)
        listing.reread_at = listing.deeply_reread_at = now
    else:
        floor = min(listing.newest + timedelta(seconds=1), listing.listed_at - LISTING_LAG)
        page = latest
        while page.next_cursor and stamps[-1].updated_at >= floor:
            page = _next_page(listing, client, page.next_cursor)
            stamps += page.items
    listing.newest = max(stamp.updated_at for stamp in stamps)
    listing.listed_at = now
    listing.total = latest.total
    _save(listing, stamps)


def reaches(listing: Listing, since: datetime | None) -> bool:
    if listing.has_reached_end or listing.oldest is None:
        return True
    return since is not None and listing.oldest < since


def list_older(listing: Listing, client: Client) -> None:
    try:
        page = _next_page(listing, client, listing.cursor)
    except (Refused, MissingPage):
        # The cursor may never work again. Starting over repeats only the listing, not the reading.
        listing.cursor = ""
        listing.save(update_fields=["cursor"])
        raise
    _move_past(listing, page)
    _save(listing, page.items)


class MissingPage(Unavailable):
    def __init__(self) -> None:
        super().__init__("GitHub sent an empty page where it had promised more. Precedent will ask for it again.")


def _next_page(listing: Listing, client: Client, cursor: str) -> ResultPage[Stamp]:
    page = client.stamps(Part(listing.part), cursor)
    if not page.items and cursor:
        raise MissingPage
    _refuse_false_emptiness(page)
    return page


def _refuse_false_emptiness(page: ResultPage[Stamp]) -> None:
    if page.total and not page.items:
        raise MissingPage


def _move_past(listing: Listing, page: ResultPage[Stamp]) -> None:
    listing.cursor = page.next_cursor
    listing.has_reached_end = not page.next_cursor
    listing.oldest = page.items[-1].updated_at if page.items else None


@transaction.atomic
def _save(listing: Listing, stamps: Sequence[Stamp]) -> None:
    for batch in batched(stamps):
        times = {stamp.number: stamp.updated_at for stamp in sorted(batch, key=lambda stamp: stamp.updated_at)}
        known = dict(listing.items.filter(number__in=times).values_list("number", "updated_at"))
        ListedItem.objects.bulk_create(
            [
                ListedItem(listing=listing, number=number, updated_at=updated_at)
                for number, updated_at in times.items()
                if number not in known or known[number] < updated_at
            ],
            update_conflicts=True,
            unique_fields=["listing", "number"],
            update_fields=["updated_at", "is_read"],
        )
    listing.save()
