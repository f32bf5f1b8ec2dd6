"""Trusted tags that join no specific pattern still add up by category, as they do in Loreli."""

from collections import defaultdict

from django.db import transaction

from feedback.classify.loading import ContextLoader
from feedback.detect.engine import Member
from feedback.detect.standing import EMERGING_FROM, standing_of
from feedback.detect.successors import delete_patterns
from feedback.detect.summary import new_fingerprint, store_evidence, summarise
from feedback.markers import MarkerContext
from feedback.models import Evidence, Pattern, Pin, Repository

SCORE = 0.05  # Below any specific request.
REASON = "Trusted tags share this category, but their texts make no single request."


@transaction.atomic
def update_broad_patterns(repository: Repository, loader: ContextLoader) -> None:
    in_specific = Evidence.objects.filter(pattern__repository=repository, pattern__is_broad=False).values("marker")
    contexts = loader.load(repository.markers.filter(is_tagged=True).exclude(pk__in=in_specific))
    loose: dict[str, list[MarkerContext]] = defaultdict(list)
    for context in contexts.values():
        loose[context.record.category].append(context)
    locked = repository.patterns.filter(is_broad=True).select_for_update(no_key=True)
    stored = {pattern.category: pattern for pattern in locked}
    threshold = repository.configuration.threshold
    for category in sorted(loose.keys() | stored.keys()):
        pattern = stored.get(category)
        standing = standing_of(loose[category], threshold)
        if standing.is_open or standing.pr_count >= EMERGING_FROM or (pattern and pattern.is_kept):
            pattern = pattern or _create(repository, category)
            removed = set(pattern.pins.filter(kind=Pin.Kind.REMOVED).values_list("marker_key", flat=True))
            members = [Member(s.record.key, 1, s.record.text) for s in loose[category] if s.record.key not in removed]
            summarise(pattern, members, contexts, loader)
            pattern.save()
            store_evidence(pattern, members, contexts)
        elif pattern:
            delete_patterns([pattern])


def _create(repository: Repository, category: str) -> Pattern:
    taken = set(repository.patterns.values_list("fingerprint", flat=True))
    return repository.patterns.create(
        fingerprint=new_fingerprint(repository, f"broad:{category}", taken),
        category=category,
        is_broad=True,
        detection_score=SCORE,
        rank_reasons=[REASON],
    )
