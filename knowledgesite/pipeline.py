"""One run of every stage for one repository. Each stage does only what is left to do, so a run can be repeated."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from django.db import IntegrityError
from django.db.models import Q, QuerySet
from django.utils import timezone

from feedback.classify.service import classify_repository
from feedback.collect import access
from feedback.collect.connect import client_for
from feedback.collect.sync import Progress, SyncResult, sync
from feedback.collect.uploads import import_uploads
from feedback.detect.service import detect_patterns, next_detection_at, request_detection
from feedback.detect.twins import link_twins
from feedback.github import Client, GitHubError, Part, RateLimited
from feedback.library.service import update_library
from feedback.models import Repository, Schedule
from feedback.outcomes.service import update_outcomes
from feedback.reading.asking import next_reading_at, read_if_due
from feedback.scheduling import Busy
from knowledgesite.runtime.table_statistics import refresh_statistics
from knowledgesite.sample.service import load_sample_history, stage_sample_decisions
from promotions.following.adoption import adopt_discussions
from promotions.following.automatic import post_tags, propose_open_patterns
from promotions.following.service import follow_files, follow_items
from promotions.following.votes import read_votes
from promotions.following.written import compare_with_files, count_requests, read_written_rules
from promotions.impact.service import measure_rules
from promotions.outbox import queue
from promotions.outbox.duplicates import find_duplicates
from promotions.rulefiles.service import refresh_files

logger = logging.getLogger(__name__)

READING_SECONDS = 60  # A long reading is cut into runs, so that patterns show early and other repositories get a turn.


@dataclass
class Run:
    """One pipeline run. The caller must hold the lease."""

    repository: Repository
    lease: QuerySet[Schedule]
    on_progress: Callable[[str], None] = lambda phrase: None
    errors: list[str] = field(default_factory=list)
    synced: SyncResult | None = None
    _poll_at: datetime | None = None
    _is_rate_limited: bool = False

    def advance(self, *, poll: bool | None = None, sync_seconds: float | None = None) -> None:
        """Runs every stage. With `poll` unset, GitHub is asked only if that is due."""
        self.repository.refresh_from_db()
        before = self.lease.get()
        self._poll_at = before.poll_at
        if poll is None:
            poll = before.poll_at is None or before.poll_at <= timezone.now()
        if self.repository.uploads.filter(finished_at=None).exists():
            self._stage("Importing")
            import_uploads(self.repository)
        load_sample_history(self.repository)
        if poll and self.repository.is_connected:
            self._collect(sync_seconds)
        self._derive(before.derived_revision)
        if self.synced and self.synced.was_reachable:
            if self.repository.revision != before.derived_revision:
                self._check_access(sync_seconds)
            self._follow_promotions()
        measure_rules(self.repository)
        refresh_statistics()
        self._reschedule(before)

    def _collect(self, sync_seconds: float | None) -> None:
        repository = self.repository
        was_first_sync = repository.connection.synced_at is None
        self._stage("Reading GitHub")
        self.synced = sync(repository, budget_seconds=sync_seconds, on_progress=self._report)
        self._poll_at = self.synced.next_due_at
        connection = repository.connection
        if was_first_sync and self.synced.is_finished:
            request_detection(repository)  # So that the patterns do not depend on the order of arrival.
        if self.synced.was_reachable and Part.CONTENTS not in connection.denied_parts:
            self._on_github(lambda repository, client: refresh_files(repository, client, connection.head_sha))

    def _derive(self, derived_revision: int) -> None:
        try:
            self._derive_once(derived_revision)
        except IntegrityError:
            # The outbox reads comments again without the lease, and can delete one that a stage has loaded.
            logger.info("%s: deriving again, since the history may have changed meanwhile", self.repository)
            self._derive_once(derived_revision)

    def _derive_once(self, derived_revision: int) -> None:
        repository = self.repository
        is_enabled = repository.configuration.enabled
        if is_enabled:
            self._stage("Classifying comments")
            classify_repository(repository)
            read_if_due(repository, self._stage, READING_SECONDS)
            repository.refresh_from_db(fields=["revision"])
            if repository.revision != derived_revision:
                read_written_rules(repository)
            self._stage("Finding patterns")
            detect_patterns(repository)
            stage_sample_decisions(repository)
        repository.refresh_from_db(fields=["revision"])
        if repository.revision != derived_revision:
            self._stage("Updating outcomes and the library")
            update_outcomes(repository)
            if is_enabled:
                update_library(repository)
            link_twins(repository)
            compare_with_files(repository)
            count_requests(repository)
            follow_files(repository)
            self.lease.update(derived_revision=repository.revision)

    def _check_access(self, seconds: float | None) -> None:
        """Asks about the people behind new patterns and entries, and derives again what the answers change."""
        derived_revision = self.lease.get().derived_revision
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._on_github(lambda repository, client: access.refresh(repository, client, deadline))
        self.repository.refresh_from_db(fields=["revision"])
        if self.repository.revision != derived_revision:
            self._derive(derived_revision)

    def _follow_promotions(self) -> None:
        repository = self.repository
        self._stage("Following promotions")
        if repository.configuration.enabled:
            if repository.connection.synced_at:  # Before that, a discussion could be matched to half a pattern.
                self._on_github(adopt_discussions)
            self._on_github(find_duplicates)
            self._on_github(read_votes)
            if not self.errors:  # A discussion that could not be adopted must not be duplicated.
                propose_open_patterns(repository)
            post_tags(repository)
        self._on_github(follow_items)
        follow_files(repository)
        queue.retry(repository.writes.filter(~Q(blockers=[]) | Q(may_be_copied=True, error="")))

    def _on_github(self, step: Callable[[Repository, Client], object]) -> None:
        """Runs a step with a client. Its failure is shown and stops no other step, unless it is a rate limit."""
        if self._is_rate_limited:
            return
        try:
            with client_for(self.repository) as client:
                step(self.repository, client)
        except GitHubError as error:
            logger.warning("%s: %s", self.repository, error)
            self.errors.append(str(error))
            if isinstance(error, RateLimited):
                self._poll_at, self._is_rate_limited = error.retry_at, True

    def _reschedule(self, before: Schedule) -> None:
        """Sets the next due times, but keeps any that someone brought forward during this run."""
        poll_at = (self._poll_at or timezone.now()) if self.repository.is_connected else None
        due_at = min(
            filter(None, (poll_at, next_detection_at(self.repository), next_reading_at(self.repository))), default=None
        )
        self.lease.filter(poll_at=before.poll_at).update(poll_at=poll_at)
        self.lease.filter(due_at=before.due_at).update(due_at=due_at)
        self.lease.update(finished_at=timezone.now(), error=" ".join(dict.fromkeys(self.errors)))

    def _stage(self, name: str) -> None:
        if not self.lease.update(stage=name):
            raise Busy(f"{self.repository} was removed, or another process has taken it over.")
        self.on_progress(name)

    def _report(self, progress: Progress) -> None:
        self.on_progress(f"{progress.phrase}: {progress.done:,} of {progress.total:,}")
