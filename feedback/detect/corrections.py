"""What people change about patterns. Each change shows at once, and outlives new data and rebuilds."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction

from feedback.actors import Actor, audit
from feedback.categories import CATEGORIES, NONE
from feedback.classify.service import marker_by_hand, policy_for
from feedback.detect.engine import Member
from feedback.detect.service import request_detection
from feedback.detect.summary import (
    likeliest_category,
    new_fingerprint,
    refresh,
    stored_members,
    update_dormancy,
)
from feedback.markers import marker_key
from feedback.models import CategoryCorrection, Comment, Evidence, Marker, Pattern, Pin, Repository
from feedback.scheduling import run_soon
from feedback.wording import count


class CorrectionError(Exception):
    pass


def keep(pattern: Pattern) -> Pattern:
    """Locks a pattern and holds its evidence as it stands. Call it in a transaction; it returns the fresh row."""
    # A full lock would also block foreign key checks, and deadlock with whoever is changing the promotion.
    fresh = Pattern.objects.current().select_for_update(no_key=True).filter(pk=pattern.pk).first()
    if fresh is None:
        raise CorrectionError("This pattern has just been merged or regrouped. Find it again in the Inbox.")
    if not fresh.is_broad:
        Pin.objects.bulk_create((_pin(fresh, m, Pin.Kind.HELD) for m in stored_members(fresh)), ignore_conflicts=True)
    fresh.is_kept = True
    fresh.version += 1
    fresh.save(update_fields=["is_kept", "version"])
    return fresh


@transaction.atomic
def remove_evidence(pattern: Pattern, markers: Collection[Marker], actor: Actor) -> None:
    pattern = keep(pattern)
    _exclude(pattern, markers)
    _finish(pattern, actor, "removed evidence", _references(markers))


@transaction.atomic
def add_evidence(pattern: Pattern, markers: Collection[Marker], actor: Actor) -> None:
    pattern = _specific(keep(pattern))
    _include(pattern, markers)
    _finish(pattern, actor, "added evidence", _references(markers))


@transaction.atomic
def merge(source: Pattern, into: Pattern, actor: Actor) -> None:
    if source.pk == into.pk or source.repository_id != into.repository_id:
        raise CorrectionError("Choose another pattern of the same repository.")
    # Locked in one order, so that two opposite merges cannot deadlock.
    fresh = {pattern.pk: _specific(keep(pattern)) for pattern in sorted((source, into), key=lambda p: p.pk)}
    source, into = fresh[source.pk], fresh[into.pk]
    _include(into, Marker.objects.filter(evidence__pattern=source), source)
    removed = source.pins.filter(kind=Pin.Kind.REMOVED).exclude(marker_key__in=into.pins.values("marker_key"))
    removed.update(pattern=into)
    source.pins.all().delete()
    source.evidence.all().delete()
    Pattern.objects.filter(merged_into=source).update(merged_into=into)
    Pattern.objects.filter(superseded_by=source).update(superseded_by=None)
    Pattern.objects.filter(pk=source.pk).update(merged_into=into, evidence_count=0)
    into.detection_score = max(into.detection_score, source.detection_score)
    _finish(into, actor, "merged patterns", f"took in “{source}”")


@transaction.atomic
def split(pattern: Pattern, markers: Collection[Marker], actor: Actor) -> Pattern:
    """Moves these pieces of evidence to a new pattern."""
    pattern = keep(pattern)
    staying = list(Marker.objects.filter(evidence__pattern=pattern).exclude(pk__in=[m.pk for m in markers]))
    if not markers or not staying:
        raise CorrectionError("To split a pattern, select some of its evidence but not all of it.")
    new = _start(pattern.repository, min(marker.key for marker in markers))
    new.detection_score = pattern.detection_score
    _include(new, markers, pattern)
    _exclude(new, staying)
    _exclude(pattern, markers)
    refresh(new)
    _finish(pattern, actor, "split a pattern", f"moved {count(len(markers), 'comment')} to “{new}”")
    return new


@transaction.atomic
def start_from_markers(repository: Repository, markers: Collection[Marker], actor: Actor) -> Pattern:
    pattern = _start(repository, min(marker.key for marker in markers))
    _include(pattern, markers)
    _finish(pattern, actor, "started a pattern", f"from {_references(markers)}")
    return pattern


@transaction.atomic
def start_from_rule(repository: Repository, rule: str, actor: Actor) -> Pattern:
    if existing := repository.patterns.current().filter(typed_rule=rule).first():
        return existing
    pattern = _start(repository, f"typed:{rule}")
    pattern.typed_rule = rule
    _finish(pattern, actor, "started a pattern", "from a typed rule")
    return pattern


@transaction.atomic
def set_pattern_category(pattern: Pattern, category: str, actor: Actor) -> None:
    if category not in CATEGORIES:
        raise CorrectionError(f"Choose one of these categories: {', '.join(CATEGORIES)}.")
    pattern = _specific(keep(pattern))
    pattern.chosen_category = category
    _finish(pattern, actor, "changed a category", f"to {category}")


@transaction.atomic
def set_pattern_kind(pattern: Pattern, kind: str, actor: Actor) -> None:
    if kind not in Pattern.Kind.values:
        raise CorrectionError(f"Choose one of these kinds: {', '.join(Pattern.Kind.values)}.")
    pattern = keep(pattern)
    pattern.chosen_kind = kind
    _finish(pattern, actor, "changed a kind", f"to {kind}")


@transaction.atomic
def set_marker_category(marker: Marker, category: str, actor: Actor) -> None:
    """Corrects a marker's category. `none` says that it asks for nothing, which takes it out of every pattern."""
    if category not in (*CATEGORIES, NONE):
        raise CorrectionError(f"Choose one of these categories: {', '.join((*CATEGORIES, NONE))}.")
    repository = marker.repository
    CategoryCorrection.objects.update_or_create(
        repository=repository, marker_key=marker.key, defaults={"category": category, "corrected_by_id": actor.user_id}
    )
    Marker.objects.filter(pk=marker.pk).update(category=category, confidence=1, is_placed=False)
    repository.mark_changed([marker.number])
    for pattern in repository.patterns.filter(pk__in=marker.evidence.values("pattern")).select_for_update(no_key=True):
        refresh(pattern)
    audit(actor, "changed a category", f"A comment on {marker.reference}: to {category}", repository)
    _detect_soon(repository)


@transaction.atomic
def count_as_feedback(comment: Comment, actor: Actor) -> Marker:
    """Gives a marker to a comment that the classifier passed over."""
    if existing := comment.markers.order_by("key").first():
        return existing
    repository = comment.repository
    category = likeliest_category(comment.body)
    columns = marker_by_hand(comment, category, policy_for(repository))
    marker = repository.markers.create(key=marker_key(comment.kind, comment.github_id, 0), **columns)
    set_marker_category(marker, category, actor)
    return marker


def _start(repository: Repository, origin: str) -> Pattern:
    taken = set(repository.patterns.values_list("fingerprint", flat=True))
    return repository.patterns.create(
        fingerprint=new_fingerprint(repository, origin, taken),
        is_kept=True,
        is_gathering=True,
        rank_reasons=["A person started this pattern."],
    )


def _specific(pattern: Pattern) -> Pattern:
    if pattern.is_broad:
        raise CorrectionError("A broad pattern is all the loose tags of one category. Split some of them off instead.")
    return pattern


def _pin(pattern: Pattern, member: Member, kind: str) -> Pin:
    return Pin(pattern=pattern, marker_key=member.key, kind=kind, **_columns(member))


def _columns(member: Member) -> dict[str, Any]:
    return {"closeness": member.closeness, "text": member.text, "reading": member.reading}


def _include(pattern: Pattern, markers: Iterable[Marker], taken_from: Pattern | None = None) -> None:
    earlier = {member.key: member for member in stored_members(taken_from)} if taken_from else {}
    for marker in markers:
        if marker.repository_id != pattern.repository_id:
            raise CorrectionError("Evidence must come from the pattern's own repository.")
        if marker.category == NONE:
            raise CorrectionError("That comment is marked as asking for nothing. Give it a category first.")
        member = earlier.get(marker.key, Member(marker.key, 0.5, marker.text))
        values = _columns(member)
        Pin.objects.update_or_create(pattern=pattern, marker_key=marker.key, defaults=values | {"kind": Pin.Kind.ADDED})
        Evidence.objects.get_or_create(pattern=pattern, marker=marker, defaults=values)
        # This keeps it a marker, even if a later classifier would pass over its comment.
        CategoryCorrection.objects.get_or_create(
            repository=pattern.repository, marker_key=marker.key, defaults={"category": marker.category}
        )


def _exclude(pattern: Pattern, markers: Iterable[Marker]) -> None:
    for marker in markers:
        Pin.objects.update_or_create(pattern=pattern, marker_key=marker.key, defaults={"kind": Pin.Kind.REMOVED})
        pattern.evidence.filter(marker=marker).delete()


def _references(markers: Iterable[Marker]) -> str:
    return ", ".join(dict.fromkeys(marker.reference for marker in markers))


def _finish(pattern: Pattern, actor: Actor, action: str, detail: str) -> None:
    refresh(pattern)
    update_dormancy(pattern.repository)
    audit(actor, action, f"“{pattern}”: {detail}", pattern.repository)
    _detect_soon(pattern.repository)


def _detect_soon(repository: Repository) -> None:
    request_detection(repository)
    run_soon(repository)
