"""Decides, oldest first, what becomes of each finding."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from feedback.library.findings import Finding
from feedback.library.profile import Profile
from feedback.library.rubric import OFFERED_FROM, Score, score, status_for
from feedback.library.shelf import Link, Shelf
from feedback.models.library import Disposition


@dataclass(frozen=True, slots=True)
class Placing:
    finding: Finding
    score: Score
    entry_key: str  # Its own, that of the entry it duplicates, or none.
    links: tuple[Link, ...] = ()

    @property
    def has_entry(self) -> bool:
        return self.entry_key == self.finding.key

    @property
    def verdict(self) -> Disposition:
        if self.has_entry:
            return Disposition(status_for(self.score.total))
        return Disposition.DUPLICATE if self.entry_key else Disposition.LOW_SCORE


def place(shelf: Shelf, findings: Mapping[str, Finding], held: Collection[str], profile: Profile) -> Iterator[Placing]:
    """An item of the shelf that is not among the findings is an entry already. A held one stays an entry."""
    held_rows = [row for row, item in enumerate(shelf.items) if item.key in held]
    for row, item in enumerate(shelf.items):
        if item.key not in findings:
            shelf.add(row)
            continue
        finding, comparison = findings[item.key], shelf.compare(row)
        points = score(finding, profile, comparison.best_similarity, len(comparison.links))
        # What a person decided about an entry also settles an older copy of it that arrives later.
        original = "" if item.key in held else comparison.duplicate_of or shelf.later_twin(row, held_rows)
        if original:
            yield Placing(finding, points, original)
        elif item.key in held or finding.is_chosen or points.total >= OFFERED_FROM:
            shelf.add(row)
            yield Placing(finding, points, item.key, comparison.links)
        else:
            yield Placing(finding, points, "")
