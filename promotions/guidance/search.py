"""Finds what an agent may be told about a subject."""

from dataclasses import dataclass

import numpy as np

from feedback.library import search as library
from feedback.library.matching import fold, relevance
from feedback.library.vectors import vectors_of
from feedback.models import Repository
from feedback.models.library import Entry
from feedback.storage import storable
from promotions.guidance.rules import rules_in_force
from promotions.written import written_rules

MOST_RULES = 5
MOST_ENTRIES = 10


@dataclass(frozen=True, slots=True)
class FoundRule:
    text: str
    scope: list[str]


@dataclass(frozen=True)
class Matches:
    """Each list has its best match first."""

    rules: list[FoundRule]  # Promoted, or written by hand.
    entries: list[Entry]  # Only those that someone with write access said or accepted.


def matches_for(repository: Repository, query: str) -> Matches:
    query = storable(query)
    entries = [entry for entry in library.search([repository], query, limit=None) if entry.is_for_agents]
    return Matches(_rules(repository, query)[:MOST_RULES], entries[:MOST_ENTRIES])


def _rules(repository: Repository, query: str) -> list[FoundRule]:
    rules = [FoundRule(each.text, each.promotion.scope) for each in rules_in_force(repository)]
    rules += [FoundRule(each.text, each.scope) for each in written_rules([repository])]
    if not rules:
        return []
    texts = [rule.text for rule in rules]
    ranks = relevance(query, [fold(text) for text in texts], vectors_of(texts) @ vectors_of([query])[0])
    return [rules[row] for row in np.argsort(-ranks, kind="stable") if ranks[row]]
