"""What notices say. They are plain text, and other people's words in them do nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlencode

from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet
from django.urls import reverse

from feedback.models import Evidence, Pattern, Repository
from feedback.text.quoting import inert_line, inert_title
from feedback.wording import count
from knowledgesite.runtime.serving import public_address
from promotions.impact.statistics import Verdict
from promotions.inbox import INBOX_VIEWS, patterns_in
from promotions.listing import model_behind, wording_of
from promotions.models import Event
from promotions.states import IN_FORCE, Move

WEEK = timedelta(days=7)
RULE_CHARACTERS = 140
MOST_NEW_PATTERNS = 5
MOST_IN_A_SECTION = 3  # Keeps a digest within Discord's 2,000 characters.
REPORTED_MOVES = {Move.APPROVE: "approved", Move.REJECT: "rejected", Move.LAND: "landed", Move.RETIRE: "to be retired"}
# Chat has more ways to call people than GitHub: <!here>, <@&role>, <users/all>, @**all**. Links would be unfurled.
_ACTS_IN_CHAT = re.compile(r"[@<](?!\u200b)|\](?=\()|:(?=//)|\bwww(?=\.)")


@dataclass(frozen=True)
class NoticeText:
    title: str
    body: str


@dataclass(frozen=True)
class Writer:
    repository: Repository
    escapes_markdown: bool

    def test(self) -> NoticeText:
        address = _address(self.repository.get_absolute_url())
        return NoticeText(f"{self.repository}: a test from Precedent", f"This channel works.\n{address}")

    def new_patterns(self, patterns: Sequence[Pattern]) -> NoticeText:
        lines = []
        for pattern in patterns[:MOST_NEW_PATTERNS]:
            lines += [self._pattern(pattern), _address(pattern.get_absolute_url()), ""]
        if len(patterns) > MOST_NEW_PATTERNS:
            lines.append(f"And {len(patterns) - MOST_NEW_PATTERNS:,} more: {self._page('inbox')}")
        return NoticeText(f"{self.repository}: {count(len(patterns), 'new pattern')}", "\n".join(lines).strip())

    def digest(self, now: datetime) -> NoticeText | None:
        """The weekly digest, or None when nothing happened and nothing needs anyone."""
        since = now - WEEK
        sections = [self._sync_warning(), self._feedback(since), self._decisions(since), self._waiting()]
        ignored = self._ignored_rules()
        if not (any(sections) or ignored):
            return None
        paragraphs = ["\n".join(lines) for lines in (*sections, self._rules(), ignored) if lines]
        paragraphs.append(f"Overview: {self._page('home')}")
        return NoticeText(f"{self.repository}: the week in review", "\n\n".join(paragraphs))

    def _sync_warning(self) -> list[str]:
        if self.repository.is_connected and self.repository.connection.is_incomplete:
            return ["The sync with GitHub is incomplete, so these numbers may be too low."]
        return []

    def _feedback(self, since: datetime) -> list[str]:
        repeats = Exists(Evidence.objects.filter(marker=OuterRef("pk")))
        totals = self.repository.markers.filter(created_at__gte=since).aggregate(
            pieces=Count("pk"), pulls=Count("number", distinct=True), repeats=Count("pk", filter=Q(repeats))
        )
        if not totals["pieces"]:
            return []
        given = f"{count(totals['pieces'], 'piece')} of feedback on {count(totals['pulls'], 'PR')}"
        return [f"In the last 7 days: {given}, of which {totals['repeats']:,} repeated a known pattern."]

    def _decisions(self, since: datetime) -> list[str]:
        events = Event.objects.filter(promotion__repository=self.repository, created_at__gte=since)
        totals = dict(events.order_by().values_list("move").annotate(Count("promotion", distinct=True)))
        parts = [f"{totals[move.name]:,} {word}" for move, word in REPORTED_MOVES.items() if move.name in totals]
        return [f"Promotions this week: {', '.join(parts)}."] if parts else []

    def _waiting(self) -> list[str]:
        waiting = patterns_in([self.repository]).filter(INBOX_VIEWS["open"].condition)
        first = waiting.ranked(by_recency=True).select_related("promotion")[:MOST_IN_A_SECTION]
        return self._section("Waiting for a decision", waiting, [self._pattern(each) for each in first], "inbox")

    def _rules(self) -> list[str]:
        totals = self.repository.promotions.filter(state__in=IN_FORCE).aggregate(
            rules=Count("pk"), working=Count("pk", filter=Q(verdict=Verdict.WORKING))
        )
        if not totals["rules"]:
            return []
        return [f"Shown to be working: {totals['working']:,} of {count(totals['rules'], 'rule')} in force."]

    def _ignored_rules(self) -> list[str]:
        rules = self.repository.promotions.filter(state__in=IN_FORCE, verdict=Verdict.STILL_RECURRING)
        lines = [self._quote(str(rule)) for rule in rules.order_by("-landed_at")[:MOST_IN_A_SECTION]]
        return self._section("Still asked for despite a rule", rules, lines, "rules")

    def _section(self, heading: str, rows: QuerySet[Model], lines: list[str], page: str) -> list[str]:
        return [f"{heading} ({rows.count():,}):", *(f"• {line}" for line in lines), self._page(page)] if lines else []

    def _pattern(self, pattern: Pattern) -> str:
        by_model = ", worded by a model" if model_behind(pattern) else ""
        return f"{self._quote(wording_of(pattern))} ({pattern.category}, {count(pattern.pr_count, 'PR')}{by_model})"

    def _quote(self, text: str) -> str:
        disarm = inert_line if self.escapes_markdown else inert_title
        return "“" + _ACTS_IN_CHAT.sub("\\g<0>\u200b", disarm(text, RULE_CHARACTERS)) + "”"

    def _page(self, name: str) -> str:
        return _address(f"{reverse(name)}?{urlencode({'repo': self.repository.full_name}, safe='/')}")


def _address(path: str) -> str:
    return f"{public_address()}{path}"
