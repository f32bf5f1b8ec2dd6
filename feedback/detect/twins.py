"""Links the patterns of different repositories that make the same request."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Concat

from feedback.models import Pattern, Repository, Twin
from feedback.text.embedding import Vectors, embed
from feedback.text.stance import opposes

# A wrong link hides a pattern behind another, so both the evidence and the wording have to agree.
LEAST_EVIDENCE_SIMILARITY = 0.7
LEAST_RULE_SIMILARITY = 0.6
MOST_PATTERNS = 300  # Of one repository.


def meaning_of(texts: Sequence[str]) -> bytes:
    """What a pattern's evidence says on average, in few enough bytes to compare all patterns at once."""
    mean = embed(texts).sum(axis=0)
    return bytes((mean / max(float(np.linalg.norm(mean)), 1e-9)).astype("<f2").tobytes())


def link_twins(repository: Repository) -> None:
    # The sample is made up, so it is nobody's twin.
    linkable = Pattern.objects.current().filter(
        strength=Pattern.Strength.OPEN, is_broad=False, repository__is_sample=False
    )
    columns = ("pk", "repository", Concat("rule", "quotation"), "meaning")  # A pattern has one or the other.
    ours = list(
        linkable.filter(repository=repository).exclude(meaning=b"").ranked().values_list(*columns)[:MOST_PATTERNS]
    )
    theirs = list(linkable.exclude(repository=repository).exclude(meaning=b"").values_list(*columns)) if ours else []
    pairs = list(_pairs(ours, theirs)) if theirs else []
    with transaction.atomic():
        Twin.objects.filter(Q(pattern__repository=repository) | Q(other__repository=repository)).delete()
        # Another repository's run may have deleted one of its patterns meanwhile.
        alive = set(Pattern.objects.filter(pk__in={pk for pair in pairs for pk in pair}).values_list("pk", flat=True))
        both_ways = [(a, b) for pair in pairs if alive.issuperset(pair) for a, b in (pair, pair[::-1])]
        Twin.objects.bulk_create([Twin(pattern_id=a, other_id=b) for a, b in both_ways], ignore_conflicts=True)


Row = tuple[int, int, str, bytes | memoryview]


def _matrix(rows: Sequence[Row]) -> Vectors:
    return np.stack([np.frombuffer(row[3], dtype="<f2") for row in rows]).astype(np.float32)


def _pairs(ours: Sequence[Row], theirs: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """Closest first, and for each of our patterns at most one in each other repository."""
    similarity = _matrix(ours) @ _matrix(theirs).T
    close = sorted(
        zip(*np.nonzero(similarity >= LEAST_EVIDENCE_SIMILARITY), strict=True), key=lambda at: -similarity[at]
    )
    rules = list({row[2] for mine, other in close for row in (ours[mine], theirs[other])})
    vectors = dict(zip(rules, embed(rules), strict=True)) if rules else {}
    taken: set[tuple[int, int]] = set()
    for mine, other in close:
        (pk, repository, rule, _), (other_pk, other_repository, other_rule, _) = ours[mine], theirs[other]
        slots = {(pk, other_repository), (other_pk, repository)}
        is_alike = vectors[rule] @ vectors[other_rule] >= LEAST_RULE_SIMILARITY
        if is_alike and not slots & taken and not opposes(rule, other_rule):
            taken |= slots
            yield pk, other_pk
