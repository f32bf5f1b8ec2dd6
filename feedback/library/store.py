"""Scores the findings from some date on, and stores the entries, evidence and links that result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, F, Q

from feedback.library.duplicates import ComparedEntry, Placement, SimilarityIndex, place
from feedback.library.findings import LibraryFinding
from feedback.library.profile import Profile
from feedback.library.rooms import room_for, tags_for
from feedback.library.rubric import status_for
from feedback.library.search import facets_of, mark_edited
from feedback.library.vectors import pack, unpack, vectors_of
from feedback.models import Repository
from feedback.models.library import Appraisal, Disposition, Entry, EntryLink, Status, Trigger
from feedback.storage import batched
from feedback.text.embedding import Vectors

HELD = Q(is_kept=True) | Q(status=Status.DISMISSED)
# These say how an entry stands among the others, so they change even when its words no longer follow its comment.
STANDING = ("score", "score_parts", "is_reverted")


def score_and_store(repository: Repository, profile: Profile, since: datetime, trigger: Trigger) -> None:
    waiting = repository.appraisals.filter(said_at__gte=since, finding__isnull=False)
    appraisals = {each.key: each for each in waiting}
    findings = {key: LibraryFinding.from_json(each.finding or {}) for key, each in appraisals.items()}
    vectors = dict(zip(findings, vectors_of([each.text for each in findings.values()]), strict=True))
    held = set(repository.entries.filter(HELD).values_list("key", flat=True))
    placements = list(place(_similarity_index(repository, since, findings, vectors), findings, held, profile))

    own = [placement for placement in placements if placement.has_entry]
    _remove_entries(repository, since, {placement.entry_key for placement in own}, set(findings))
    for batch in batched(own):
        _store_entries(repository, batch, vectors, trigger)
    entry_ids = dict(repository.entries.values_list("key", "pk"))
    _store_links(repository, since, own, entry_ids)
    _store_verdicts(placements, appraisals, entry_ids)
    _count_prs(repository)
    reflect_decisions(repository)
    mark_edited(repository)


def entry_columns(finding: LibraryFinding, vector: Vectors) -> dict[str, Any]:
    """All that an entry takes from its comment."""
    tags = tags_for(finding)
    same = ("number", "said_at", "title", "titled_by", "author", "category", "severity", "path", "line", "url")
    return {name: getattr(finding, name) for name in (*same, "is_blocking", "is_reverted", "is_trusted")} | {
        "decision": finding.text,
        "suggested_fix": finding.suggestion,
        "participants": list(finding.participants),
        "tags": tags,
        "facets": facets_of(tags, finding.participants),
        "vector": pack(vector),
    }


def _similarity_index(
    repository: Repository, since: datetime, findings: dict[str, LibraryFinding], vectors: dict[str, Vectors]
) -> SimilarityIndex:
    """Indexes the findings together with the entries that are older or that people hold."""
    if not findings:
        return SimilarityIndex([], unpack([]))
    rows = [(each.order, ComparedEntry(key, each.title, each.text, each.pattern_ids)) for key, each in findings.items()]
    patterns = _patterns_of_entries(repository, {pk for each in findings.values() for pk in each.pattern_ids})
    settled = repository.entries.filter(Q(said_at__lt=since) | HELD)
    stored = [
        row for row in settled.values_list("key", "said_at", "title", "decision", "vector") if row[0] not in findings
    ]
    rows += [((at, key), ComparedEntry(key, title, text, tuple(patterns[key]))) for key, at, title, text, _ in stored]
    matrix = np.concatenate([np.array(list(vectors.values())), unpack(row[-1] for row in stored)])
    order = sorted(range(len(rows)), key=lambda row: rows[row][0])
    return SimilarityIndex((rows[row][1] for row in order), matrix[order])


def _patterns_of_entries(repository: Repository, pattern_ids: set[int]) -> dict[str, list[int]]:
    patterns: dict[str, list[int]] = defaultdict(list)
    for batch in batched(pattern_ids):
        for pk, key in repository.patterns.filter(pk__in=batch).values_list("pk", "evidence__marker__key"):
            patterns[key].append(pk)
    return patterns


def _remove_entries(repository: Repository, since: datetime, wanted: set[str], present: set[str]) -> None:
    recent = repository.entries.filter(said_at__gte=since, is_kept=False)
    for keys in batched(key for key in list(recent.values_list("key", flat=True)) if key not in wanted):
        recent.filter(key__in=keys).exclude(HELD).delete()
        # The dismissal stays, for its duplicates and in case the comment returns, but the words go.
        recent.filter(key__in=set(keys) - present).update(title="", decision="", suggested_fix="")


@transaction.atomic
def _store_entries(
    repository: Repository, placements: Sequence[Placement], vectors: dict[str, Vectors], trigger: Trigger
) -> None:
    locked = repository.entries.filter(key__in=[placement.entry_key for placement in placements]).select_for_update()
    stored = {entry.key: entry for entry in locked}
    new = []
    for placement in placements:
        key, points = placement.entry_key, placement.score
        columns = entry_columns(placement.finding, vectors[key])
        columns |= {"score": points.total, "score_parts": [asdict(part) for part in points.parts]}
        columns["status"] = status_for(points.total)
        entry = stored.get(key)
        columns["room"] = room_for(placement.finding, entry.pr_count if entry else 1)
        if entry is None:
            new.append(Entry(repository=repository, key=key, trigger=trigger, **columns))
            continue
        entry.vector = bytes(entry.vector)
        if entry.is_kept:
            columns = {name: columns[name] for name in STANDING}
        elif entry.status == Status.DISMISSED:
            del columns["status"]
        if changes := {name: value for name, value in columns.items() if getattr(entry, name) != value}:
            Entry.objects.filter(pk=entry.pk).update(**changes)
    Entry.objects.bulk_create(new)


@transaction.atomic
def _store_links(repository: Repository, since: datetime, own: Sequence[Placement], entry_ids: dict[str, int]) -> None:
    wanted = {
        (entry_ids[placement.entry_key], entry_ids[link.key], link.similarity, link.contradicts)
        for placement in own
        for link in placement.links
    }
    scored = {entry_ids[placement.entry_key] for placement in own}
    recent = EntryLink.objects.filter(newer__repository=repository, newer__said_at__gte=since)
    rows = recent.values_list("pk", "newer", "older", "similarity", "contradicts")
    stored = {row[1:]: row[0] for row in rows if row[1] in scored}
    for batch in batched(pk for link, pk in stored.items() if link not in wanted):
        EntryLink.objects.filter(pk__in=batch).delete()
    EntryLink.objects.bulk_create(
        EntryLink(newer_id=newer, older_id=older, similarity=similarity, contradicts=contradicts)
        for newer, older, similarity, contradicts in sorted(wanted - stored.keys())
    )


def _store_verdicts(
    placements: Sequence[Placement], appraisals: dict[str, Appraisal], entry_ids: dict[str, int]
) -> None:
    changed = []
    for placement in placements:
        appraisal = appraisals[placement.finding.key]
        values = (placement.verdict.value, placement.score.total, entry_ids.get(placement.entry_key))
        if (appraisal.verdict, appraisal.score, appraisal.entry_id) != values:
            appraisal.verdict, appraisal.score, appraisal.entry_id = values
            changed.append(appraisal)
    for batch in batched(changed):  # An upsert, which is many times faster than `bulk_update`.
        Appraisal.objects.bulk_create(
            batch, update_conflicts=True, unique_fields=["id"], update_fields=["verdict", "score", "entry"]
        )


def _count_prs(repository: Repository) -> None:
    """Counts the PRs on which each entry was said, which may move it to another room."""
    duplicates = repository.appraisals.filter(verdict=Disposition.DUPLICATE).exclude(entry__number=F("number"))
    others = dict(duplicates.values_list("entry").annotate(Count("number", distinct=True)))
    recurring = repository.entries.filter(Q(pr_count__gt=1) | Q(pk__in=duplicates.values("entry")))
    for pk, key, stored_count in list(recurring.values_list("pk", "key", "pr_count")):
        pr_count = 1 + others.get(pk, 0)
        if pr_count == stored_count:
            continue
        with transaction.atomic():
            Entry.objects.filter(pk=pk).update(pr_count=pr_count)
            if source := repository.appraisals.filter(key=key).values_list("finding", flat=True).first():
                Entry.objects.filter(pk=pk, is_kept=False).update(
                    room=room_for(LibraryFinding.from_json(source), pr_count)
                )


def reflect_decisions(repository: Repository) -> None:
    """Brings the report and the contradiction flags in line with what people accepted and dismissed."""
    held = repository.entries.filter(HELD)
    for status in (Status.CAPTURED, Status.DISMISSED):
        keys = held.filter(status=status).values("key")
        repository.appraisals.filter(key__in=keys).exclude(verdict=status).update(verdict=status)
    live = EntryLink.objects.filter(contradicts=True, newer__repository=repository).exclude(
        Q(newer__status=Status.DISMISSED) | Q(older__status=Status.DISMISSED)
    )
    is_flagged = Q(pk__in=live.values("newer")) | Q(pk__in=live.values("older"))
    repository.entries.filter(is_flagged, is_contradicted=False).update(is_contradicted=True)
    repository.entries.filter(~is_flagged, is_contradicted=True).update(is_contradicted=False)
