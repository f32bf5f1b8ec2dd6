"""Runs the scan for reverts over the stored history, when something has arrived that could change its result."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from feedback.digests import digest_of
from feedback.models import Commit, PullRequest, Repository
from feedback.models.outcomes import OutcomeState
from feedback.outcomes.changes import MergedPull, subject_of
from feedback.outcomes.messages import mentions_revert
from feedback.outcomes.scan import Revert, find_reverts
from feedback.outcomes.titles import title_key
from feedback.records import CommitRecord, PullState

CLOCK_SLACK = timedelta(minutes=1)  # Between a PR's time of merging and that of its commit.
MOST_TO_EXAMINE = 400
REVERT_COLUMNS = tuple(field.name for field in fields(Revert))
PULL_COLUMNS = tuple(field.name for field in fields(MergedPull))


def stored_reverts(repository: Repository) -> dict[int, Revert]:
    rows = repository.outcomes.exclude(revert_status="").values_list("number", *REVERT_COLUMNS)
    return {number: Revert(*values) for number, *values in rows}


def scan(repository: Repository) -> tuple[dict[int, Revert], datetime]:
    """The reverts, and the time of the newest change that was read."""
    pulls = [merged_pull(pull) for pull in _merged(repository.pulls.all())]
    commits = _records(repository.commits.all())
    times = [*(pull.merged_at for pull in pulls), *(commit.committed_at for commit in commits)]
    reverts = find_reverts(pulls, commits, repository.names, repository.default_branch)
    return reverts, max(times, default=repository.created_at)


def needs_scan(state: OutcomeState, changed_pulls: set[int], new_commits: QuerySet[Commit]) -> bool:
    """No scan is needed for what is newer than the last one, says nothing of reverts and repeats no reverted title."""
    repository, new_count = state.repository, new_commits.count()
    if state.scanned_until is None or len(changed_pulls) + new_count > MOST_TO_EXAMINE:
        return True
    if repository.commits.count() != state.commit_count + new_count:  # A force push took some away.
        return True
    changed = repository.pulls.filter(number__in=changed_pulls)
    digests = dict(repository.outcomes.filter(number__in=changed_pulls).values_list("number", "scan_digest"))
    merged = [merged_pull(pull) for pull in _merged(changed)]
    if {number for number, digest in digests.items() if digest} - {pull.number for pull in merged}:
        return True
    pulls = [pull for pull in merged if scan_digest(pull) != digests.get(pull.number)]
    commits = _records(new_commits)
    if not pulls and not commits:
        return False
    oldest = min([*(pull.merged_at for pull in pulls), *(commit.committed_at for commit in commits)])
    titles = {*(title_key(pull.title) for pull in pulls), *(title_key(subject_of(commit)) for commit in commits)}
    return (
        oldest <= state.scanned_until + CLOCK_SLACK
        or any(mentions_revert(pull.title, pull.body, pull.head_ref) for pull in pulls)
        or any(mentions_revert(commit.message) for commit in commits)
        or not titles.isdisjoint(_reverted_titles(repository))
        or repository.commits.filter(pk__lte=state.last_commit_id, sha__in=[pull.head_sha for pull in pulls]).exists()
    )


def merged_pull(pull: dict[str, Any]) -> MergedPull:
    values = {name: pull[name] for name in PULL_COLUMNS}
    return MergedPull(**values | {"merged_at": pull["merged_at"] or pull["updated_at"]})


def scan_digest(pull: MergedPull) -> str:
    return digest_of(*(str(getattr(pull, name)) for name in PULL_COLUMNS))[:16]


def _merged(pulls: QuerySet[PullRequest]) -> Iterator[dict[str, Any]]:
    yield from pulls.filter(state=PullState.MERGED).values(*PULL_COLUMNS, "updated_at").iterator()


def _records(commits: QuerySet[Commit]) -> list[CommitRecord]:
    rows = commits.values_list("sha", "message", "committed_at", "parents", "url").iterator()
    return [CommitRecord(sha, message, at, tuple(parents), url) for sha, message, at, parents, url in rows]


def _reverted_titles(repository: Repository) -> set[str]:
    undone = PullRequest.objects.filter(pk__in=repository.outcomes.exclude(revert_status="").values("pk"))
    squashes = _records(repository.commits.filter(sha__in=undone.values("merge_commit_sha")))
    return {title_key(title) for title in (*undone.values_list("title", flat=True), *map(subject_of, squashes))}
