"""Finds the pattern that a promotion discussion is about."""

import re
from collections import defaultdict

from feedback.models import Evidence, Repository
from feedback.text.tags import read_tags

REFERENCE = re.compile(r"\b(?:PR|Discussion) #(\d{1,9})\b")
LEAST_SHARED = 0.5


def best_match(repository: Repository, body: str) -> int | None:
    """The pattern that a promotion discussion is about. Loreli's fingerprint changes with its count, so is no help."""
    tags = read_tags(body, "promotion")
    if not tags:
        return None
    patterns = repository.patterns.current()
    if ours := patterns.filter(fingerprint=tags[0].get("fingerprint", "")).first():
        return ours.pk
    references = set(map(int, REFERENCE.findall(body)))
    numbers: dict[int, set[int]] = defaultdict(set)
    sharing = patterns.filter(category=tags[0].get("category", "").lower(), evidence__marker__number__in=references)
    evidence = Evidence.objects.filter(pattern__in=sharing.values("pk"))
    for pattern_id, number in evidence.values_list("pattern_id", "marker__number"):
        numbers[pattern_id].add(number)
    matches = [
        (len(references & own) / len(references | own), -pattern_id)
        for pattern_id, own in numbers.items()
        if len(references & own) >= max(2, LEAST_SHARED * min(len(references), len(own)))
    ]
    return -max(matches)[1] if matches else None
