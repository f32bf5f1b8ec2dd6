"""Runs the scan for reverts over the stored history, when something has arrived that could change its result."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from feedback.digests import digest_of
from feedback.models import Commit, PullRequest, Repository
from feedback.models.outcomes import OutcomeKind, OutcomeState
from feedback.outcomes.changes import MergedPull, subject_of
from feedback.outcomes.landings import landed_pulls
from feedback.outcomes.messages import mentions_revert, pull_numbers_in
from feedback.outcomes.scan import Revert, find_reverts
from feedback.outcomes.titles import title_key
from feedback.records import CommitRecord, PullState

CLOCK_SLACK = timedelta(minutes=1)  # Between a PR's time of merging and that of its commit.
MOST_TO_EXAMINE = 400
REVERT_COLUMNS = tuple(field.name for field in fields(Revert))
PULL_COLUMNS = tuple(field.name for field in fields(MergedPull))
SCANNED_COLUMNS = (*PULL_COLUMNS, "state", "closed_at", "updated_at")


@dataclass(frozen=True, slots=True)
class Scan:
    """What the default branch says of PRs, by number."""

    reverts: dict[int, Revert]
    landed: set[int]  # Closed on GitHub, yet on the default branch.

    def differences(self, other: "Scan") -> set[int]:
        return {number for number, _ in self.reverts.items() ^ other.reverts.items()} | (self.landed ^ other.landed)


def stored_scan(repository: Repository) -> Scan:
    rows = repository.outcomes.exclude(revert_status="").values_list("number", *REVERT_COLUMNS)
    landed = repository.outcomes.filter(pull__state=PullState.CLOSED).exclude(outcome=OutcomeKind.CLOSED_UNMERGED)
    return Scan({number: Revert(*values) for number, *values in rows}, set(landed.values_list("number", flat=True)))


def scan(repository: Repository) -> tuple[Scan, datetime]:
    """Scans the whole history. Also returns the time of the newest change that was read."""
    merged, closed = (_pulls(repository.pulls.filter(state=state)) for state in (PullState.MERGED, PullState.CLOSED))
    commits = _records(repository.commits.all())
    landed = list(landed_pulls(closed, merged, commits, repository.names))
    reverts = find_reverts(merged + landed, commits, repository.names, repository.default_branch)
    times = [*(pull.merged_at for pull in merged), *(commit.committed_at for commit in commits)]
    return Scan(reverts, {pull.number for pull in landed}), max(times, default=repository.created_at)


def needs_scan(state: OutcomeState, changed_pulls: set[int], new_commits: QuerySet[Commit]) -> bool:
    """Whether these changes could alter the last scan's result. Comments and ordinary new merges cannot."""
    repository, new_count = state.repository, new_commits.count()
    if state.scanned_until is None or len(changed_pulls) + new_count > MOST_TO_EXAMINE:
        return True
    if repository.commits.count() != state.commit_count + new_count:  # A force push took some away.
        return True
    digests = dict(repository.outcomes.filter(number__in=changed_pulls).values_list("number", "scan_digest"))
    changed = repository.pulls.filter(number__in=changed_pulls).values(*SCANNED_COLUMNS)
    rows = [row for row in changed if scan_digest(row) != digests.get(row["number"], "")]
    if any(row["state"] != PullState.MERGED for row in rows):
        return True
    pulls, commits = [merged_pull(row) for row in rows], _records(new_commits)
    if not pulls and not commits:
        return False
    oldest = min([*(pull.merged_at for pull in pulls), *(commit.committed_at for commit in commits)])
    titles = {*(title_key(pull.title) for pull in pulls), *(title_key(subject_of(commit)) for commit in commits)}
    named = {number for commit in commits for number in pull_numbers_in(commit.message, repository.names)}
    may_have_landed = Q(number__in=named) | Q(head_sha__in=new_commits.values("sha"))
    return (
        oldest <= state.scanned_until + CLOCK_SLACK
        or any(mentions_revert(pull.title, pull.body, pull.head_ref) for pull in pulls)
        or any(mentions_revert(commit.message) for commit in commits)
        or not titles.isdisjoint(_reverted_titles(repository))
        or repository.pulls.filter(may_have_landed, state=PullState.CLOSED).exists()
        or repository.commits.filter(pk__lte=state.last_commit_id, sha__in=[pull.head_sha for pull in pulls]).exists()
    )


def merged_pull(row: Mapping[str, Any]) -> MergedPull:
    values = {name: row[name] for name in PULL_COLUMNS}
    return MergedPull(**values | {"merged_at": row["merged_at"] or row["closed_at"] or row["updated_at"]})


def scan_digest(row: Mapping[str, Any]) -> str:
    """A digest of all that the scan reads of a PR, which is nothing while it is open."""
    return "" if row["state"] == PullState.OPEN else digest_of(row["state"], repr(merged_pull(row)))[:16]


def _pulls(pulls: QuerySet[PullRequest]) -> list[MergedPull]:
    return [merged_pull(row) for row in pulls.values(*SCANNED_COLUMNS).iterator()]


def _records(commits: QuerySet[Commit]) -> list[CommitRecord]:
    rows = commits.values_list("sha", "message", "committed_at", "parents", "url").iterator()
    return [CommitRecord(sha, message, at, tuple(parents), url) for sha, message, at, parents, url in rows]


def _reverted_titles(repository: Repository) -> set[str]:
    undone = PullRequest.objects.filter(pk__in=repository.outcomes.exclude(revert_status="").values("pk"))
    squashes = _records(repository.commits.filter(sha__in=undone.values("merge_commit_sha")))
    return {title_key(title) for title in (*undone.values_list("title", flat=True), *map(subject_of, squashes))}
