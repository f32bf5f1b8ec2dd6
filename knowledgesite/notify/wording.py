"""What notices say. They are plain text, and other people's words in them do nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone

from feedback.models import Comment, Pattern, Repository
from feedback.text.quoting import inert_line, inert_title
from feedback.wording import count
from knowledgesite.runtime.serving import public_address
from promotions.listing import model_behind, wording_of
from promotions.week.period import Period, latest_period
from promotions.week.requests import Quote
from promotions.week.service import Week, week_of

RULE_CHARACTERS = 140
MOST_NEW_PATTERNS = 5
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
        """The week as the Overview tells it, or None when nothing happened and nothing needs anyone."""
        # The last week of a history that has ended would be the same news every Monday.
        week = week_of([self.repository], Period(now))
        warning = self._warning(now)
        if not (week.activity.comments or week.has_news or week.queues or self._is_incomplete):
            return None
        sections = [warning, self._activity(week), self._asked_again(week), self._rising(week), self._reverts(week)]
        sections += [*self._queues(week), [f"Overview: {self._page('home')}"]]
        body = "\n\n".join("\n".join(lines) for lines in sections if lines)
        return NoticeText(f"{self.repository}: the week in review", body)

    @property
    def _is_incomplete(self) -> bool:
        return self.repository.is_connected and self.repository.connection.is_incomplete

    def _warning(self, now: datetime) -> list[str]:
        if self._is_incomplete:
            return ["The sync with GitHub is incomplete, so these numbers may be too low."]
        if self.repository.is_sample:
            return ["This sample is made up."]
        if (end := latest_period([self.repository], now).end) < now:
            day = timezone.localdate(end)
            return [f"This history ended on {day.day} {day:%b %Y}. Connect the repository to hear of new reviews."]
        return []

    def _activity(self, week: Week) -> list[str]:
        now, before = week.activity, week.activity_before
        return [
            f"The last seven days: {count(now.comments, 'review comment')} on {count(now.pulls, 'PR')} "
            f"({before.comments:,} on {before.pulls:,} the week before)."
        ]

    def _asked_again(self, week: Week) -> list[str]:
        rules = week.rules
        if not rules.asked_again.total:
            return ["No rule had to be asked for again."] if rules.in_force and week.activity.comments else []
        asked = f"{rules.asked_again.total:,} of {rules.in_force:,}"
        lines = [f"Rules asked for again: {asked}, {_before(rules.asked_again_before)}"]
        for each in rules.asked_again.shown:
            lines.append(f"• {self._quote(each.text)}: {count(each.pulls.total, 'PR')}, {_before(each.pulls_before)}")
            lines += [*map(self._said, each.pulls.shown), f"  {_address(each.rule.get_absolute_url())}"]
        return lines + _more(rules.asked_again.more)

    def _rising(self, week: Week) -> list[str]:
        lines = [f"New or rising patterns: {week.rising.total:,}"] if week.rising.total else []
        for each in week.rising.shown:
            heading = f"{'New' if each.is_new else 'Rising'}: {self._quote(each.heading)}"
            heading += " (worded by a model)" if model_behind(each.pattern) else ""
            lines.append(f"• {heading}: {count(each.pulls, 'PR')}, {_before(each.pulls_before)}")
            lines.append(f"  {_address(each.pattern.get_absolute_url())}")
        return lines + _more(week.rising.more)

    def _reverts(self, week: Week) -> list[str]:
        undone = week.reverts.undone
        lines = [f"PRs reverted: {undone.total:,}, {_before(week.reverts.undone_before)}"] if undone.total else []
        for each in undone.shown:
            note = f" ({each.note})" if each.note else ""
            lines.append(
                f"• PR #{each.outcome.number}{_by(each.outcome.agent)}, {self._quote(each.outcome.pull.title)}{note}"
            )
            if each.warning:
                lines.append(f"  {self._reviewer(each.warning.comment)} had said: {self._quote(each.warning.text)}")
        return lines + _more(undone.more)

    def _queues(self, week: Week) -> list[list[str]]:
        return [
            [
                f"{queue.task.label}: {queue.items.total:,} for {self._inert(queue.who)}",
                *(f"• {self._quote(item.text)} ({self._inert(item.note)})" for item in queue.items.shown),
                *_more(queue.items.more),
            ]
            for queue in week.queues
        ]

    def _said(self, quote: Quote) -> str:
        return f"  {self._reviewer(quote.comment)} on {quote.reference}{_by(quote.agent)}: {self._quote(quote.words)}"

    def _reviewer(self, comment: Comment) -> str:
        return self._inert(comment.author.handle) or "A deleted account"

    def _pattern(self, pattern: Pattern) -> str:
        by_model = ", worded by a model" if model_behind(pattern) else ""
        return f"{self._quote(wording_of(pattern))} ({pattern.category}, {count(pattern.pr_count, 'PR')}{by_model})"

    def _quote(self, text: str) -> str:
        return f"“{self._inert(text)}”"

    def _inert(self, text: str) -> str:
        disarm = inert_line if self.escapes_markdown else inert_title
        return _ACTS_IN_CHAT.sub("\\g<0>\u200b", disarm(text, RULE_CHARACTERS))

    def _page(self, name: str) -> str:
        return _address(f"{reverse(name)}?{urlencode({'repo': self.repository.full_name}, safe='/')}")


def _before(number: int) -> str:
    return f"{number or 'none'} the week before"


def _by(agent: str) -> str:
    return f" by {agent}" if agent else ""


def _more(number: int) -> list[str]:
    return [f"And {number:,} more."] if number else []


def _address(path: str) -> str:
    return f"{public_address()}{path}"
