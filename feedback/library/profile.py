"""Derives a repository's hot paths, core domains, seniors and experts from where feedback was given, and by whom."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from feedback.library.paths import ROOT, folder_of, places_holding

MIN_PRS = 3
HOT_SHARE = 0.2  # Of the files.
CORE_SHARE = 0.2  # Of the busiest folder's PRs.
SENIOR_SHARE = 0.25  # Of the busiest reviewer's PRs.
EXPERT_SHARE = 0.25  # Of the PRs in that folder.
MOST_HOT_FILES = 100
MOST_CORE_DOMAINS = 12
MOST_SENIORS = 20
MOST_EXPERTS = 3
MOST_AREAS = 200
AREA_DEPTH = 3
_NAME = re.compile(r"[\w./-]{2,200}")

Counts = list[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class Touch:
    """A PR changed a file or drew feedback, on a file or not."""

    number: int
    path: str = ""
    reviewer: str = ""


@dataclass(frozen=True)
class Profile:
    """The places and people that raise a finding's score. Logins are in lower case."""

    hot_paths: tuple[str, ...] = ()
    core_domains: tuple[str, ...] = ()
    seniors: tuple[str, ...] = ()
    experts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, derived: Mapping[str, Any], overrides: Mapping[str, Any]) -> "Profile":
        chosen = names_in(derived) | dict(overrides)
        return cls(
            tuple(chosen["hot_paths"]),
            tuple(chosen["core_domains"]),
            tuple(chosen["seniors"]),
            {area: tuple(logins) for area, logins in chosen["experts"].items()},
        )

    def places_of(self, paths: Sequence[str], text: str) -> set[str]:
        """The files that a finding is on and their folders. One on no known file is about those that it names."""
        if not paths:
            words = {word.rstrip("./") for word in _NAME.findall(text.lower())}
            named = [place for place in (*self.hot_paths, *self.core_domains) if _is_named(place, words)]
            return {place for path in named for place in places_holding(path)} - {ROOT}
        return {place for path in paths for place in places_holding(path)}


def _is_named(place: str, words: set[str]) -> bool:
    name = place.lower().rpartition("/")[2]
    return not words.isdisjoint((place.lower(), name, name.removesuffix("s")))


def names_in(derived: Mapping[str, Any]) -> dict[str, Any]:
    """What was derived without its counts, which is the shape of an override."""
    lists = {kind: [name for name, _ in derived.get(kind, [])] for kind in ("hot_paths", "core_domains", "seniors")}
    return lists | {"experts": {area: [name for name, _ in people] for area, people in derived.get("experts", [])}}


def derive(touches: Iterable[Touch]) -> dict[str, Any]:
    """Derives the four lists. Each name comes with its number of PRs, busiest first."""
    files: dict[str, set[int]] = defaultdict(set)
    areas: dict[str, set[int]] = defaultdict(set)
    reviewers: dict[str, set[int]] = defaultdict(set)
    reviewers_by_area: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    numbers = set()
    for touch in touches:
        numbers.add(touch.number)
        if touch.reviewer:
            reviewers[touch.reviewer.lower()].add(touch.number)
        if touch.path:
            area = _area_of(touch.path)
            files[touch.path].add(touch.number)
            areas[area].add(touch.number)
            if touch.reviewer:
                reviewers_by_area[area][touch.reviewer.lower()].add(touch.number)
    domains = _near_the_top(_ranked(areas), CORE_SHARE)[:MOST_CORE_DOMAINS]
    experts = [(area, _experts(reviewers_by_area[area])) for area, _ in _ranked(areas)[:MOST_AREAS]]
    return {
        "pr_count": len(numbers),
        "hot_paths": _hot_paths(files, {area: areas[area] for area, _ in domains}),
        "core_domains": domains,
        "seniors": _near_the_top(_ranked(reviewers), SENIOR_SHARE)[:MOST_SENIORS],
        "experts": [(area, people) for area, people in experts if people],
    }


def _area_of(path: str) -> str:
    return "/".join(folder_of(path).split("/")[:AREA_DEPTH]) or ROOT


def _hot_paths(files: Mapping[str, set[int]], domains: Mapping[str, set[int]]) -> Counts:
    """The busiest files, and each busy folder whose work is spread over too many files for those to stand for it."""
    hot = {path: files[path] for path, _ in _ranked(files)[: min(MOST_HOT_FILES, 1 + int(HOT_SHARE * len(files)))]}
    for area, numbers in domains.items():
        covered = set().union(*(pulls for path, pulls in hot.items() if _area_of(path) == area))
        if len(covered) < len(numbers) / 2:
            hot[area] = numbers
    return _ranked(hot)


def _ranked(pulls: Mapping[str, set[int]]) -> Counts:
    counts = [(name, len(numbers)) for name, numbers in pulls.items() if len(numbers) >= MIN_PRS]
    return sorted(counts, key=lambda pair: (-pair[1], pair[0]))


def _near_the_top(counts: Counts, share: float) -> Counts:
    return [(name, total) for name, total in counts if total >= share * counts[0][1]]


def _experts(reviewers: Mapping[str, set[int]]) -> Counts:
    reviewed = len(set().union(*reviewers.values()))
    return [(name, total) for name, total in _ranked(reviewers) if total >= EXPERT_SHARE * reviewed][:MOST_EXPERTS]
