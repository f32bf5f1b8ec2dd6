"""What people decide about entries. Each decision shows at once, and outlives new data and rebuilds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.categories import NONE
from feedback.detect import corrections
from feedback.detect.summary import refresh
from feedback.digests import digest_of
from feedback.library.findings import Finding
from feedback.library.rooms import room_for
from feedback.library.rubric import status_for
from feedback.library.search import facets_of, mark_edited
from feedback.library.store import entry_columns, reflect_decisions
from feedback.library.threads import comment_of
from feedback.library.vectors import pack, vectors_of
from feedback.models import Marker, Pattern
from feedback.models.library import Entry, Status


class LibraryError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class EntryChanges:
    title: str
    decision: str
    suggested_fix: str
    room: str
    tags: Sequence[str]


def wording_of(entry: Entry) -> str:
    """Goes with a form, so that nobody accepts or overwrites words that they have not seen."""
    return digest_of(entry.title, entry.decision, entry.suggested_fix)[:16]


@transaction.atomic
def accept(entry: Entry, actor: Actor, seen: str) -> None:
    entry = _locked(entry, seen)
    _change(entry, actor, "accepted an entry", **_kept_by(actor), is_vouched=True)


@transaction.atomic
def keep(entry: Entry, actor: Actor, room: str, tags: Sequence[str], *, is_vouched: bool) -> None:
    """For manual capture."""
    entry = _locked(entry)
    all_tags = list(dict.fromkeys([*entry.tags, *tags]))
    columns = {"room": room or entry.room, "is_vouched": is_vouched or entry.is_vouched, **_tagged(entry, all_tags)}
    _change(entry, actor, "captured an entry", **_kept_by(actor), **columns)
    mark_edited(entry.repository)


@transaction.atomic
def dismiss(entry: Entry, actor: Actor) -> None:
    entry = _locked(entry)
    _change(entry, actor, "dismissed an entry", status=Status.DISMISSED, **_decided_by(actor))


def edit(entry: Entry, changes: EntryChanges, actor: Actor, seen: str) -> None:
    """Editing an entry accepts it."""
    vector = pack(vectors_of([f"{changes.title} {changes.decision}"])[0])
    words = {name: getattr(changes, name) for name in ("title", "decision", "suggested_fix", "room")}
    signature = {"is_vouched": True, "edited_by": actor.name, "edited_at": timezone.now()}
    with transaction.atomic():
        entry = _locked(entry, seen)
        columns = words | signature | _kept_by(actor) | _tagged(entry, list(changes.tags))
        _change(entry, actor, "edited an entry", vector=vector, **columns)
        mark_edited(entry.repository)


@transaction.atomic
def undo(entry: Entry, actor: Actor) -> None:
    """Takes back a dismissal; or else an acceptance and any edits, so that the entry follows its comment again."""
    entry = _locked(entry)
    if entry.status == Status.DISMISSED and entry.is_kept:
        _change(entry, actor, "restored an entry", **_kept_by(actor))
        return
    if entry.status != Status.DISMISSED and not entry.is_kept:
        raise LibraryError("There is nothing to undo: nobody has decided on this entry.")
    source = entry.repository.appraisals.filter(key=entry.key, finding__isnull=False)
    stored = source.values_list("finding", flat=True).first()
    if stored is None:
        raise LibraryError("Its comment has been deleted or reworded, so there is nothing to go back to. Dismiss it.")
    finding, status = Finding.from_json(stored), status_for(entry.score)
    source.update(verdict=status)
    columns = entry_columns(finding, vectors_of([finding.text])[0]) | {"room": room_for(finding, entry.pr_count)}
    columns |= {"decided_by": "", "decided_at": None, "edited_by": "", "edited_at": None}
    _change(entry, actor, "undid a decision on an entry", status=status, is_kept=False, is_vouched=False, **columns)
    mark_edited(entry.repository)


def pattern_holding(entry: Entry) -> Pattern | None:
    """The pattern with the entry's own marker or, failing that, with most of its other evidence."""
    specific = entry.repository.patterns.current().filter(is_broad=False)
    for markers in (entry.repository.markers.filter(key=entry.key), _markers_of(entry)):
        holding = specific.filter(evidence__marker__in=markers).annotate(held=Count("evidence"))
        if pattern := holding.order_by("-held", "-is_kept", "-pr_count", "pk").first():
            return pattern
    return None


@transaction.atomic
def promote(entry: Entry, actor: Actor) -> Pattern:
    """The pattern on whose page the entry can be made a rule."""
    entry = _locked(entry)  # So that two clicks start one pattern.
    if pattern := pattern_holding(entry):
        return pattern
    repository = entry.repository
    markers = list(_markers_of(entry))
    kind, github_id = comment_of(entry.key)
    if not markers and (comment := repository.comments.filter(kind=kind, github_id=github_id).first()):
        markers = [corrections.count_as_feedback(comment, actor)]
    if not markers:
        return corrections.start_from_rule(repository, entry.title, actor)
    pattern = corrections.start_from_markers(repository, markers, actor)
    # The title is what the person chose to promote; a draft from one comment would be no better.
    pattern.typed_rule = entry.title if entry.title.endswith((".", "…")) else f"{entry.title}."
    pattern.save(update_fields=["typed_rule"])
    refresh(pattern)
    return pattern


def _markers_of(entry: Entry) -> QuerySet[Marker]:
    is_evidence = Q(key=entry.key) | Q(key__in=entry.evidence.values("key"))
    return entry.repository.markers.filter(is_evidence).exclude(category=NONE)


def _locked(entry: Entry, seen: str | None = None) -> Entry:
    fresh = Entry.objects.select_for_update().filter(pk=entry.pk).exclude(title="").first()
    if fresh is None:
        raise LibraryError("This entry has just gone, as its comment was edited or deleted.")
    if seen is not None and seen != wording_of(fresh):
        raise LibraryError("This entry has been reworded since you opened it. Read it again before you decide.")
    return fresh


def _decided_by(actor: Actor) -> dict[str, Any]:
    return {"decided_by": actor.name, "decided_at": timezone.now()}


def _kept_by(actor: Actor) -> dict[str, Any]:
    return {"status": Status.CAPTURED, "is_kept": True, **_decided_by(actor)}


def _tagged(entry: Entry, tags: list[str]) -> dict[str, Any]:
    return {"tags": tags, "facets": facets_of(tags, entry.participants)}


def _change(entry: Entry, actor: Actor, action: str, **columns: Any) -> None:
    Entry.objects.filter(pk=entry.pk).update(**columns)
    reflect_decisions(entry.repository)
    audit(actor, action, f"“{columns.get('title', entry.title)}” from PR #{entry.number}", entry.repository)
