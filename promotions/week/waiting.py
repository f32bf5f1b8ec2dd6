"""What waits for whom, as of now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from django.db.models import BooleanField, ExpressionWrapper, Q

from feedback.models import Pattern, Repository, WrittenRule
from feedback.wording import count
from promotions.impact.statistics import Verdict
from promotions.inbox import INBOX_VIEWS, NEEDS_ATTENTION, UNDECIDED, folded, patterns_in
from promotions.listing import model_behind, wording_of
from promotions.models import Promotion
from promotions.states import IN_FORCE, STALLED, WITH_OPEN_ITEM, State
from promotions.week.period import Listing
from promotions.week.rules import text_of, without_repeats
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
    subject: Pattern | Promotion | WrittenRule
    text: str
    note: str
    since: datetime | None = None


@dataclass(frozen=True)
class Queue:
    task: Task
    who: str
    items: Listing[Item]


def queues_in(repositories: Sequence[Repository]) -> list[Queue]:
    grouped = defaultdict(list)
    for task, who, item in (*_promotions(repositories), *_ignored_rules(repositories)):
        grouped[task, who].append(item)
    listings = {key: Listing(items, len(items)) for key, items in grouped.items()} | _decisions(repositories)
    most = max(LEAST_IN_A_QUEUE, SHARED_ITEMS // (len(listings) or 1))
    queues = [Queue(task, who, Listing(each.shown[:most], each.total)) for (task, who), each in listings.items()]
    return sorted(queues, key=lambda queue: (list(Task).index(queue.task), queue.who == ANY_MAINTAINER, queue.who))


def _decisions(repositories: Sequence[Repository]) -> dict[tuple[Task, str], Listing[Item]]:
    """The Inbox's open patterns in its order, by who is to decide."""
    patterns = folded(patterns_in(repositories)).filter(INBOX_VIEWS["open"].condition, UNDECIDED)
    ids = defaultdict(list)
    for pk, owner in patterns.ranked(by_recency=True).values_list("pk", "promotion__owner__username"):
        ids[owner or ANY_MAINTAINER].append(pk)
    first = [pk for each in ids.values() for pk in each[:SHARED_ITEMS]]
    items = {
        pattern.pk: _decision(pattern)
        for pattern in Pattern.objects.filter(pk__in=first).select_related("repository", "promotion")
    }
    return {
        (Task.DECIDE, who): Listing([items[pk] for pk in each if pk in items], len(each)) for who, each in ids.items()
    }


def _decision(pattern: Pattern) -> Item:
    origin = ", worded by a model" if model_behind(pattern) else ""
    return Item(pattern, wording_of(pattern), f"asked for on {count(pattern.pr_count, 'PR')}{origin}")


def _promotions(repositories: Sequence[Repository]) -> Iterator[tuple[Task, str, Item]]:
    """Those that a person has to move on, the longest wait first."""
    is_unconnected = Q(repository__in=[each for each in repositories if not each.is_connected])
    waits = NEEDS_ATTENTION | Q(state__in={State.DISCUSSING, *WITH_OPEN_ITEM}) | Q(is_unconnected, state=State.APPROVED)
    promotions = Promotion.objects.filter(waits, repository__in=repositories).exclude(state=State.UNDECIDED)
    rows = promotions.annotate(needs_attention=ExpressionWrapper(NEEDS_ATTENTION, BooleanField()))
    for each in rows.select_related("repository__rules_pull", "pattern", "owner").order_by("changed_at", "pk"):
        owner = each.owner.get_username() if each.owner else ANY_MAINTAINER
        if each.needs_attention:
            cause = each.get_state_display() if each.state in STALLED else each.attention or "A write to GitHub failed"
            task, who, note = Task.REPAIR, owner, cause
        elif each.state == State.DISCUSSING:
            task, who, note = Task.VOTE, owner, _numbered("discussion", each.discussion_number)
        elif each.state == State.PULL_OPEN or each.is_in_rules_pull:
            task, who, note = Task.MERGE, ANY_MAINTAINER, _numbered("PR", each.item_number)
        else:
            change = "retire it" if each.state == State.RETIRING else "add it"
            note = f"{change}, in #{each.item_number}" if each.item_number else change
            task, who = Task.WRITE, each.assignee or ANY_MAINTAINER
        yield task, who, Item(each, str(each), note, each.changed_at)


def _numbered(noun: str, number: int | None) -> str:
    return f"{noun} #{number}" if number else f"{noun} not yet opened"


def _ignored_rules(repositories: Sequence[Repository]) -> Iterator[tuple[Task, str, Item]]:
    """Rules that have not stopped their request in the long run, so that a quiet week does not hide them."""
    landed = Promotion.objects.filter(
        repository__in=repositories, state__in=IN_FORCE - {State.RETIRING}, verdict=Verdict.STILL_RECURRING
    )
    written = written_rules(repositories).filter(asked_since__gte=LEAST_PULLS_TO_REWORD).defer("gathered_keys")
    rules: list[Promotion | WrittenRule] = [
        *landed.select_related("repository", "pattern").order_by("landed_at"),
        *written.select_related("repository"),
    ]
    for rule in without_repeats(rules):
        note = (
            f"still asked for on {count(rule.asked_since, 'PR')}"
            if isinstance(rule, WrittenRule)
            else "still recurring"
        )
        yield Task.REWORD, ANY_MAINTAINER, Item(rule, text_of(rule), note)
