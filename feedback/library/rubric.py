"""Scores a finding out of 100."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.library.findings import LibraryFinding
from feedback.library.profile import Profile
from feedback.models.library import Status
from feedback.wording import count, listing

CAPTURED_FROM = 60
OFFERED_FROM = 40
SIMILAR_FROM = 0.3  # Unrelated review comments reach this by their common words alone.

_LASTING = re.compile(r"\b(?:architecture|design|pattern|convention|security|performance|scalability|api)\b")
_PASSING = re.compile(r"\b(?:typo|formatting|temporary|workaround|quick\s+fix|hotfix|revert)\b")
_ADR = re.compile(r"\bADRs?[ _/#-]{0,2}\d|\barchitectur(?:e|al) decision record", re.IGNORECASE)
_PATTERN = re.compile(
    r"\b(?:the|our|an?|this|that) (?!regexp? |glob |search |file )[\w`-]{2,40}(?: [\w-]{2,20})? pattern\b(?! match)"
    r"|\b(?:follows?|following|see) (?:the |this |that )?pattern\b|\bpattern(?::| #?\d)|/patterns/\d",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class ScorePart:
    name: str
    points: int
    most: int
    why: str


@dataclass(frozen=True, slots=True)
class Score:
    parts: tuple[ScorePart, ...]

    @property
    def total(self) -> int:
        return sum(part.points for part in self.parts)


def status_for(total: int) -> Status:
    """The status of an entry that no person has decided on."""
    return Status.CAPTURED if total >= CAPTURED_FROM else Status.OFFERED


def score(finding: LibraryFinding, profile: Profile, best_similarity: float, link_count: int) -> Score:
    places = profile.places_of(finding.paths, finding.text)
    return Score(
        (
            novelty(best_similarity),
            applicability(places, finding.files_affected, profile),
            durability(finding.text),
            connectivity(finding.text, link_count),
            authority(places, finding.reviewers, profile),
        )
    )


def novelty(best_similarity: float) -> ScorePart:
    if best_similarity < SIMILAR_FROM:
        return ScorePart("Novelty", 25, 25, "No earlier entry is similar.")
    points = 20 if best_similarity < 0.5 else 10 if best_similarity < 0.8 else 0
    return ScorePart("Novelty", points, 25, f"The closest earlier entry is {int(best_similarity * 100)}% similar.")


def applicability(places: set[str], files_affected: int, profile: Profile) -> ScorePart:
    return _sum_of(
        "Applicability",
        "Not on a hot path or in a core domain.",
        (not places.isdisjoint(profile.hot_paths), 15, "on a hot path"),
        (not places.isdisjoint(profile.core_domains), 10, "in a core domain"),
        (files_affected > 3, 5, f"{files_affected} files affected"),
    )


def durability(text: str) -> ScorePart:
    lasting, passing = (len(set(words.findall(text.lower()))) for words in (_LASTING, _PASSING))
    points = 20 if lasting > passing else 10 if lasting == passing else 0
    return ScorePart("Durability", points, 20, f"{count(lasting, 'lasting word')} against {passing} passing.")


def connectivity(text: str, link_count: int) -> ScorePart:
    return _sum_of(
        "Connectivity",
        "Cites no ADR or pattern, and links to at most two earlier entries.",
        (bool(_ADR.search(text)), 5, "cites an ADR"),
        ("pattern" in text.lower() and bool(_PATTERN.search(text)), 5, "cites a pattern"),
        (link_count > 2, 5, f"links to {link_count} earlier entries"),
    )


def authority(places: set[str], reviewers: Sequence[str], profile: Profile) -> ScorePart:
    took_part = {login.lower() for login in reviewers}
    experts = [login for place in places for login in profile.experts.get(place, ())]
    return _sum_of(
        "Authority",
        "No senior reviewer or expert took part.",
        (not took_part.isdisjoint(profile.seniors), 5, "a senior reviewer took part"),
        (not took_part.isdisjoint(experts), 5, "an expert in this area took part"),
    )


def _sum_of(name: str, otherwise: str, *items: tuple[bool, int, str]) -> ScorePart:
    earned = [(points, phrase) for holds, points, phrase in items if holds]
    why = listing([f"{phrase} ({points})" for points, phrase in earned])
    why = f"{why[:1].upper()}{why[1:]}." if earned else otherwise
    return ScorePart(name, sum(points for points, _ in earned), sum(points for _, points, _ in items), why)
