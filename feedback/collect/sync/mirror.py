"""Makes stored PRs and discussions match what GitHub shows now, edits and deletions included."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet

from feedback.collect import store
from feedback.github import Client, FetchedConversation, Part, Refused, Unavailable
from feedback.models import Discussion, PullRequest, Repository
from feedback.records import PullRecord
from feedback.scheduling import run_soon
from feedback.storage import batched

PAGE_SIZE = 25
NOUNS = {Part.PULLS: "pull request", Part.DISCUSSIONS: "discussion"}


@dataclass(frozen=True, slots=True)
class Fetched:
    """What GitHub showed of some PRs or discussions. A number in neither field was not shown, but may still exist."""

    part: Part
    conversations: list[FetchedConversation]
    deleted: set[int]
    lacks_diff: bool = False  # GitHub served its one PR only without the list of files.


def reread(repository: Repository, client: Client, numbers: Collection[int], *, skip_failing: bool = False) -> set[int]:
    """Reads these stored PRs or discussions again now, stores their edits, and removes what has been deleted.

    Returns the numbers that stay stored although GitHub did not show them whole, as when Discussions are switched
    off, so that their stored words may be out of date. Raises `GitHubError` when GitHub fails, but with
    `skip_failing` one that fails alone is returned too. It needs no lease: markers and patterns follow in the pipeline
    run that it asks for.
    """
    stored = {part: set(stored_numbers(repository, part)).intersection(numbers) for part in NOUNS}
    unconfirmed = {number for found in stored.values() for number in found}
    if not unconfirmed:
        return unconfirmed
    # This also makes sure that the name has not passed to another repository.
    readable = client.overview(repository.connection.node_id).latest
    for part in readable:
        for batch in batched(sorted(stored[part]), PAGE_SIZE):
            for fetched in _fetch_in_halves(repository, client, part, batch, skip_failing):
                if save(repository, fetched):
                    run_soon(repository)
                whole = {each.record.number for each in fetched.conversations if each.is_complete}
                unconfirmed -= whole | fetched.deleted
    return unconfirmed


def fetch(repository: Repository, client: Client, part: Part, numbers: Collection[int]) -> Fetched:
    """Reads PRs or discussions whole. One counts as deleted only when two answers and GitHub's list all lack it."""
    fetched = _read(repository, client, part, numbers)
    missing = set(numbers) - {each.record.number for each in fetched.conversations}
    if not missing:
        return fetched
    latest = client.overview(repository.connection.node_id).latest.get(part)
    # Only GitHub's staff can delete a PR, so a repository that shows none at all is hiding them.
    if latest is None or (part is Part.PULLS and not latest.total):
        return fetched
    conversations = fetched.conversations + _read(repository, client, part, missing).conversations
    existing = {each.record.number for each in conversations} | {stamp.number for stamp in latest.items}
    return Fetched(part, conversations, missing - existing)


@transaction.atomic
def save(repository: Repository, fetched: Fetched) -> bool:
    """Stores what was fetched, removes what is deleted, and says whether anything changed."""
    # The lock makes a sync, a re-read and classification take turns.
    Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)
    conversations = fetched.conversations
    listings = {each.record.number: each.comments for each in conversations if each.is_complete}
    shown = [comment for each in conversations for comment in each.comments]
    changed = store.save(repository, [*(each.record for each in conversations), *shown], is_current=True)
    changed += store.remove_comments_not_in(repository, listings | dict.fromkeys(fetched.deleted, ()))
    removed, _ = stored_conversations(repository, fetched.part).filter(number__in=fetched.deleted).delete()
    if removed:
        repository.mark_changed()
    return bool(changed or removed)


def stored_conversations(repository: Repository, part: Part) -> QuerySet[PullRequest] | QuerySet[Discussion]:
    return repository.pulls.all() if part is Part.PULLS else repository.discussions.all()


def stored_numbers(repository: Repository, part: Part) -> Iterable[int]:
    """Lazily, so that it can serve as a subquery."""
    return stored_conversations(repository, part).values_list("number", flat=True)


def _fetch_in_halves(
    repository: Repository, client: Client, part: Part, numbers: list[int], skip_failing: bool
) -> list[Fetched]:
    try:
        return [fetch(repository, client, part, numbers)]
    except (Unavailable, Refused):
        if len(numbers) == 1:
            if skip_failing:
                return []
            raise
    halves = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    return [fetched for half in halves for fetched in _fetch_in_halves(repository, client, part, half, skip_failing)]


def _read(repository: Repository, client: Client, part: Part, numbers: Collection[int]) -> Fetched:
    if part is Part.DISCUSSIONS:
        return Fetched(part, client.discussions.conversations(numbers), set())
    try:
        return Fetched(part, client.pulls.conversations(numbers), set())
    except (Unavailable, Refused):
        if len(numbers) > 1:
            raise
    # GitHub can never work out the diff of some PRs.
    found = client.pulls.conversations(numbers, with_diff=False)
    return Fetched(part, [_with_stored_diff(repository, each) for each in found], set(), lacks_diff=True)


def _with_stored_diff(repository: Repository, conversation: FetchedConversation) -> FetchedConversation:
    record = conversation.record
    pull = repository.pulls.filter(number=record.number).first()
    if pull and isinstance(record, PullRecord):
        record = replace(
            record, paths=tuple(pull.paths), changed_files=pull.changed_files, commit_count=pull.commit_count
        )
    return replace(conversation, record=record)
