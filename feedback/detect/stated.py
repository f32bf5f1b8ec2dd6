"""Rules that are stated outright, with `/remember` or in an instruction file, and the comments that ask for them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.utils import timezone

from feedback.detect.engine import Member
from feedback.detect.identity import SAME_SHARE, Assignment, Kept
from feedback.markers import STATED, MarkerContext, MarkerRecord
from feedback.models import Pattern, Repository, WrittenRule
from feedback.text.credentials import mask_credentials
from feedback.text.remember import rule_identity


@dataclass(frozen=True, slots=True)
class Remembered:
    """A rule that was given to `/remember`, once or more."""

    members: list[Member]  # The markers that state it, oldest first.
    pattern_id: int | None  # The undecided pattern that it has had so far.

    @property
    def text(self) -> str:
        return self.members[0].text


def stated_seed(rule: str) -> list[MarkerRecord]:
    return [MarkerRecord(STATED, 0, rule, timezone.now())]


def remembered_in(
    contexts: Iterable[MarkerContext], kept: Sequence[Kept], patterns: Iterable[Pattern]
) -> list[Remembered]:
    """Oldest first, and without the markers that a person has pinned to a pattern or removed from one."""
    settled = {key for pattern in kept for key in (*pattern.removed, *(member.key for member in pattern.pinned))}
    records = (context.record for context in contexts if context.is_remembered and context.record.key not in settled)
    by_rule: dict[str, list[Member]] = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.created_at, record.key)):
        text = mask_credentials(record.text)
        by_rule[rule_identity(text)].append(Member(record.key, 1, text))
    ids = {rule_identity(each.rule): each.pk for each in patterns if each.remembered_by and not each.is_kept}
    return [Remembered(members, ids.get(identity)) for identity, members in by_rule.items()]


def assign_remembered(
    rule: Remembered,
    gathered: Sequence[Member],
    position: int,
    assignments: list[Assignment],
    patterns: Mapping[int, Pattern],
    contexts: Mapping[str, MarkerContext],
) -> None:
    """Adds the rule to the pattern that makes the same request, or else to `assignments` as a pattern of its own."""
    found = {member.key: member for member in gathered}

    def fit(assignment: Assignment) -> float:
        """How many comments they share, where that is half of the pattern's. The same words outweigh any number."""
        stored = patterns.get(assignment.pattern_id or 0)
        stated = [member.text for key, member in assignment.members.items() if contexts[key].is_remembered]
        if rule_identity(rule.text) in map(rule_identity, [*stated, stored.rule if stored else ""]):
            return math.inf
        # A pattern that was stated in other words keeps them, and a rule against asking keeps its side.
        if stated or (stored and stored.is_kept and stored.is_refused):
            return 0
        shared = len(found.keys() & assignment.members.keys())
        return shared if shared >= SAME_SHARE * len(assignment.members) else 0

    home = max(assignments, key=fit, default=None)
    if home is None or not fit(home):
        home = Assignment(None, {})
        assignments.append(home)
    if home.pattern_id is None or not patterns[home.pattern_id].is_kept:
        home.pattern_id = rule.pattern_id or home.pattern_id
        home.members = found | home.members
        home.positions.append(position)
    home.members |= {member.key: member for member in rule.members}


def adopt_remembered_rule(pattern_id: int, approved: str) -> None:
    """Makes the approved words the pattern's own, so that it goes on gathering if its comment is edited or deleted."""
    remembered = Pattern.objects.filter(pk=pattern_id, typed_rule="").exclude(remembered_by="")
    remembered.update(typed_rule=approved, rule=approved)


def store_gathered(rules: Sequence[WrittenRule], gathered: Iterable[Iterable[Member]]) -> None:
    for rule, members in zip(rules, gathered, strict=True):
        rule.gathered_keys = sorted({member.key for member in members})
    WrittenRule.objects.bulk_update(rules, ["gathered_keys"])


def place_in_written_rules(
    repository: Repository, contexts: Mapping[str, MarkerContext], found: Sequence[tuple[int, Member]]
) -> None:
    """Puts these markers where they were found. Positions count the rules in the order of their ids."""
    rules = list(repository.written_rules.order_by("pk"))
    for position, rule in enumerate(rules):
        asking = {member.key for at, member in found if at == position}
        rule.gathered_keys = sorted(asking.union(key for key in rule.gathered_keys if key not in contexts))
    WrittenRule.objects.bulk_update(rules, ["gathered_keys"])
