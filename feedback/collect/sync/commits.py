"""Reads the default branch's commits. It follows parents, not dates, since an old commit can be merged late."""

from collections.abc import Collection, Mapping

from django.db import transaction

from feedback.collect import store
from feedback.collect.sync.listing import MissingPage
from feedback.collect.sync.steps import Progress, halved, regrown
from feedback.github import Client, Refused, ResultPage, Unavailable
from feedback.models import CommitWalk, Connection
from feedback.records import CommitRecord
from feedback.storage import batched

PAGE_SIZE = 100
SMALLEST_PAGE = 12  # Commits are light, so a failure at this size is not about the size.


class CommitReader:
    def __init__(self, connection: Connection, client: Client) -> None:
        self._repository = connection.repository
        self._head = connection.head_sha
        self._since = connection.since
        self._client = client
        self._walk, _ = CommitWalk.objects.get_or_create(connection=connection, defaults={"since": connection.since})

    def begin(self) -> None:
        if self._walk.since != self._since:
            self._walk.since = self._since
            self._start_over()

    def progress(self) -> Progress | None:
        walk = self._walk
        if not walk.head and walk.read_head == self._head and not walk.is_whole:
            return None
        return Progress(walk.done, max(walk.done, walk.total), "Reading commits")

    def step(self) -> bool:
        walk = self._walk
        head = walk.head or self._head
        size = walk.page_size or PAGE_SIZE
        try:
            page = self._client.contents.commits(head, walk.cursor, self._since, size)
        except Refused:
            self._start_over()
            raise
        except Unavailable:
            if size <= SMALLEST_PAGE:
                raise
            walk.page_size = halved(size)
            walk.save(update_fields=["page_size"])
            return False
        if page is None and head != self._head:  # Force-pushed away while it was being read.
            self._start_over()
            return False
        if page is None or (not page.items and (walk.cursor or page.total)):
            raise MissingPage
        self._store(head, page)
        return True

    def _start_over(self) -> None:
        """Abandons the walk. What it stored has gaps below it, so the next one cannot stop at stored commits."""
        if self._walk.head:
            self._walk.abandoned_heads.append(self._walk.head)
        self._end_walk(is_next_whole=True)
        self._walk.save()

    def _end_walk(self, *, is_next_whole: bool) -> None:
        walk = self._walk
        walk.head = walk.cursor = ""
        walk.done = walk.total = 0
        walk.wanted = []
        walk.is_whole = is_next_whole

    @transaction.atomic
    def _store(self, head: str, page: ResultPage[CommitRecord]) -> None:
        walk = self._walk
        known = self._stored([commit.sha for commit in page.items])
        new = [commit for commit in page.items if commit.sha not in known]
        store.save(self._repository, new, is_current=True)
        wanted = {*walk.wanted, *(parent for commit in new for parent in commit.parents)}
        walk.wanted = sorted(wanted - self._stored(wanted))
        walk.head, walk.cursor = head, page.next_cursor
        walk.done += len(page.items)
        walk.total = page.total if walk.is_whole else 0
        walk.page_size = regrown(walk.page_size, PAGE_SIZE)
        if not page.next_cursor or not (walk.is_whole or walk.wanted):
            still_there = {head, *(parent for commit in new for parent in commit.parents)}
            if doubtful := set(filter(None, [walk.read_head, *walk.abandoned_heads])) - still_there:
                self._remove_force_pushed(doubtful, head)
            walk.read_head, walk.abandoned_heads = head, []
            self._end_walk(is_next_whole=False)
        walk.save()

    def _stored(self, shas: Collection[str]) -> set[str]:
        return set(self._repository.commits.filter(sha__in=shas).values_list("sha", flat=True))

    def _remove_force_pushed(self, old_heads: Collection[str], new_head: str) -> None:
        parents = dict(self._repository.commits.values_list("sha", "parents"))
        dropped = _reachable(old_heads, parents) - _reachable([new_head], parents)
        for batch in batched(dropped):
            self._repository.commits.filter(sha__in=batch).delete()
        if dropped:
            self._repository.mark_changed()


def _reachable(heads: Collection[str], parents: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(heads)
    while waiting:
        sha = waiting.pop()
        if sha in parents and sha not in found:
            found.add(sha)
            waiting += parents[sha]
    return found
