"""Patterns as plain data, for the command line and the API."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from feedback.models import Evidence, Pattern
from feedback.storage import batched
from promotions.proposals.service import promotion_of
from promotions.states import State


def status_of(pattern: Pattern) -> str:
    promotion = promotion_of(pattern)
    return promotion.state if promotion and promotion.state != State.UNDECIDED else pattern.strength


def wording_of(pattern: Pattern) -> str:
    """What was decided on, once there is such a thing, and otherwise the draft or the quotation."""
    promotion = promotion_of(pattern)
    return promotion.rule if promotion and promotion.rule else str(pattern)


def wording_source(pattern: Pattern) -> str:
    """Where the words of `wording_of` come from."""
    promotion = promotion_of(pattern)
    is_reworded = promotion and promotion.target and promotion.rule not in ("", pattern.rule)
    return Pattern.Wording.PERSON if is_reworded else pattern.wording


def pattern_rows(patterns: QuerySet[Pattern]) -> list[dict[str, Any]]:
    listed = list(patterns.select_related("promotion", "repository"))
    evidence = _evidence(pattern.pk for pattern in listed)
    return [
        {
            "id": pattern.pk,
            "repository": pattern.repository.full_name,
            "fingerprint": pattern.fingerprint,
            "rule": wording_of(pattern),
            "wording": wording_source(pattern),
            "category": pattern.category,
            "kind": pattern.kind,
            "status": status_of(pattern),
            "dormant": pattern.is_dormant,
            "broad": pattern.is_broad,
            "pr_count": pattern.pr_count,
            "providers": pattern.providers,
            "reviewers": pattern.reviewers,
            "last_asked_at": pattern.last_asked_at and pattern.last_asked_at.isoformat(),
            "evidence": evidence[pattern.pk],
        }
        for pattern in listed
    ]


def _evidence(pattern_ids: Iterable[int]) -> dict[int, list[dict[str, Any]]]:
    found: dict[int, dict[str, dict[str, Any]]] = defaultdict(dict)
    for batch in batched(pattern_ids):
        rows = Evidence.objects.filter(pattern__in=batch).order_by("-closeness", "marker__key")
        columns = ("marker__number", "marker__comment__kind", "marker__comment__github_id", "marker__comment__url")
        for pattern_id, number, kind, github_id, url in rows.values_list("pattern", *columns):
            piece = {"github_id": github_id, "pr": number, "url": url, "kind": kind}
            found[pattern_id].setdefault(f"{kind}:{github_id}", piece)
    return defaultdict(list, {pattern_id: list(pieces.values()) for pattern_id, pieces in found.items()})
