"""Compares each finding with the entries before it, and decides whether it is new, a duplicate or dropped."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from feedback.library.findings import LibraryFinding
from feedback.library.profile import Profile
from feedback.library.rubric import OFFERED_FROM, Score, score, status_for
from feedback.models.library import Disposition
from feedback.text.embedding import Vectors
from feedback.text.stance import opposes

DUPLICATE_FROM = 0.85
SAME_PATTERN_FROM = 0.5  # Detection has already judged them one request, so less will do.
RELATED_FROM = 0.55
OPPOSED_FROM = 0.4
MOST_LINKS = 5
BLOCK = 128


@dataclass(frozen=True, slots=True)
class ComparedEntry:
    key: str
    title: str
    text: str
    pattern_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class SimilarEntry:
    key: str
    similarity: float
    contradicts: bool


@dataclass(frozen=True, slots=True)
class Overlap:
    best_similarity: float = 0.0
    links: tuple[SimilarEntry, ...] = ()
    duplicate_of: str = ""


def contradict(one: ComparedEntry, other: ComparedEntry) -> bool:
    return opposes(one.title, other.title) or opposes(one.text, other.text)


class SimilarityIndex:
    """Holds every item from the start, oldest first, but compares only with those that have been `add`ed."""

    def __init__(self, items: Iterable[ComparedEntry], vectors: Vectors) -> None:
        self.items = list(items)
        self._vectors = vectors
        self._is_added = np.zeros(len(self.items), dtype=np.float32)
        self._by_pattern: dict[int, list[int]] = defaultdict(list)
        self._block_start = -BLOCK
        self._block = self._vectors[:0]

    def add(self, row: int) -> None:
        self._is_added[row] = 1
        for pattern_id in self.items[row].pattern_ids:
            self._by_pattern[pattern_id].append(row)

    def compare(self, row: int) -> Overlap:
        """Compares a row with the added items before it."""
        item, similarities = self.items[row], self._similarities(row)
        near = np.flatnonzero(similarities >= OPPOSED_FROM)
        near = near[np.argsort(-similarities[near], kind="stable")[:MOST_LINKS]]
        links = [
            SimilarEntry(
                self.items[other].key, round(float(similarities[other]), 3), contradict(item, self.items[other])
            )
            for other in near
        ]
        copies = [link.key for link in links if link.similarity >= DUPLICATE_FROM and not link.contradicts]
        copies += [
            self.items[other].key
            for pattern_id in item.pattern_ids
            for other in self._by_pattern[pattern_id]
            if other < row and similarities[other] >= SAME_PATTERN_FROM and not contradict(item, self.items[other])
        ]
        return Overlap(
            best_similarity=round(float(similarities.max(initial=0)), 3),
            links=tuple(link for link in links if link.contradicts or link.similarity >= RELATED_FROM),
            duplicate_of=copies[0] if copies else "",
        )

    def later_duplicate(self, row: int, candidates: list[int]) -> str:
        """The key of the first of these later rows that this one duplicates."""
        later = [other for other in candidates if other > row]
        for position in np.flatnonzero(self._vectors[later] @ self._vectors[row] >= DUPLICATE_FROM):
            if not contradict(self.items[row], self.items[later[position]]):
                return self.items[later[position]].key
        return ""

    def _similarities(self, row: int) -> Vectors:
        # A block of rows at a time is many times faster than one, and keeps memory linear.
        if not self._block_start <= row < self._block_start + BLOCK:
            self._block_start = row
            self._block = self._vectors[row : row + BLOCK] @ self._vectors[: row + BLOCK].T
        similarities: Vectors = self._block[row - self._block_start, :row] * self._is_added[:row]
        return similarities


@dataclass(frozen=True, slots=True)
class Placement:
    finding: LibraryFinding
    score: Score
    entry_key: str  # Its own, that of the entry it duplicates, or none.
    links: tuple[SimilarEntry, ...] = ()

    @property
    def has_entry(self) -> bool:
        return self.entry_key == self.finding.key

    @property
    def verdict(self) -> Disposition:
        if self.has_entry:
            return Disposition(status_for(self.score.total))
        return Disposition.DUPLICATE if self.entry_key else Disposition.LOW_SCORE


def place(
    index: SimilarityIndex, findings: Mapping[str, LibraryFinding], held: Collection[str], profile: Profile
) -> Iterator[Placement]:
    """Scores and places the findings, oldest first. Other items are entries already, and a held one stays an entry."""
    held_rows = [row for row, item in enumerate(index.items) if item.key in held]
    for row, item in enumerate(index.items):
        if item.key not in findings:
            index.add(row)
            continue
        finding, comparison = findings[item.key], index.compare(row)
        points = score(finding, profile, comparison.best_similarity, len(comparison.links))
        # What a person decided about an entry also settles an older copy of it that arrives later.
        original = "" if item.key in held else comparison.duplicate_of or index.later_duplicate(row, held_rows)
        if original:
            yield Placement(finding, points, original)
        elif item.key in held or finding.is_chosen or points.total >= OFFERED_FROM:
            index.add(row)
            yield Placement(finding, points, item.key, comparison.links)
        else:
            yield Placement(finding, points, "")
