"""What waits for whom, as of now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, F, Q

from feedback.models import Pattern, Repository, WrittenRule
from feedback.wording import count
from promotions.impact.statistics import Verdict
from promotions.inbox import INBOX_VIEWS, NEEDS_ATTENTION, UNDECIDED, folded, patterns_in
from promotions.listing import model_behind, wording_of
from promotions.models import Promotion
from promotions.states import IN_FORCE, STALLED, WITH_OPEN_ITEM, State
from promotions.week.period import Listing
from promotions.week.rules import request_of, text_of
from promotions.written import written_rules

ANY_MAINTAINER = "any maintainer"
SHARED_ITEMS, LEAST_IN_A_QUEUE = 7, 3  # The fewer the queues, the more each shows.
LEAST_PULLS_TO_REWORD = 3  # For a written rule, which has no verdict.


class Task(Enum):
    """In the order of urgency. Each names the page that lists such things, and the group on that page."""

    REPAIR = ("Put right", "promotions", "attention")
    DECIDE = ("Decide", "inbox", "")
    VOTE = ("Vote", "promotions", "discussing")
    MERGE = ("Merge", "promotions", "")
    WRITE = ("Change the file", "promotions", "")
    REWORD = ("Reword or enforce", "rules", "")

    def __init__(self, label: str, page: str, group: str) -> None:
        self.label, self.page, self.group = label, page, group


@dataclass(frozen=True)
class Item:
    subject: Pattern | WrittenRule
    text: str
    note: str
    since: datetime | None = None


@dataclass(frozen=True)
class Queue:
    task: Task
    who: str
    items: Listing[Item]


class _Row(NamedTuple):
    """Something that waits. Only those that are shown are read in full."""

    task: Task
    who: str
    model: type[Pattern | WrittenRule]
    pk: int
    note: str
    since: datetime | None = None


def queues_in(repositories: Sequence[Repository]) -> list[Queue]:
    grouped = defaultdict(list)
    for row in (*_decisions(repositories), *_promotions(repositories), *_ignored_rules(repositories)):
        grouped[row.task, row.who].append(row)
    most = max(LEAST_IN_A_QUEUE, SHARED_ITEMS // (len(grouped) or 1))
    items = _items([row for rows in grouped.values() for row in rows[:most]])
    queues = [
        Queue(task, who, Listing([items[row] for row in rows[:most] if row in items], len(rows)))
        for (task, who), rows in grouped.items()
    ]
    return sorted(queues, key=lambda queue: (list(Task).index(queue.task), queue.who == ANY_MAINTAINER, queue.who))


def _items(rows: list[_Row]) -> dict[_Row, Item]:
    patterns = Pattern.objects.select_related("repository", "promotion")
    patterns_by_id = patterns.in_bulk([row.pk for row in rows if row.model is Pattern])
    rules = WrittenRule.objects.select_related("repository")
    rules_by_id = rules.in_bulk([row.pk for row in rows if row.model is WrittenRule])
    items = {}
    for row in rows:
        if row.model is Pattern and (pattern := patterns_by_id.get(row.pk)):
            origin = ", worded by a model" if row.task is Task.DECIDE and model_behind(pattern) else ""
            text = text_of(pattern.promotion) if row.task is Task.REWORD else wording_of(pattern)
            items[row] = Item(pattern, text, row.note + origin, row.since)
        elif row.model is WrittenRule and (rule := rules_by_id.get(row.pk)):
            items[row] = Item(rule, rule.text, row.note)
    return items


def _decisions(repositories: Sequence[Repository]) -> Iterator[_Row]:
    """The Inbox's open patterns, in its order."""
    patterns = folded(patterns_in(repositories)).filter(INBOX_VIEWS["open"].condition, UNDECIDED)
    rows = patterns.ranked(by_recency=True).values_list("pk", "promotion__owner__username", "pr_count", "remembered_by")
    for pk, owner, pulls, stated_by in rows:
        note = f"stated by {stated_by}" if stated_by else f"asked for on {count(pulls, 'PR')}"
        yield _Row(Task.DECIDE, owner or ANY_MAINTAINER, Pattern, pk, note)


def _promotions(repositories: Sequence[Repository]) -> Iterator[_Row]:
    """Those that a person has to move on, the longest wait first."""
    is_unconnected = Q(repository__in=[each for each in repositories if not each.is_connected])
    waits = NEEDS_ATTENTION | Q(state__in={State.DISCUSSING, *WITH_OPEN_ITEM}) | Q(is_unconnected, state=State.APPROVED)
    promotions = Promotion.objects.filter(waits, repository__in=repositories).exclude(state=State.UNDECIDED)
    rows = promotions.order_by("changed_at", "pk").values(
        *("pattern", "state", "attention", "assignee", "discussion_number", "item_number", "changed_at"),
        needs_attention=ExpressionWrapper(NEEDS_ATTENTION, BooleanField()),
        owner_name=F("owner__username"),
        rules_pull=F("repository__rules_pull__number"),
    )
    for row in rows:
        state, number, owner = State(row["state"]), row["item_number"], row["owner_name"]
        if row["needs_attention"]:
            cause = state.label if state in STALLED else row["attention"] or "a write to GitHub failed"
            task, who, note = Task.REPAIR, owner, cause
        elif state is State.DISCUSSING:
            task, who, note = Task.VOTE, owner, _numbered("discussion", row["discussion_number"])
        elif state is State.PULL_OPEN or (number and number == row["rules_pull"]):
            task, who, note = Task.MERGE, "", _numbered("PR", number)
        else:
            change = "retire it" if state is State.RETIRING else "add it"
            task, who, note = Task.WRITE, row["assignee"], f"{change}, in #{number}" if number else change
        yield _Row(task, who or ANY_MAINTAINER, Pattern, row["pattern"], note, row["changed_at"])


def _numbered(noun: str, number: int | None) -> str:
    return f"{noun} #{number}" if number else f"{noun} not yet opened"


def _ignored_rules(repositories: Sequence[Repository]) -> Iterable[_Row]:
    """Rules that have not stopped their request in the long run, so that a quiet week does not hide them."""
    landed = Promotion.objects.filter(
        repository__in=repositories, state__in=IN_FORCE - {State.RETIRING}, verdict=Verdict.STILL_RECURRING
    )
    by_request: dict[object, _Row] = {
        pk: _Row(Task.REWORD, ANY_MAINTAINER, Pattern, pk, "still recurring")
        for pk in landed.order_by("landed_at").values_list("pattern", flat=True)
    }
    for rule in written_rules(repositories).filter(asked_since__gte=LEAST_PULLS_TO_REWORD).defer("gathered_keys"):
        note = f"still asked for on {count(rule.asked_since, 'PR')}"
        by_request.setdefault(request_of(rule), _Row(Task.REWORD, ANY_MAINTAINER, WrittenRule, rule.pk, note))
    return by_request.values()
