"""Finds entries by meaning and by words, in an index that each process keeps until a library changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import uuid4

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from feedback.days import on_days
from feedback.library.matching import fold, relevance
from feedback.library.paths import normal_path
from feedback.library.vectors import unpack, vectors_of
from feedback.models import Repository
from feedback.models.library import Appraisal, Entry, Library, Status
from feedback.storage import batched, storable
from feedback.text.embedding import Vectors

MOST_QUERY_CHARACTERS = 300
BEST_FIRST = ("-score", "-said_at", "key", "pk")


@dataclass(frozen=True, slots=True)
class Filters:
    room: str = ""
    tag: str = ""
    person: str = ""
    since: date | None = None
    until: date | None = None
    pr: int | None = None
    path: str = ""  # A file, or a folder that holds it.
    status: str = Status.CAPTURED


@dataclass(frozen=True)
class _Index:
    edition: str
    ids: list[int]
    texts: list[str]
    vectors: Vectors


_indexes: dict[int, _Index] = {}


def search(
    repositories: Iterable[Repository], query: str = "", filters: Filters | None = None, limit: int | None = 50
) -> list[Entry]:
    """The best match first; with no query, the highest score."""
    return entries_with(matching_ids(repositories, query, filters or Filters())[:limit])


def matching_ids(repositories: Iterable[Repository], query: str, filters: Filters) -> list[int]:
    repositories = list(repositories)
    allowed = filtered(repositories, filters).values_list("pk", flat=True)
    if not query.strip():
        return list(allowed.order_by(*BEST_FIRST))
    wanted = set(allowed)
    return [pk for pk in ranked_ids(repositories, query) if pk in wanted]


def entries_with(ids: Sequence[int]) -> list[Entry]:
    found: dict[int, Entry] = {}
    for batch in batched(ids):
        found |= Entry.objects.select_related("repository").defer("vector").in_bulk(batch)
    return [found[pk] for pk in ids if pk in found]


def filtered(repositories: Sequence[Repository], filters: Filters) -> QuerySet[Entry]:
    entries = Entry.objects.filter(repository__in=repositories)
    if filters.status:
        entries = entries.filter(status=filters.status)
    if filters.status in ("", Status.DISMISSED):
        entries = entries.exclude(status=Status.DISMISSED, title="")
    if filters.room:
        entries = entries.filter(room=storable(filters.room))
    for kind, value in (("tag", filters.tag), ("person", filters.person.strip().removeprefix("@"))):
        if value:
            entries = entries.filter(facets__contains=facet(kind, value))
    entries = entries.filter(on_days("said_at", filters.since, filters.until))
    evidence = Appraisal.objects.filter(repository__in=repositories, entry__isnull=False)
    if filters.pr is not None:
        entries = entries.filter(Q(number=filters.pr) | Q(pk__in=evidence.filter(number=filters.pr).values("entry")))
    if path := normal_path(storable(filters.path)):
        # Not `startswith`, which ignores case on SQLite alone.
        inside = Q(path=path) | Q(Exact(Left("path", len(path) + 1), f"{path}/"))
        entries = entries.filter(inside | Q(pk__in=evidence.filter(inside).values("entry")))
    return entries


def facet(kind: str, value: str) -> str:
    return f"\n{kind}:{fold(storable(value).strip()).removesuffix('[bot]')}\n"


def facets_of(tags: Iterable[str], participants: Iterable[str]) -> str:
    return "".join([*(facet("tag", tag) for tag in tags), *(facet("person", name) for name in participants)])


def ranked_ids(repositories: Sequence[Repository], query: str) -> list[int]:
    """Of the entries that match, whatever their status."""
    indexes = [index for index in _current_indexes(repositories) if index.ids]
    if not indexes:
        return []
    query = storable(query)[:MOST_QUERY_CHARACTERS]
    vector = vectors_of([query])[0]
    ids = [pk for index in indexes for pk in index.ids]
    texts = [text for index in indexes for text in index.texts]
    ranks = relevance(query, texts, np.concatenate([index.vectors @ vector for index in indexes]))
    return [ids[row] for row in np.argsort(-ranks, kind="stable")[: np.count_nonzero(ranks)]]


def mark_edited(repository: Repository) -> None:
    """Tells every process that its index of this library is out of date."""
    Library.objects.filter(repository=repository).update(edition=uuid4().hex)


def _current_indexes(repositories: Sequence[Repository]) -> list[_Index]:
    editions = dict(Library.objects.filter(repository__in=repositories).values_list("repository", "edition"))
    stale = [pk for pk, edition in editions.items() if pk not in _indexes or _indexes[pk].edition != edition]
    rows: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    columns = ("repository", "pk", "vector", "title", "decision", "suggested_fix", "path", "facets")
    for row in Entry.objects.filter(repository__in=stale).values_list(*columns):
        rows[row[0]].append(row[1:])
    for pk in stale:
        stored = sorted(rows[pk], key=lambda row: row[0])
        texts = [fold("\n".join(words) + _values(facets)) for _, _, *words, facets in stored]
        _indexes[pk] = _Index(editions[pk], [row[0] for row in stored], texts, unpack(row[1] for row in stored))
    return [_indexes[pk] for pk in sorted(editions)]


def _values(facets: str) -> str:
    return facets.replace("\ntag:", "\n").replace("\nperson:", "\n")
