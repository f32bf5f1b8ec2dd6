"""Closes the second issue, PR or discussion of a promotion, should one arise after all."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from feedback.actors import PRECEDENT
from feedback.github import Client, Item, ItemKind, WholeDiscussion
from feedback.models import Discussion, Repository
from feedback.records import PullState
from promotions.models import CHANGES, Promotion, RulesPull, Write
from promotions.outbox import queue
from promotions.outbox.attempt import CLOCK_SKEW, Attempt, Receipt, is_own_account
from promotions.outbox.comments import parent_of
from promotions.proposals import bodies, description
from promotions.proposals.ballot import commands_in, read_ballot, ticked_at
from promotions.states import WITH_OPEN_ITEM, State
from promotions.transitions import record
from promotions.trust import Trust

WATCH_ISSUES_FOR = timedelta(days=1)  # Issues are not synced, so looking through them costs a request a poll.


def find_duplicates(repository: Repository, client: Client) -> None:
    """Queues a note and a closing for each duplicate. One that a person then reopens is left alone."""
    closings = repository.writes.filter(kind=Write.Kind.DUPLICATE_CLOSE)
    known = {number for number in closings.values_list("parent_number", flat=True) if number}
    promotions = repository.promotions.filter(Q(state__in=WITH_OPEN_ITEM) | ~Q(discussion_number=None))
    by_fingerprint = {each.pattern.fingerprint: each for each in promotions.select_related("pattern")}
    if by_fingerprint:
        _among_discussions(repository, client, by_fingerprint, known)
        _among_changes(repository, client, by_fingerprint, known)


def close_duplicate(attempt: Attempt) -> Receipt:
    item, client = parent_of(attempt), attempt.client
    if not item.is_closed and item.kind is ItemKind.DISCUSSION:
        attempt.send(lambda: client.discussions.close(item.node_id, "DUPLICATE"))
    elif not item.is_closed:
        attempt.send(lambda: client.issues.close(item))
    return Receipt(item.url)


def _among_changes(repository: Repository, client: Client, promotions: dict[str, Promotion], known: set[int]) -> None:
    login = repository.connection.login
    pulls = repository.pulls.filter(state=PullState.OPEN, body__contains=bodies.WRITE_TAG_NAME)
    listed = [(pull.number, pull.author, pull.body) for pull in pulls]
    for number, author, body in listed:
        if description.TAG in body and is_own_account(repository, author):
            _take_out_of_rules_pull(repository, promotions, number, body)
    lately = repository.writes.filter(kind__in=CHANGES, finished_at__gt=timezone.now() - WATCH_ISSUES_FOR)
    if lately.filter(status=Write.Status.SENT, promotion__state__in=WITH_OPEN_ITEM).exists():
        listed += [(issue.number, issue.author, issue.body) for issue in client.issues.recent("open", creator=login)]
    pairs = [
        (promotion, promotion.item_number, number)
        for number, author, body in listed
        if (promotion := promotions.get(bodies.fingerprint_in(body)))
        and promotion.state in WITH_OPEN_ITEM
        and promotion.item_number
        and number not in {promotion.item_number, *known}
        and is_own_account(repository, author)
    ]
    items = client.issues.items({number for _, *numbers in pairs for number in numbers})
    for promotion, kept, other in pairs:
        if kept in items and other in items and _replaces(promotion, items[kept], items[other]):
            _queue_closing(promotion, other, kept)


@transaction.atomic
def _take_out_of_rules_pull(repository: Repository, promotions: dict[str, Promotion], number: int, body: str) -> None:
    """Has a rules PR updated once for each of its rules that has been sent as an issue since."""
    for entry in description.entries_in(body):
        promotion = promotions.get(entry.key.partition("-")[0])
        if promotion and promotion.state == State.ISSUE_OPEN:
            RulesPull.objects.get_or_create(repository=repository)
            queue.enqueue(repository, Write.Kind.PULL_UPDATE, f"pull-update-{number}-{promotion.item_number}")


def _replaces(promotion: Promotion, kept: Item, other: Item) -> bool:
    """Whether both are open, and the other asks for the same change or for an earlier wording of it."""
    if kept.is_closed or other.is_closed or bodies.is_retirement(other.body) != (promotion.state == State.RETIRING):
        return False
    if description.TAG in kept.body:
        return True
    is_same = other.kind is kept.kind and bodies.instruction_in(other.body) == bodies.instruction_in(kept.body)
    return is_same or other.number < kept.number


def _among_discussions(
    repository: Repository, client: Client, promotions: dict[str, Promotion], known: set[int]
) -> None:
    duplicates: dict[Promotion, list[int]] = defaultdict(list)
    for stored in repository.discussions.filter(body__contains=bodies.WRITE_TAG_NAME):
        promotion = promotions.get(bodies.fingerprint_in(stored.body))
        if promotion and _needs_reading(promotion, stored, known):
            duplicates[promotion].append(stored.number)
    trust = Trust(repository, client)
    for promotion, numbers in duplicates.items():
        kept = promotion.discussion_number or 0
        discussions = client.discussions.read([kept, *numbers])
        if promotion.state == State.DISCUSSING and discussions:
            weights = {number: _weight(promotion, each, trust, number in known) for number, each in discussions.items()}
            chosen = max(weights, key=lambda number: (weights[number], number == kept))
            if chosen != kept and not _follow(promotion, discussions[chosen]):
                continue
            kept = chosen
        for number, discussion in discussions.items():
            if kept in discussions and number not in {kept, *known} and not discussion.record.is_closed:
                _queue_closing(promotion, number, kept)


def _needs_reading(promotion: Promotion, stored: Discussion, known: set[int]) -> bool:
    """Whether a second discussion of the pattern has to be closed, or can still hold the decision."""
    is_ours = is_own_account(promotion.repository, stored.author)
    if not is_ours or promotion.discussion_number in (None, stored.number):
        return False
    if not stored.is_closed and stored.number not in known:
        return True
    # One that was closed before this proposal was made belongs to an earlier decision.
    writes = promotion.writes.filter(kind=Write.Kind.DISCUSSION, created_at__lt=stored.created_at + CLOCK_SKEW)
    return promotion.state == State.DISCUSSING and (
        stored.number in known or any(bodies.write_tag(write.key) in stored.body for write in writes)
    )


def _weight(promotion: Promotion, discussion: WholeDiscussion, trust: Trust, is_closed_by_us: bool) -> int:
    """How far people have got with deciding there: 2 for a decision, 1 for a tick alone, and otherwise 0."""
    commands = commands_in(discussion.comments, after_id=promotion.last_command_id)
    if any(trust.can_write(command.comment.author) for command in commands):
        return 2
    closed_at = discussion.record.closed_at
    # Our own closing must not turn an earlier tick into a decision.
    is_early = is_closed_by_us and closed_at is not None and ticked_at(discussion) < closed_at
    if is_early or not any(read_ballot(discussion.record.body).ticks):
        return 0
    return 2 if discussion.record.is_closed else 1


@transaction.atomic
def _follow(promotion: Promotion, discussion: WholeDiscussion) -> bool:
    """Makes this the promotion's discussion, so that its votes are counted. False if someone decided meanwhile."""
    number, url = discussion.record.number, discussion.record.url
    same = Promotion.objects.filter(pk=promotion.pk, version=promotion.version)
    if not same.update(discussion_number=number, discussion_url=url, discussion_seen_at=None):
        return False
    closing = promotion.repository.writes.filter(key__startswith=f"duplicate-{number}-")
    queue.cancel(closing, "People are deciding there.")
    record(promotion, PRECEDENT, f"moved to discussion #{number}", f"It duplicates #{promotion.discussion_number}.")
    return True


@transaction.atomic
def _queue_closing(promotion: Promotion, number: int, kept: int) -> None:
    repository, text = promotion.repository, f"Precedent is closing this as a duplicate of #{kept}."
    note = queue.enqueue(
        repository, Write.Kind.CLOSING_NOTE, f"duplicate-{number}-note", parent_number=number, body=text
    )
    queue.enqueue(repository, Write.Kind.DUPLICATE_CLOSE, f"duplicate-{number}-close", parent_number=number, after=note)
    record(promotion, PRECEDENT, f"found the duplicate #{number}", f"It is closed in favour of #{kept}.")
