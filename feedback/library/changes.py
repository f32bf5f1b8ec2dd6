"""Tells which PRs have changed since the library last read them, without loading their comments."""

from collections import defaultdict
from zlib import crc32

from django.db.models import BigIntegerField, Case, CharField, Count, Max, Q, Sum, When
from django.db.models.functions import Cast, Length

from feedback.models import Evidence, Repository
from feedback.records import CHANGES_REQUESTED, WRITER_ASSOCIATIONS


def fingerprints(repository: Repository, chosen: dict[str, int]) -> dict[str, int]:
    """By PR number. Markers follow from comments and corrections, so they need no look of their own."""
    facts: dict[int, list[object]] = defaultdict(list)
    # GitHub changes these without touching a comment's time. Weighting by id tells one comment's from another's.
    flags = Case(
        When(Q(is_pending=True) | Q(is_minimized=True), then=2),
        When(review_state=CHANGES_REQUESTED, then=3),
        When(author_association__in=sorted(WRITER_ASSOCIATIONS), then=5),
        default=7,
    )
    comments = repository.comments.filter(discussion=None).values_list("number")
    contents = Sum((Length("body") + Length("editor_login") + 1) * flags * (1 + Cast("pk", BigIntegerField()) % 9973))
    for number, *values in comments.annotate(total=Count("*"), last=Cast(Max("updated_at"), CharField()), sum=contents):
        facts[number] += values
    pulls = repository.pulls.values_list("number", "is_classified", "is_reverted", "changed_files", "author_login")
    for number, *values in pulls:
        if number in facts:
            facts[number] += values
    evidence = Evidence.objects.filter(pattern__repository=repository, pattern__is_broad=False)
    for number, *values in evidence.values_list("marker__number").annotate(Count("pk"), Sum("pattern")):
        if number in facts:
            facts[number] += values
    corrections = sorted(repository.category_corrections.values_list("marker_key", "category"))
    numbers = dict(
        repository.markers.filter(key__in=repository.category_corrections.values("marker_key")).values_list(
            "key", "number"
        )
    )
    for key, category in corrections:
        if numbers.get(key) in facts:
            facts[numbers[key]] += [key, category]
    for key, number in sorted(chosen.items()):
        facts[number].append(key)
    return {str(number): crc32(repr(values).encode()) for number, values in facts.items()}
