"""Keeps a repository's outcomes in step with its PRs, reviews, markers and commits."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from django.db import transaction
from django.db.models import Case, Count, F, Max, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Concat, Length

from feedback.collect.store import batched
from feedback.detect.service import refresh_patterns_on
from feedback.digests import code_digest, digest_of
from feedback.models import Comment, Commit, PullRequest, Repository
from feedback.models.outcomes import CATEGORY_BITS, Outcome, OutcomeState
from feedback.outcomes import rescan
from feedback.outcomes.agents import agent_of
from feedback.outcomes.areas import area_of
from feedback.outcomes.kinds import REWARDS, OutcomeKind, RevertStatus, outcome_of
from feedback.outcomes.scan import Revert
from feedback.records import Author, CommentKind, PullState

BATCH = 400
# GitHub moves `updated_at` with any change to a PR. The rest shows what a sync has added to an import.
_STAMP = Concat(
    *(Cast(name, TextField()) for name in ("updated_at", "changed_files", "commit_count")),
    *(Cast(Length(name), TextField()) for name in ("title", "body", "head_ref")),
    "state",
    "merge_commit_sha",
    output_field=TextField(),
)
_READ = (
    *rescan.PULL_COLUMNS,
    *("pk", "state", "created_at", "updated_at", "closed_at", "author_login", "author_is_bot", "labels", "paths"),
)
_WRITTEN = [field.name for field in Outcome._meta.concrete_fields if not field.primary_key]
_NO_REVERT = Revert()


@dataclass(frozen=True)
class _Facts:
    """What is worked out for the whole repository at once, by PR number."""

    reverts: dict[int, Revert]
    changes_requested: set[int]
    category_bits: dict[int, int]


def update_outcomes(repository: Repository) -> None:
    state, _ = OutcomeState.objects.get_or_create(repository=repository)
    digest = digest_of(
        code_digest("outcomes"), repository.full_name, repository.former_names, repository.default_branch
    )
    is_outdated = state.derived_with != digest
    commits = repository.commits.aggregate(last=Max("pk", default=0), count=Count("pk"))
    last_comment_id = repository.comments.aggregate(last=Max("pk", default=0))["last"]
    new_commits = repository.commits.filter(pk__gt=state.last_commit_id)
    pulls = repository.pulls.filter(is_placeholder=False)
    stale = list((pulls if is_outdated else _changed(pulls, state, new_commits)).values_list("pk", flat=True))

    reverts = known_reverts = rescan.stored_reverts(repository)
    if is_outdated or rescan.needs_scan(state, stale, new_commits):
        OutcomeState.objects.filter(pk=state.pk).update(scanned_until=None)  # A run that is cut short scans again.
        reverts, state.scanned_until = rescan.scan(repository)
    facts = _Facts(reverts, _changes_requested(repository), _category_bits(repository))
    for ids in batched(sorted({*stale, *_at_odds(repository, facts, known_reverts)}), BATCH):
        _derive(repository, ids, facts)
    _mark_reverted(repository)

    state.derived_with = digest
    state.has_reviews = repository.is_connected or repository.comments.filter(kind=CommentKind.REVIEW).exists()
    state.last_comment_id, state.last_commit_id, state.commit_count = last_comment_id, commits["last"], commits["count"]
    state.save()


def _changed(pulls: QuerySet[PullRequest], state: OutcomeState, new_commits: QuerySet[Commit]) -> QuerySet[PullRequest]:
    commented = Comment.objects.filter(repository=state.repository, pk__gt=state.last_comment_id, pull__isnull=False)
    return pulls.filter(
        Q(outcome=None)
        | ~Q(outcome__stamp=_STAMP)
        | Q(pk__in=commented.values("pull"))
        | Q(merge_commit_sha__in=new_commits.values("sha"))
        | Q(head_sha__in=new_commits.values("sha"))
    )


def _changes_requested(repository: Repository) -> set[int]:
    reviews = repository.comments.filter(kind=CommentKind.REVIEW, review_state="CHANGES_REQUESTED", is_pending=False)
    return set(reviews.exclude(created_at__gt=F("pull__merged_at")).values_list("number", flat=True))


def _category_bits(repository: Repository) -> dict[int, int]:
    bit = Case(*(When(category=category, then=Value(bit)) for category, bit in CATEGORY_BITS.items()), default=0)
    return dict(repository.markers.values_list("number").annotate(bits=Sum(bit, distinct=True)))


def _at_odds(repository: Repository, facts: _Facts, known_reverts: dict[int, Revert]) -> list[int]:
    """The outcomes that have to change although their PR has not."""
    merges = {OutcomeKind.MERGED_CLEAN.value: False, OutcomeKind.MERGED_WITH_CHANGES.value: True}
    return [
        pk
        for pk, number, outcome, bits in repository.outcomes.values_list("pk", "number", "outcome", "category_bits")
        if bits != facts.category_bits.get(number, 0)
        or (outcome in merges and merges[outcome] != (number in facts.changes_requested))
        or known_reverts.get(number) != facts.reverts.get(number)
    ]


def _derive(repository: Repository, ids: Collection[int], facts: _Facts) -> None:
    pulls = list(PullRequest.objects.filter(pk__in=ids).values(*_READ, stamp=_STAMP))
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
        outcomes.append(Outcome(repository_id=repository.pk, agent=agent, area=area, **_columns(pull, facts)))
    Outcome.objects.bulk_create(outcomes, update_conflicts=True, unique_fields=["pull"], update_fields=_WRITTEN)


def _columns(pull: dict[str, Any], facts: _Facts) -> dict[str, Any]:
    number, state = pull["number"], pull["state"]
    revert = facts.reverts.get(number, _NO_REVERT)
    outcome = outcome_of(
        state,
        changes_requested=number in facts.changes_requested,
        is_reverted=revert.revert_status == RevertStatus.REVERTED,
    )
    ended_at = pull["merged_at"] or pull["closed_at"] or pull["updated_at"]
    dated_at = pull["created_at"] if state == PullState.OPEN else ended_at
    return {
        "pull_id": pull["pk"],
        "number": number,
        "outcome": outcome.value,
        "reward": REWARDS[outcome],
        "dated_at": dated_at,
        "day": dated_at.astimezone(UTC).date(),
        "category_bits": facts.category_bits.get(number, 0),
        "stamp": pull["stamp"],
        "scan_digest": rescan.scan_digest(rescan.merged_pull(pull)) if state == PullState.MERGED else "",
        **{name: getattr(revert, name) for name in rescan.REVERT_COLUMNS},
    }


def _mark_reverted(repository: Repository) -> None:
    reverted = set(repository.outcomes.filter(outcome=OutcomeKind.REVERTED).values_list("number", flat=True))
    marked = set(repository.pulls.filter(is_reverted=True).values_list("number", flat=True))
    for numbers, is_reverted in ((reverted - marked, True), (marked - reverted, False)):
        for batch in batched(sorted(numbers), 20):
            with transaction.atomic():  # The flag is the only record that its patterns have been refreshed.
                repository.pulls.filter(number__in=batch).update(is_reverted=is_reverted)
                refresh_patterns_on(repository, batch)
