"""Looks on GitHub for the issue, PR or discussion that a write would create, so that none is created twice."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from django.db.models import Max

from feedback.github import Client, Item, ItemKind, Part
from feedback.models import ListedItem, Repository
from promotions.outbox.attempt import Attempt, Receipt
from promotions.proposals import bodies

ADOPTED = "It was still open from an earlier decision, and was adopted."
LONGEST_GAP = 10  # After this many unknown numbers in a row, past all that we know of, there are no more.


def candidates(attempt: Attempt, kind: ItemKind, since: datetime | None = None) -> list[Item]:
    """Reads all items of this kind that are recent enough to be the write, and our older open ones. Oldest first."""
    repository, client = attempt.write.repository, attempt.client
    oldest = min(attempt.not_before, since or attempt.not_before)
    lists: dict[ItemKind, Callable[[], Iterator[Item]]] = {
        ItemKind.ISSUE: client.issues.recent,
        ItemKind.PULL: client.pulls.recent,
        ItemKind.DISCUSSION: client.discussions.recent,
    }
    found: list[Item] = []
    newest_listed = 0
    for item in lists[kind]():
        newest_listed = max(newest_listed, item.number)
        if item.created_at < oldest:
            found += _older_open(repository, client, kind)
            break
        found.append(item)
    found += _unlisted(repository, client, kind, newest_listed, oldest)
    by_number = {item.number: item for item in found if item.kind is kind}
    return [by_number[number] for number in sorted(by_number)]


def already_sent(attempt: Attempt, items: Sequence[Item]) -> Receipt | None:
    """Finds what an earlier try of this very write created, whether open or closed."""
    for item in items if attempt.write.was_tried else ():
        if item.created_at >= attempt.not_before and attempt.is_this_write(item.author, item.body):
            return Receipt(item.url, item.number)
    return None


def still_open(attempt: Attempt, items: Sequence[Item]) -> Iterator[Item]:
    """Yields our open items for the same pattern, such as those from before a removal or a restored backup."""
    write, pattern = attempt.write, attempt.promotion.pattern
    for item in items:
        fingerprint = bodies.fingerprint_in(item.body)
        # A pattern that was found anew can have another fingerprint, and is then known by its wording.
        is_same = fingerprint == pattern.fingerprint or (
            fingerprint
            and item.title == write.title
            and not write.repository.patterns.filter(fingerprint=fingerprint).exists()
        )
        if is_same and not item.is_closed and attempt.trust.believes(item.author):
            yield item


def adopt_change(attempt: Attempt, items: Sequence[Item]) -> Receipt | None:
    """Finds an open issue of ours that asks for the same change. A poll closes one that asks for another."""
    for item in still_open(attempt, items):
        if bodies.instruction_in(item.body) == bodies.instruction_in(attempt.write.body):
            return Receipt(item.url, item.number, ADOPTED)
    return None


def avoid_used_key(attempt: Attempt, items: Sequence[Item]) -> None:
    """Gives an untried write a key of its own. Versions start again after a removal or a restore, and so do keys."""
    while not attempt.write.was_tried and any(attempt.is_this_write(item.author, item.body) for item in items):
        attempt.take_next_key()


def _older_open(repository: Repository, client: Client, kind: ItemKind) -> Iterator[Item]:
    if kind is ItemKind.ISSUE:
        # Ours carry a label, unless GitHub dropped it, and are by this account, unless the token was replaced.
        by_account = client.issues.recent("open", creator=repository.connection.login)
        return chain(by_account, client.issues.recent("open", labels=bodies.ACTION_LABEL))
    if kind is ItemKind.PULL:
        return client.pulls.recent("open")
    stored = repository.discussions.filter(is_closed=False, body__contains=bodies.WRITE_TAG_NAME)
    return iter(client.issues.items(list(stored.values_list("number", flat=True))).values())


def _unlisted(
    repository: Repository, client: Client, kind: ItemKind, newest_listed: int, oldest: datetime
) -> Iterator[Item]:
    """Fetches the numbers after the newest in a list, since a list can lag for any length of time."""
    start = max(newest_listed, repository.pulls.filter(created_at__lt=oldest).aggregate(n=Max("number"))["n"] or 0) + 1
    known = (repository.pulls, repository.discussions, repository.writes)
    highest = max(start, *(rows.aggregate(n=Max("number"))["n"] or 0 for rows in known))
    # A known PR is no issue or discussion, and one that GitHub cannot serve would fail the whole request.
    pulls = ListedItem.objects.filter(listing__connection__repository=repository, listing__part=Part.PULLS)
    taken = set() if kind is ItemKind.PULL else set(pulls.filter(number__gte=start).values_list("number", flat=True))
    while start <= highest + LONGEST_GAP:
        # The window is wider than the gap, so that one request is enough when only a few are new.
        numbers = range(start, max(start + 2 * LONGEST_GAP, highest + LONGEST_GAP + 1))
        items = client.issues.items([number for number in numbers if number not in taken])
        yield from items.values()
        start, highest = numbers.stop, max([highest, *items])
