"""What people decide about entries. Each decision shows at once, and outlives new data and rebuilds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.categories import NONE
from feedback.detect import corrections
from feedback.digests import digest_of
from feedback.library.findings import LibraryFinding
from feedback.library.rooms import room_for
from feedback.library.rubric import status_for
from feedback.library.search import facets_of, mark_edited
from feedback.library.service import library_of
from feedback.library.store import entry_columns, reflect_decisions
from feedback.library.vectors import pack, vectors_of
from feedback.markers import comment_of
from feedback.models import Marker, Pattern, Repository
from feedback.models.library import Entry, Library, Status
from feedback.scheduling import run_soon


class LibraryError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class EntryChanges:
    title: str
    decision: str
    suggested_fix: str
    room: str
    tags: Sequence[str]


def version_of(entry: Entry) -> str:
    """A digest of all that a person can read and change. A form carries it, so that nothing unseen is overwritten."""
    words = entry.title, entry.decision, entry.suggested_fix, entry.room, entry.tags
    return digest_of(words, entry.status, entry.is_kept, entry.is_vouched)[:16]


@transaction.atomic
def accept(entry: Entry, actor: Actor, seen: str) -> None:
    entry = _locked(entry, seen)
    _change(entry, actor, "accepted an entry", **_kept_by(actor), is_vouched=True)


@transaction.atomic
def keep(entry: Entry, actor: Actor, room: str, tags: Sequence[str], *, is_vouched: bool) -> None:
    """Keeps an entry that a person captured by hand, adding to its tags."""
    entry = _locked(entry)
    all_tags = list(dict.fromkeys([*entry.tags, *tags]))
    columns = {"room": room or entry.room, "is_vouched": is_vouched or entry.is_vouched, **_tagged(entry, all_tags)}
    _change(entry, actor, "captured an entry", **_kept_by(actor), **columns)
    mark_edited(entry.repository)


@transaction.atomic
def dismiss(entry: Entry, actor: Actor, seen: str) -> None:
    entry = _locked(entry, seen)
    _change(entry, actor, "dismissed an entry", status=Status.DISMISSED, **_decided_by(actor))


def edit(entry: Entry, changes: EntryChanges, actor: Actor, seen: str) -> None:
    """Rewords an entry, which also accepts it."""
    vector = pack(vectors_of([f"{changes.title} {changes.decision}"])[0])
    words = {name: getattr(changes, name) for name in ("title", "decision", "suggested_fix", "room")}
    signature = {"is_vouched": True, "edited_by": actor.name, "edited_at": timezone.now()}
    with transaction.atomic():
        entry = _locked(entry, seen)
        columns = words | signature | _kept_by(actor) | _tagged(entry, list(changes.tags))
        _change(entry, actor, "edited an entry", vector=vector, **columns)
        mark_edited(entry.repository)


@transaction.atomic
def undo(entry: Entry, actor: Actor, seen: str) -> None:
    """Takes back a dismissal; or else an acceptance and any edits, so that the entry follows its comment again."""
    entry = _locked(entry, seen)
    if entry.status == Status.DISMISSED and entry.is_kept:
        _change(entry, actor, "restored an entry", **_kept_by(actor))
        return
    if entry.status != Status.DISMISSED and not entry.is_kept:
        raise LibraryError("There is nothing to undo: nobody has decided on this entry.")
    source = entry.repository.appraisals.filter(key=entry.key, finding__isnull=False)
    stored = source.values_list("finding", flat=True).first()
    if stored is None:
        raise LibraryError("Its comment has been deleted or reworded, so there is nothing to go back to. Dismiss it.")
    finding, status = LibraryFinding.from_json(stored), status_for(entry.score)
    source.update(verdict=status)
    columns = entry_columns(finding, vectors_of([finding.text])[0]) | {"room": room_for(finding, entry.pr_count)}
    columns |= {"decided_by": "", "decided_at": None, "edited_by": "", "edited_at": None}
    _change(entry, actor, "undid a decision on an entry", status=status, is_kept=False, is_vouched=False, **columns)
    mark_edited(entry.repository)


def version_of_scoring(library: Library) -> str:
    return digest_of(json.dumps(library.overrides, sort_keys=True))[:16]


@transaction.atomic
def override_scoring(repository: Repository, overrides: dict[str, Any], actor: Actor, seen: str) -> None:
    """Replaces the lists that findings are scored against, unless someone else has done so since `seen`."""
    library = Library.objects.select_for_update().get(pk=library_of(repository).pk)
    if seen != version_of_scoring(library):
        raise LibraryError("Nothing was saved, as someone has changed these lists since you opened the page.")
    library.overrides = overrides
    library.save(update_fields=["overrides"])
    audit(actor, "changed the library's scoring", json.dumps(overrides), repository)
    repository.mark_changed()
    run_soon(repository)


def rule_of(entry: Entry) -> str:
    """The entry's title as a rule, which is a whole sentence."""
    return entry.title if entry.title.endswith((".", "!", "?", "…")) else f"{entry.title}."


def own_pattern(entry: Entry) -> Pattern | None:
    """The pattern that has this entry's words as its rule."""
    return entry.repository.patterns.current().filter(typed_rule__in=(entry.title, rule_of(entry))).first()


def pattern_holding(entry: Entry) -> Pattern | None:
    """A pattern that has the entry's comment as evidence. It may be about another request in the same comment."""
    holding = entry.repository.patterns.current().filter(is_broad=False, evidence__marker__key=entry.key)
    return holding.order_by("-is_kept", "-pr_count", "pk").first()


@transaction.atomic
def promote(entry: Entry, actor: Actor, seen: str) -> Pattern:
    """Gives the pattern on whose page the entry's own words can be made a rule, and starts it if there is none."""
    entry = _locked(entry, seen)  # So that two clicks start one pattern.
    if pattern := own_pattern(entry):
        return pattern
    repository = entry.repository
    markers = list(_markers_of(entry))
    kind, github_id = comment_of(entry.key)
    if not markers and (comment := repository.comments.filter(kind=kind, github_id=github_id).first()):
        markers = [corrections.marker_of(comment)]
    # The title is what the person chose to promote; a draft from one comment would be no better.
    return corrections.start_from_markers(repository, markers, actor, rule_of(entry) if markers else entry.title)


def _markers_of(entry: Entry) -> QuerySet[Marker]:
    """The entry's own marker, and those of its duplicates that no pattern would lose."""
    markers = entry.repository.markers.exclude(category=NONE)
    free = markers.filter(key__in=entry.evidence.values("key")).exclude(evidence__pattern__is_broad=False)
    return markers.filter(Q(key=entry.key) | Q(pk__in=free))


def _locked(entry: Entry, seen: str | None = None) -> Entry:
    fresh = Entry.objects.select_for_update().filter(pk=entry.pk).exclude(title="").first()
    if fresh is None:
        raise LibraryError("This entry has just gone, as its comment was edited or deleted.")
    if seen is not None and seen != version_of(fresh):
        decider = f" The last decision was {fresh.decided_by}'s." if fresh.decided_by else ""
        raise LibraryError(
            "Nothing was done, as this entry has been reworded or changed since you opened it. "
            f"It is now {fresh.status}.{decider}"
        )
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
