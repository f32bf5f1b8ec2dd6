"""Keeps a repository's outcomes in step with its PRs, reviews, markers and commits."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Max, Q

from feedback.detect.service import refresh_patterns_on
from feedback.digests import digest_of
from feedback.models import Comment, Marker, Repository
from feedback.models.outcomes import CATEGORY_BITS, REWARDS, Outcome, OutcomeKind, OutcomeState, RevertStatus
from feedback.models.repository import NEVER
from feedback.outcomes import rescan
from feedback.outcomes.agents import agent_of
from feedback.outcomes.areas import area_of
from feedback.outcomes.scan import Revert
from feedback.records import CHANGES_REQUESTED, Author, CommentKind, PullState
from feedback.storage import batched

VERSION = 2  # Raise it with any change that could alter a stored outcome, and all are derived again.
BATCH = 400
REFRESH_BATCH = 20  # Small, since each batch holds a transaction while its patterns are summarised.
_READ = (*rescan.SCANNED_COLUMNS, "pk", "created_at", "author_login", "author_is_bot", "labels", "paths")
_WRITTEN = [field.name for field in Outcome._meta.concrete_fields if not field.primary_key]


def update_outcomes(repository: Repository) -> None:
    state, _ = OutcomeState.objects.get_or_create(repository=repository)
    digest = digest_of(VERSION, repository.full_name, repository.former_names, repository.default_branch)
    is_outdated = state.derived_with != digest
    commits = repository.commits.aggregate(last=Max("pk", default=0), count=Count("pk"))
    new_commits = repository.commits.filter(pk__gt=state.last_commit_id)
    changed, state.revision = repository.changes_since(NEVER if is_outdated else state.revision)
    shas = new_commits.values("sha")  # A commit's message can name the agent that wrote its PR.
    with_new_commit = repository.pulls.filter(Q(merge_commit_sha__in=shas) | Q(head_sha__in=shas))
    changed.update(with_new_commit.values_list("number", flat=True))

    scan = known = rescan.stored_scan(repository)
    if is_outdated or rescan.needs_scan(state, changed, new_commits):
        OutcomeState.objects.filter(pk=state.pk).update(scanned_until=None)  # A run that is cut short scans again.
        scan, state.scanned_until = rescan.scan(repository)
    for numbers in batched(sorted(changed | scan.differences(known)), BATCH):
        _derive(repository, numbers, scan)
    _mark_reverted(repository)

    state.derived_with = digest
    state.has_reviews = repository.is_connected or repository.comments.filter(kind=CommentKind.REVIEW).exists()
    state.last_commit_id, state.commit_count = commits["last"], commits["count"]
    state.save()


def _derive(repository: Repository, numbers: Collection[int], scan: rescan.Scan) -> None:
    pulls = list(repository.pulls.filter(number__in=numbers, is_placeholder=False).values(*_READ))
    ids = [pull["pk"] for pull in pulls]
    requests = Comment.objects.filter(
        pull__in=ids, kind=CommentKind.REVIEW, review_state=CHANGES_REQUESTED, is_pending=False
    )
    requested = set(requests.exclude(created_at__gt=F("pull__merged_at")).values_list("number", flat=True))
    bits: dict[int, int] = defaultdict(int)
    for number, category in Marker.objects.filter(comment__pull__in=ids).values_list("number", "category"):
        bits[number] |= CATEGORY_BITS.get(category, 0)
    shas = {pull[name] for pull in pulls for name in ("merge_commit_sha", "head_sha")}
    messages = dict(repository.commits.filter(sha__in=shas).values_list("sha", "message"))
    # An import does not say which files a PR changed, so those that were commented on stand in for them.
    commented: dict[int, list[str]] = defaultdict(list)
    comments = Comment.objects.filter(pull__in=[pull["pk"] for pull in pulls if not pull["paths"]])
    for pull_id, path in comments.values_list("pull", "path"):
        commented[pull_id].append(path)
    outcomes = []
    for pull in pulls:
        texts = (pull["body"], messages.get(pull["merge_commit_sha"], ""), messages.get(pull["head_sha"], ""))
        author = Author(pull["author_login"], pull["author_is_bot"])
        agent = agent_of(author, pull["head_ref"], pull["labels"], "\n".join(texts))
        area = area_of(pull["paths"] or commented[pull["pk"]])
        columns = _columns(pull, scan, pull["number"] in requested)
        columns["category_bits"] = bits[pull["number"]]
        outcomes.append(Outcome(repository_id=repository.pk, agent=agent, area=area, **columns))
    Outcome.objects.bulk_create(outcomes, update_conflicts=True, unique_fields=["pull"], update_fields=_WRITTEN)


def _columns(pull: dict[str, Any], scan: rescan.Scan, changes_requested: bool) -> dict[str, Any]:
    number, state = pull["number"], pull["state"]
    revert = scan.reverts.get(number, Revert())
    if state == PullState.OPEN:
        outcome = OutcomeKind.OPEN
    elif state == PullState.CLOSED and number not in scan.landed:
        outcome = OutcomeKind.CLOSED_UNMERGED
    elif revert.revert_status == RevertStatus.REVERTED:
        outcome = OutcomeKind.REVERTED
    else:
        outcome = OutcomeKind.MERGED_WITH_CHANGES if changes_requested else OutcomeKind.MERGED_CLEAN
    dated_at = pull["created_at"] if state == PullState.OPEN else rescan.merged_pull(pull).merged_at
    return {
        "pull_id": pull["pk"],
        "number": number,
        "outcome": outcome.value,
        "reward": REWARDS[outcome],
        "dated_at": dated_at,
        "scan_digest": rescan.scan_digest(pull),
        **{name: getattr(revert, name) for name in rescan.REVERT_COLUMNS},
    }


def _mark_reverted(repository: Repository) -> None:
    reverted = set(repository.outcomes.filter(outcome=OutcomeKind.REVERTED).values_list("number", flat=True))
    marked = set(repository.pulls.filter(is_reverted=True).values_list("number", flat=True))
    for numbers, is_reverted in ((reverted - marked, True), (marked - reverted, False)):
        for batch in batched(sorted(numbers), REFRESH_BATCH):
            with transaction.atomic():  # The flag is the only record that its patterns have been refreshed.
                repository.pulls.filter(number__in=batch).update(is_reverted=is_reverted)
                refresh_patterns_on(repository, batch)
                repository.mark_changed(batch)
