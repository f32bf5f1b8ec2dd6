"""What people change about patterns. Each change shows at once, outlives new data and rebuilds, and can be undone."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Count, Q

from feedback.actors import Actor, audit
from feedback.categories import CATEGORIES, NONE
from feedback.classify.service import marker_by_hand, policy_for
from feedback.detect.engine import Member
from feedback.detect.journal import CHOSEN_FIELDS, CorrectionError, corrections_of, recorded, restore, version_of
from feedback.detect.service import request_detection
from feedback.detect.successors import delete_patterns
from feedback.detect.summary import (
    likeliest_category,
    new_fingerprint,
    refresh,
    stored_members,
    update_dormancy,
)
from feedback.markers import marker_key
from feedback.models import CategoryCorrection, Comment, Correction, Evidence, Marker, Pattern, Pin, Repository
from feedback.scheduling import run_soon
from feedback.wording import count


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


def require_unchanged(pattern: Pattern, seen: int | None) -> None:
    """Refuses a form that showed an older `version_of` the pattern. Call it in the correction's transaction."""
    if seen not in (None, version_of(keep(pattern))):
        raise CorrectionError(
            "Nothing was changed, as this pattern has been corrected since you opened it. Look again."
        )


@transaction.atomic
def remove_evidence(pattern: Pattern, markers: Collection[Marker], actor: Actor) -> None:
    pattern = keep(pattern)
    with recorded(pattern.repository, actor, f"removed {count(len(markers), 'comment')}", pattern=pattern):
        _exclude(pattern, markers)
        _finish(pattern, actor, "removed evidence", _references(markers))


@transaction.atomic
def add_evidence(pattern: Pattern, markers: Collection[Marker], actor: Actor) -> None:
    pattern = _specific(keep(pattern))
    phrase = f"added {count(len(markers), 'comment')}"
    with recorded(pattern.repository, actor, phrase, keys=_unsaved_keys(markers), pattern=pattern):
        _include(pattern, markers)
        _finish(pattern, actor, "added evidence", _references(markers))


@transaction.atomic
def merge(source: Pattern, into: Pattern, actor: Actor) -> None:
    """What people chose for `source` carries over where `into` has no such choice. `source` keeps its pins."""
    if source.pk == into.pk or source.repository_id != into.repository_id:
        raise CorrectionError("Choose another pattern of the same repository.")
    # Locked in one order, so that two opposite merges cannot deadlock.
    fresh = {pattern.pk: _specific(keep(pattern)) for pattern in sorted((source, into), key=lambda p: p.pk)}
    source, into = fresh[source.pk], fresh[into.pk]
    with recorded(into.repository, actor, "merged two patterns", pattern=into, other=source):
        _include(into, Marker.objects.filter(evidence__pattern=source), source)
        removed = source.pins.filter(kind=Pin.Kind.REMOVED).exclude(marker_key__in=into.pins.values("marker_key"))
        Pin.objects.bulk_create(Pin(pattern=into, marker_key=pin.marker_key, kind=pin.kind) for pin in removed)
        source.evidence.all().delete()
        Pattern.objects.filter(merged_into=source).update(merged_into=into)
        Pattern.objects.filter(superseded_by=source).update(superseded_by=None)
        Pattern.objects.filter(pk=source.pk).update(merged_into=into, evidence_count=0)
        for name in CHOSEN_FIELDS:
            setattr(into, name, getattr(into, name) or getattr(source, name))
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
    comments = count(len(markers), "comment")
    with recorded(pattern.repository, actor, f"split off {comments}", pattern=pattern, other=new, started=new):
        _include(new, markers, pattern)
        _exclude(new, staying)
        _exclude(pattern, markers)
        refresh(new)
        _finish(pattern, actor, "split a pattern", f"moved {comments} to “{new}”")
    return new


def pattern_with(repository: Repository, markers: Collection[Marker] = (), rule: str = "") -> Pattern | None:
    """The pattern that has this rule or, if no rule is given, all of these markers."""
    patterns = repository.patterns.current().filter(is_broad=False).order_by("-is_kept", "-pr_count", "pk")
    if rule:
        return patterns.filter(Q(typed_rule__iexact=rule) | Q(rule__iexact=rule)).first()
    holding = patterns.filter(evidence__marker__key__in=[marker.key for marker in markers])
    return holding.alias(held=Count("evidence")).filter(held=len(markers)).first()


@transaction.atomic
def start_from_markers(repository: Repository, markers: Collection[Marker], actor: Actor, rule: str = "") -> Pattern:
    """Starts a pattern, unless `pattern_with` finds one, which is then returned as it is."""
    Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)  # So that two clicks start one pattern.
    if existing := pattern_with(repository, markers, rule):
        return existing
    pattern = _start(repository, min((marker.key for marker in markers), default=f"typed:{rule}"))
    pattern.typed_rule = rule
    with recorded(
        repository, actor, "started this pattern", keys=_unsaved_keys(markers), pattern=pattern, started=pattern
    ):
        _include(pattern, markers)
        _finish(pattern, actor, "started a pattern", f"from {_references(markers) or 'a typed rule'}")
    return pattern


@transaction.atomic
def set_pattern_rule(pattern: Pattern, rule: str, actor: Actor) -> None:
    _choose(_specific(keep(pattern)), actor, "reworded it", "reworded a pattern", typed_rule=rule)


@transaction.atomic
def set_pattern_category(pattern: Pattern, category: str, actor: Actor) -> None:
    if category not in CATEGORIES:
        raise CorrectionError(f"Choose one of these categories: {', '.join(CATEGORIES)}.")
    phrase = f"changed the category to {category}"
    _choose(_specific(keep(pattern)), actor, phrase, "changed a category", chosen_category=category)


@transaction.atomic
def set_pattern_kind(pattern: Pattern, kind: str, actor: Actor) -> None:
    if kind not in Pattern.Kind.values:
        raise CorrectionError(f"Choose one of these kinds: {', '.join(Pattern.Kind.values)}.")
    phrase = f"changed the kind to “{Pattern.Kind(kind).label.lower()}”"
    _choose(keep(pattern), actor, phrase, "changed a kind", chosen_kind=kind)


@transaction.atomic
def set_marker_category(marker: Marker, category: str, actor: Actor, seen: str | None = None) -> Correction:
    """Corrects a marker's category. `none` says that it asks for nothing, which takes it out of every pattern.

    `seen` is the category that the person saw; None skips that check.
    """
    if category not in (*CATEGORIES, NONE):
        raise CorrectionError(f"Choose one of these categories: {', '.join((*CATEGORIES, NONE))}.")
    repository = marker.repository
    row = Marker.objects.filter(Q() if seen is None else Q(category=seen), pk=marker.pk)
    phrase = f"changed the category of a comment on {marker.reference} to {category}"
    with recorded(repository, actor, phrase, keys=[marker.key]) as correction:
        if not row.update(category=category, confidence=1, is_placed=False):
            raise CorrectionError(
                "Nothing was changed, as that comment's category has changed since you opened the page."
            )
        CategoryCorrection.objects.update_or_create(
            repository=repository,
            marker_key=marker.key,
            defaults={"category": category, "corrected_by_id": actor.user_id},
        )
    repository.mark_changed([marker.number])
    for pattern in repository.patterns.filter(pk__in=marker.evidence.values("pattern")).select_for_update(no_key=True):
        refresh(pattern)
    audit(actor, "changed a category", f"A comment on {marker.reference}: to {category}", repository)
    _detect_soon(repository)
    return correction


@transaction.atomic
def undo(correction: Correction, actor: Actor) -> None:
    """Takes a correction back, and deletes a pattern that it started. Later corrections stand."""
    repository, started = correction.repository, correction.started
    if not Correction.objects.filter(pk=correction.pk, undone_by="").update(undone_by=actor.name):
        raise CorrectionError("That has already been undone.")
    if started and corrections_of(keep(started)).filter(undone_by="").exists():
        raise CorrectionError(f"“{started}” has been corrected since. Undo that first.")
    if started:
        delete_patterns([started])
    for pattern in restore(correction):
        pattern.version += 1
        refresh(pattern)
    update_dormancy(repository)
    audit(actor, "undid a correction", str(correction), repository)
    _detect_soon(repository)


def marker_of(comment: Comment) -> Marker:
    """Returns the comment's first marker. One that the classifier passed over is not saved until a pattern takes it."""
    if existing := comment.markers.order_by("key").first():
        return existing
    columns = marker_by_hand(comment, likeliest_category(comment.body), policy_for(comment.repository))
    return Marker(repository=comment.repository, key=marker_key(comment.kind, comment.github_id, 0), **columns)


def _unsaved_keys(markers: Iterable[Marker]) -> list[str]:
    return [marker.key for marker in markers if marker.pk is None]


def _start(repository: Repository, origin: str) -> Pattern:
    taken = set(repository.patterns.values_list("fingerprint", flat=True))
    return repository.patterns.create(
        fingerprint=new_fingerprint(repository, origin, taken),
        is_kept=True,
        is_gathering=True,
        rank_reasons=["A person started this pattern."],
    )


def _choose(pattern: Pattern, actor: Actor, phrase: str, action: str, **chosen: str) -> None:
    with recorded(pattern.repository, actor, phrase, pattern=pattern):
        for name, value in chosen.items():
            setattr(pattern, name, value)
        _finish(pattern, actor, action, f"to {', '.join(chosen.values())}")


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
        if marker.pk is None:
            marker.save()
            pattern.repository.mark_changed([marker.number])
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
