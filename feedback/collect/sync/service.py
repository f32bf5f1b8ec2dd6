"""One poll of a repository: each part is read in turn, and the result is recorded on the connection."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from feedback.collect import access
from feedback.collect.capabilities import denial_advice
from feedback.collect.connect import client_for, record_budget, record_overview
from feedback.collect.sync.commits import CommitReader
from feedback.collect.sync.conversations import ConversationReader, skipped_notices
from feedback.collect.sync.steps import Progress, Reader
from feedback.github import BadCredentials, Client, GitHubError, Overview, Part, RateLimited, switched_off_advice
from feedback.models import Connection, Repository
from feedback.scheduling import back_off

FIRST_BACK_OFF = timedelta(minutes=1)
LONGEST_BACK_OFF = timedelta(minutes=30)
RENAME_NOTICE_LASTS = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class SyncResult:
    is_finished: bool  # All that the credentials may read has been read.
    next_due_at: datetime
    error: str
    was_reachable: bool  # GitHub answered and these credentials may go on asking, whatever single part failed.


def sync(
    repository: Repository,
    *,
    budget_seconds: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> SyncResult:
    """Reads what is unread, and records any failure on the connection. The caller must hold the lease.

    It takes at least one step whatever the budget, and may overrun it by one step.
    """
    poll = _Poll(
        Connection.objects.select_related("repository").get(repository=repository), budget_seconds, on_progress
    )
    try:
        with client_for(repository) as client:
            try:
                poll.read(client)
            finally:
                record_budget(poll.connection, client.budget)
    except GitHubError as error:
        poll.failures.append(error)
    result = poll.conclude()
    repository.refresh_from_db()
    return result


class _Poll:
    def __init__(
        self, connection: Connection, budget_seconds: float | None, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self.connection = connection
        self.failures: list[GitHubError] = []
        self._deadline = float("inf") if budget_seconds is None else time.monotonic() + budget_seconds
        self._on_progress = on_progress
        self._was_reachable = False
        self._has_stepped = False
        self._has_advanced = False
        self._is_out_of_time = False

    def read(self, client: Client) -> None:
        overview = client.overview(self.connection.node_id)
        record_overview(self.connection, overview)
        for reader in self._readers(client, overview):
            with self._on_its_own():
                self._read_part(client, reader)
        with self._on_its_own():
            # Also when time is up, since tags are classified between calls.
            if not access.refresh(self.connection.repository, client, self._deadline):
                self._is_out_of_time = True
        self._was_reachable = True

    def conclude(self) -> SyncResult:
        connection = self.connection
        is_finished = not (self.failures or self._is_out_of_time)
        problems = [str(failure) for failure in self.failures]
        problems += [denial_advice(Part(part)) for part in connection.denied_parts if self._is_needed(Part(part))]
        error = " ".join(dict.fromkeys(problems))
        failures = (1 if self._has_advanced else connection.failures + 1) if self.failures else 0
        rows = Connection.objects.filter(pk=connection.pk)
        rows.update(error=error, failures=failures, notices=self._notices())
        if is_finished:
            rows.update(progress_done=0, progress_total=0, progress_phrase="")
            # Someone may have deepened the connection meanwhile, and then there is more to read.
            is_finished = bool(rows.filter(since=connection.since).update(synced_at=timezone.now()))
        return SyncResult(is_finished, self._next_due_at(is_finished, failures), error, self._was_reachable)

    def _readers(self, client: Client, overview: Overview) -> Iterator[Reader]:
        for part in (Part.PULLS, Part.DISCUSSIONS):
            if part in overview.latest:
                yield ConversationReader(self.connection, client, part, overview.latest[part])
        if overview.default_branch:
            yield CommitReader(self.connection, client)

    def _read_part(self, client: Client, reader: Reader) -> None:
        reader.begin()
        while not self._is_out_of_time and (progress := reader.progress()):
            self._report(progress)
            if self._has_stepped and time.monotonic() >= self._deadline:
                self._is_out_of_time = True
                return
            client.keep_budget_for_writes()
            self._has_advanced |= reader.step()
            self._has_stepped = True

    @contextmanager
    def _on_its_own(self) -> Iterator[None]:
        """One part's failure does not stop the others, unless they would all meet it."""
        try:
            yield
        except (RateLimited, BadCredentials):
            raise
        except GitHubError as error:
            self.failures.append(error)

    def _report(self, progress: Progress) -> None:
        Connection.objects.filter(pk=self.connection.pk).update(
            progress_done=progress.done, progress_total=progress.total, progress_phrase=progress.phrase
        )
        if self._on_progress:
            self._on_progress(progress)

    def _is_needed(self, part: Part) -> bool:
        return part is not Part.DISCUSSIONS or self.connection.has_discussions

    def _notices(self) -> list[str]:
        connection, repository = self.connection, self.connection.repository
        notices = skipped_notices(connection)
        if connection.renamed_at and timezone.now() < connection.renamed_at + RENAME_NOTICE_LASTS:
            notices.append(
                f"{repository.former_names[-1]} has been renamed to {repository}, and Precedent has followed it. "
                "Use the new name in commands and scripts."
            )
        if not connection.has_discussions:
            notices.append(switched_off_advice(repository.full_name))
        if withheld := access.notice(repository):
            notices.append(withheld)
        return notices

    def _next_due_at(self, is_finished: bool, failures: int) -> datetime:
        now = timezone.now()
        if is_finished:
            return now + timedelta(minutes=self.connection.repository.poll_minutes)
        if not self.failures:
            return now
        last = self.failures[-1]
        if isinstance(last, RateLimited) and not last.is_guess:
            return last.retry_at
        return now + back_off(FIRST_BACK_OFF, failures - 1, LONGEST_BACK_OFF)
