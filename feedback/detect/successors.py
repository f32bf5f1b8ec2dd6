"""Deletes patterns in such a way that their ids still lead somewhere."""

from collections.abc import Iterable

from django.db.models import Count

from feedback.models import FormerPattern, Pattern

MOST_KEYS = 20


def delete_patterns(patterns: Iterable[Pattern]) -> None:
    """Deletes patterns, and remembers their evidence so that their addresses can be redirected.

    Call it in a transaction, with the rows locked: `delete` would not notice an approval between its queries.
    """
    for pattern in patterns:
        keys = pattern.evidence.order_by("-closeness").values_list("marker__key", flat=True)[:MOST_KEYS]
        FormerPattern(id=pattern.pk, repository_id=pattern.repository_id, marker_keys=list(keys)).save()
        pattern.delete()


def successor_of(former: FormerPattern) -> Pattern | None:
    """The pattern that now holds most of the evidence, if any does."""
    holders = former.repository.patterns.current().filter(evidence__marker__key__in=former.marker_keys)
    return holders.alias(shared=Count("evidence")).order_by("-shared", "pk").first()
