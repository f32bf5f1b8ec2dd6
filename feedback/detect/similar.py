"""What is close to a pattern without being part of it, for people to add or merge."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import chain
from operator import add

import numpy as np
from django.db.models import Case, Expression, When
from django.db.models.functions import Concat

from feedback.classify.loading import ContextLoader
from feedback.detect import engine
from feedback.detect.stated import stated_seed
from feedback.markers import MarkerRecord
from feedback.models import Marker, Pattern, Pin, Repository
from feedback.storage import has_words
from feedback.text.embedding import Vectors, embed
from feedback.text.english import FUNCTION_WORDS

# To keep the page quick, the latest markers are searched, and those that share most words are compared closely.
MOST_SEARCHED, MOST_CANDIDATES = 5000, 60
MOST_EXAMPLES = 20
MOST_WORDS = 6
MARKERS_OFFERED, PATTERNS_OFFERED, LIKELY_REPEATS_SHOWN = 10, 6, 3
LEAST_LIKENESS = 0.5  # Low, since a person looks at what is found before anything happens.


def similar_markers(pattern: Pattern) -> list[Marker]:
    repository = pattern.repository
    loader = ContextLoader(repository)
    central = list(
        pattern.evidence.order_by("-closeness", "marker__key").values_list("marker", flat=True)[:MOST_EXAMPLES]
    )
    evidence = sorted(
        loader.load(Marker.objects.filter(pk__in=central)).values(), key=lambda each: central.index(each.marker_id)
    )
    examples = [context.record for context in evidence] or stated_seed(str(pattern))
    latest = repository.markers.order_by("-created_at").values("pk")[:MOST_SEARCHED]
    searched = Marker.objects.filter(pk__in=latest).exclude(pk__in=pattern.evidence.values("marker"))
    likeliest = searched.order_by(_shared_words(examples).desc(), "-created_at").values_list("pk", flat=True)
    candidates = loader.load(Marker.objects.filter(pk__in=list(likeliest[:MOST_CANDIDATES])))
    nearest = engine.similar(examples, [context.record for context in candidates.values()], MARKERS_OFFERED)
    ids = [candidates[member.key].marker_id for member in nearest]
    markers = Marker.objects.select_related("comment").in_bulk(ids)
    found = [markers[pk] for pk in ids if pk in markers]
    # What a person removed is always offered, so that they can put it back.
    removed = repository.markers.filter(key__in=pattern.pins.filter(kind=Pin.Kind.REMOVED).values("marker_key"))
    removed = removed.exclude(evidence__pattern=pattern).order_by("-created_at")
    return found + [marker for marker in removed.select_related("comment")[:MOST_EXAMPLES] if marker not in found]


def _shared_words(examples: Sequence[MarkerRecord]) -> Expression:
    """How many of the examples' commonest words a marker has."""
    words = (sorted(set(re.findall(r"\w{4,30}", example.text[:1000].lower())) - FUNCTION_WORDS) for example in examples)
    commonest = Counter(chain.from_iterable(words)).most_common(MOST_WORDS)
    matches = [Case(When(text__icontains=word, then=times), default=0) for word, times in commonest]
    return reduce(add, matches, Case(When(is_reply=False, then=1), default=0))


def similar_patterns(pattern: Pattern, words: str = "") -> list[Pattern]:
    patterns = (
        pattern.repository.patterns.current().filter(is_broad=False).annotate(heading=Concat("rule", "quotation"))
    )
    rules = dict(patterns.filter(has_words(words, "rule", "quotation")).order_by("pk").values_list("pk", "heading"))
    similarity = _vectors_of(tuple(rules.values())) @ embed([str(pattern)])[0]
    ranked = np.array(list(rules))[np.argsort(-similarity, kind="stable")].tolist()
    ids = [pk for pk in ranked if pk != pattern.pk][:PATTERNS_OFFERED]
    found = patterns.select_related("promotion").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def patterns_like(repository: Repository, text: str) -> list[Pattern]:
    """The patterns whose heading or evidence may say the same as the text, likeliest first."""
    patterns = list(repository.patterns.current().filter(is_broad=False).select_related("promotion").order_by("pk"))
    vector = embed([text])[0]
    likeness = _vectors_of(tuple(map(str, patterns))) @ vector
    for row, pattern in enumerate(patterns):
        if pattern.meaning:
            likeness[row] = max(likeness[row], np.frombuffer(pattern.meaning, "<f2") @ vector)
    likeliest = np.argsort(-likeness, kind="stable")[:LIKELY_REPEATS_SHOWN]
    return [patterns[row] for row in likeliest if likeness[row] >= LEAST_LIKENESS]


@lru_cache(maxsize=16)  # All of a repository's patterns are compared with the same rules.
def _vectors_of(rules: tuple[str, ...]) -> Vectors:
    return embed(rules)
