"""What reviewers did on each PR: whether they requested changes, and which categories of feedback they gave."""

from dataclasses import dataclass

from django.db.models import BigIntegerField, Case, F, Max, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Cast

from feedback.models import Comment, Marker
from feedback.models.outcomes import CATEGORY_BITS, OutcomeKind, OutcomeState
from feedback.records import CHANGES_REQUESTED, CommentKind

_BIT = Case(*(When(category=category, then=Value(bit)) for category, bit in CATEGORY_BITS.items()), default=0)


@dataclass(frozen=True)
class Reviews:
    """By PR number."""

    changes_requested: set[int]
    category_bits: dict[int, int]


def read_reviews(comments: QuerySet[Comment], markers: QuerySet[Marker]) -> Reviews:
    before_merging = _requests_for_changes(comments).exclude(created_at__gt=F("pull__merged_at"))
    return Reviews(
        set(before_merging.values_list("number", flat=True)),
        dict(markers.values_list("number").annotate(bits=Sum(_BIT, distinct=True))),
    )


def reviewed_anew(state: OutcomeState) -> set[int]:
    """The numbers of the PRs whose comments or markers have changed. Moves the state on, without saving it.

    New rows are found by id. Checksums show whether an old one was edited or deleted, which calls for a comparison.
    """
    comments, markers = state.repository.comments.all(), state.repository.markers.all()
    is_old_comment, is_old_marker = Q(pk__lte=state.last_comment_id), Q(pk__lte=state.last_marker_id)
    last_comment_id = comments.aggregate(last=Max("pk", default=0))["last"]
    requests = _requests_for_changes(comments).aggregate(old=Sum("pk", filter=is_old_comment), all=Sum("pk"))
    weight = Cast("pk", BigIntegerField()) * _BIT
    marked = markers.aggregate(old=Sum(weight, filter=is_old_marker), all=Sum(weight), last=Max("pk", default=0))
    numbers = {
        *comments.filter(pk__gt=state.last_comment_id).values_list("number", flat=True),
        *markers.filter(pk__gt=state.last_marker_id).values_list("number", flat=True),
    }
    if f"{requests['old']} {marked['old']}" != state.checksums:
        numbers |= _at_odds(state, read_reviews(comments, markers))
    state.last_comment_id, state.last_marker_id = last_comment_id, marked["last"]
    state.checksums = f"{requests['all']} {marked['all']}"
    return numbers


def _requests_for_changes(comments: QuerySet[Comment]) -> QuerySet[Comment]:
    return comments.filter(kind=CommentKind.REVIEW, review_state=CHANGES_REQUESTED, is_pending=False)


def _at_odds(state: OutcomeState, reviews: Reviews) -> set[int]:
    merges = {OutcomeKind.MERGED_CLEAN.value: False, OutcomeKind.MERGED_WITH_CHANGES.value: True}
    return {
        number
        for number, outcome, bits in state.repository.outcomes.values_list("number", "outcome", "category_bits")
        if bits != reviews.category_bits.get(number, 0)
        or (outcome in merges and merges[outcome] != (number in reviews.changes_requested))
    }
