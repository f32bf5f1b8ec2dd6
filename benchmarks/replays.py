"""Two checks on real histories: that rules are not flattered, and that decisions outlast new data."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.figures import HISTORIES, Figure, corpus
from feedback.actors import COMMAND_LINE
from feedback.classify.service import classify_repository
from feedback.collect import store
from feedback.collect.importing import read_for, sources_in
from feedback.detect.service import detect_patterns
from feedback.models import DetectionState, Evidence, Pattern, Repository
from feedback.records import CommitRecord, Record
from promotions.decisions.service import reject
from promotions.impact.replay import replay
from promotions.impact.statistics import ReviewedPull, Verdict, measure


def placebo() -> list[Figure]:
    """Pretends that each detected pattern landed when it crossed the threshold, and changes nothing."""
    ours: Counter[Verdict] = Counter()
    naive: Counter[Verdict] = Counter()
    for folder, name in HISTORIES.items():
        repository = Repository.objects.create(full_name=name)
        _feed(repository, _records(repository, corpus(folder)))
        asked = defaultdict(list)
        evidence = Evidence.objects.filter(pattern__repository=repository)
        for pattern, number, moment in evidence.values_list("pattern", "marker__number", "marker__created_at"):
            asked[pattern].append((number, moment))
        reviewed = dict(repository.pulls.filter(is_reviewed=True).values_list("number", "created_at"))
        result = replay(reviewed, asked.values())
        ours, naive = ours + result.ours, naive + result.naive
    return [
        Figure("Patterns replayed", ours.total()),
        Figure("Called working", 100 * ours[Verdict.WORKING] / ours.total(), "%", 10),
        Figure("Called working by a plain before and after", 100 * naive[Verdict.WORKING] / naive.total(), "%"),
        Figure("A simulated fall from 10% to 2% not called working", 100 * _share_of_falls_missed(), "%", 20),
    ]


def _share_of_falls_missed(trials: int = 2000, pulls: int = 300) -> float:
    random, landed = Random(0), datetime(2026, 1, 1, tzinfo=UTC)
    shares = {landed + timedelta(day): 0.02 if day > 0 else 0.1 for day in range(1 - pulls, pulls + 1)}
    histories = ([ReviewedPull(at, random.random() < share) for at, share in shares.items()] for _ in range(trials))
    return sum(measure(history, landed).verdict is not Verdict.WORKING for history in histories) / trials


def identities() -> list[Figure]:
    figures = []
    for folder, name in HISTORIES.items():
        result = replay_by_month(name, corpus(folder))
        figures += [
            Figure(f"{folder}: patterns rejected as they opened", len(result.rejected)),
            Figure(f"{folder}: changed their identity or lost evidence", len(result.changed), limit=0),
            Figure(f"{folder}: came back, made mostly of rejected evidence", len(result.returned), limit=0),
            Figure(f"{folder}: a rejected convention opened on other evidence", len(result.reworded)),
        ]
    return figures


@dataclass
class MonthlyReplay:
    conventions: list[set[int]]  # From the answer key, as comment ids.
    rejected: dict[int, tuple[str, set[int]]] = field(default_factory=dict)  # Fingerprint and comments, by id.
    changed: set[int] = field(default_factory=set)
    returned: set[int] = field(default_factory=set)
    reworded: set[int] = field(default_factory=set)

    def check_and_reject(self, repository: Repository) -> None:
        comments: dict[int, set[int]] = defaultdict(set)
        evidence = Evidence.objects.filter(pattern__repository=repository)
        for pattern_id, github_id in evidence.values_list("pattern", "marker__comment__github_id"):
            comments[pattern_id].add(github_id)
        fingerprints = dict(repository.patterns.values_list("pk", "fingerprint"))
        for pk, (fingerprint, held) in self.rejected.items():
            if fingerprints.get(pk) != fingerprint or not held <= comments[pk]:
                self.changed.add(pk)
        earlier = [held for _, held in self.rejected.values()]
        refused = {self._convention_of(held) for held in earlier} - {None}
        for pattern in repository.patterns.filter(strength=Pattern.Strength.OPEN, promotion=None):
            own = comments[pattern.pk]
            if any(2 * len(own & held) >= len(own) for held in earlier):
                self.returned.add(pattern.pk)
            elif self._convention_of(own) in refused:
                self.reworded.add(pattern.pk)
            reject(pattern, "Replayed.", COMMAND_LINE)
            self.rejected[pattern.pk] = (pattern.fingerprint, own)

    def _convention_of(self, comments: set[int]) -> int | None:
        return next((at for at, each in enumerate(self.conventions) if 2 * len(each & comments) >= len(comments)), None)


def replay_by_month(name: str, folder: Path) -> MonthlyReplay:
    """Rejects every pattern in the month that it opens. At the end, everything is rebuilt from the comments alone."""
    key = json.loads((folder / "conventions.json").read_text())
    result = MonthlyReplay([set(convention["comments"]) for convention in key["conventions"]])
    repository = Repository.objects.create(full_name=name)
    months: dict[str, list[Record]] = defaultdict(list)
    for record in _records(repository, folder):
        if not isinstance(record, CommitRecord):
            months[f"{record.created_at:%Y-%m}"].append(record)
    for month in sorted(months):
        _feed(repository, months[month])
        result.check_and_reject(repository)
    repository.markers.all().delete()
    DetectionState.objects.filter(repository=repository).delete()
    _feed(repository, [])
    result.check_and_reject(repository)
    return result


def _records(repository: Repository, folder: Path) -> list[Record]:
    return list(read_for(repository, sources_in(sorted(folder.glob("*.jsonl")))).records)


def _feed(repository: Repository, records: list[Record]) -> None:
    store.save(repository, records)
    classify_repository(repository)
    detect_patterns(repository)
