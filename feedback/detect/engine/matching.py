"""Compares markers with groups that exist already: to place them, to gather evidence, or to look for similar ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

import numpy as np

from feedback.detect.engine import tokens
from feedback.detect.engine.arrays import Floats, Rows, averaging, unit
from feedback.detect.engine.corpus import Corpus
from feedback.detect.engine.encoding import encode, sentence_vectors
from feedback.detect.engine.results import Member
from feedback.detect.engine.signs import exact_matches
from feedback.detect.engine.space import Points, locate
from feedback.detect.engine.weights import lexicon
from feedback.markers import STATED, MarkerRecord
from feedback.text.chatter import asks_for_something
from feedback.text.sameness import is_on_its_side, request_for
from feedback.text.translation import in_english

# A marker matches a group when it is nearly as like the members as they are like each other, within these bounds.
THRESHOLD_SHARE = 0.85
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.35, 0.45
SINGLE_THRESHOLD = 0.38  # For one comment, which has nothing to be compared with.
NAMED_THRESHOLD = 0.33  # For a marker that holds a rule's exact terms.
OPPOSED = -0.1  # Agreement below which a marker asks for the opposite.
FIRST_FINDS = 8  # A seed is widened with this many of its best matches before the rest are sought.
BATCH = 50

RELEVANT = 0.7  # A sentence is quoted when it comes this near to the marker's best one.


@dataclass(frozen=True)
class Profiles:
    """A row for each group."""

    centres: Points
    thresholds: Floats

    def __getitem__(self, rows: slice) -> "Profiles":
        return Profiles(self.centres[rows], self.thresholds[rows])

    def margins(self, points: Points) -> Floats:
        """Groups by markers: how far each marker clears the threshold. Negative where it does not match."""
        margins: Floats = points.request_likeness(self.centres).T - self.thresholds[:, None]
        margins[points.agreement(self.centres).T < OPPOSED] = -1
        return margins


def profiles_of(points: Points, groups: Sequence[Sequence[int]]) -> Profiles:
    thresholds = (THRESHOLD_SHARE * points.cohesion(groups)).clip(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
    thresholds[np.array([len(rows) < 2 for rows in groups], bool)] = SINGLE_THRESHOLD
    return Profiles(points.means(averaging(groups, len(points))), thresholds)


def gather(
    seeds: Sequence[Sequence[MarkerRecord]], corpus: Corpus, groups: Sequence[Sequence[int]]
) -> tuple[Profiles, list[Rows]]:
    """For each seed, its profile and the rows of the markers that match it.

    A seed of comments is widened with its best matches. A rule alone is not, and takes only what asks for it.
    """
    points, background = corpus.points, corpus.background
    examples = locate(encode([marker for seed in seeds for marker in sorted(seed, key=lambda r: r.key)]), background)
    spans = [list(range(*ends)) for ends in pairwise(accumulate(map(len, seeds), initial=0))]
    rules = [rule_of(seed) for seed in seeds]
    first_matches = zip(rules, _matches(profiles_of(examples, spans), points), strict=True)
    first_finds = [rows[: 0 if rule else FIRST_FINDS] for rule, rows in first_matches]
    borrowed = np.unique(np.concatenate([np.zeros(0, int), *first_finds]))
    widened = [
        [*span, *(len(examples) + np.searchsorted(borrowed, rows))] if len(span) < FIRST_FINDS else span
        for span, rows in zip(spans, first_finds, strict=True)
    ]
    profiles = profiles_of(examples.followed_by(points[borrowed]), widened)
    profiles.thresholds[np.array(list(map(bool, rules)), bool)] = HIGHEST_THRESHOLD
    found = [np.union1d(first, rows) for first, rows in zip(first_finds, _matches(profiles, points), strict=True)]
    agreement = points.means(averaging(groups, len(points))).agreement(profiles.centres)
    for position, rule in enumerate(rules):
        if rule:
            asking = [row for row in found[position] if asks_for(rule, corpus.markers[row])]
            asking += _requests_naming(rule, profiles.centres[position : position + 1], corpus)
            # Not every member of a group that asks for the opposite shows which side it is on.
            opposed = [row for group in compress(groups, agreement[:, position] < OPPOSED) for row in group]
            found[position] = np.setdiff1d(np.array(asking, int), opposed)
    return profiles, found


def rule_of(seed: Sequence[MarkerRecord]) -> str:
    """The seed's words if it is a rule alone, and otherwise nothing."""
    return seed[0].text if [marker.key for marker in seed] == [STATED] else ""


def asks_for(rule: str, marker: MarkerRecord) -> bool:
    return bool(request_for(rule, marker.text, is_request=marker.opens_thread))


def _requests_naming(rule: str, centre: Points, corpus: Corpus) -> list[int]:
    """The rows that hold the rule's exact terms. They need not be as like it, nor share its other words."""
    rows = exact_matches(rule, corpus)
    is_near = Profiles(centre, np.array([NAMED_THRESHOLD])).margins(corpus.points[rows])[0] >= 0
    near = ((row, corpus.markers[row]) for row in rows[is_near].tolist())
    requests = ((row, marker) for row, marker in near if marker.opens_thread or asks_for_something(marker.text))
    return [row for row, marker in requests if is_on_its_side(rule, in_english(marker.text))]


def _matches(profiles: Profiles, points: Points) -> Iterator[Rows]:
    """Yields the rows that match each group, best first."""
    for start in range(0, len(profiles.thresholds), BATCH):
        for margins in profiles[start : start + BATCH].margins(points):
            rows = np.flatnonzero(margins >= 0)
            yield rows[np.argsort(-margins[rows], kind="stable")]


def members_of(markers: Sequence[MarkerRecord], points: Points, rows: Rows | list[int], centre: Points) -> list[Member]:
    """The markers in these rows as members of a group, most central first."""
    if not len(rows):
        return []
    chosen = points[np.asarray(rows)]
    closeness = chosen.closeness(centre)
    texts = _requests([markers[row].text for row in rows], unit(centre.meaning[0]))
    members = [
        Member(markers[row].key, round(float(value), 4), text)
        for row, value, text in zip(rows, closeness, texts, strict=True)
    ]
    return sorted(members, key=lambda member: (-member.closeness, member.key))


def _requests(texts: list[str], meaning: Floats) -> list[str]:
    """The sentences of each text that make the group's request."""
    split = [tokens.sentences(text) for text in texts]
    flat = [in_english(sentence) for sentences in split if len(sentences) > 1 for sentence in sentences]
    relevance = iter((sentence_vectors(flat, lexicon().centre) @ meaning).clip(min=0).tolist())
    requests = []
    for sentences in split:
        values = [next(relevance) for _ in sentences] if len(sentences) > 1 else [1.0] * len(sentences)
        relevant = (each for each, value in zip(sentences, values, strict=True) if value >= RELEVANT * max(values))
        requests.append(" ".join(relevant))
    return requests
