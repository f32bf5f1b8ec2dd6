"""Tells which votes in a promotion discussion are too old to be acted on."""

from dataclasses import dataclass
from datetime import datetime

from feedback.github import WholeDiscussion
from feedback.records import CommentRecord
from feedback.text.tags import is_written_by_precedent
from promotions.models import Promotion
from promotions.trust import Trust

ANNOUNCEMENTS = {"**Approved** by ": "approved", "**Rejected** by ": "rejected"}


@dataclass(frozen=True)
class Expiry:
    """A vote expires when the repository is connected, the discussion is reopened, or a decision is announced."""

    connected_at: datetime
    reopened_at: datetime | None
    announcement: CommentRecord | None  # The last one, which may be from before a removal or a restored backup.

    @classmethod
    def of(cls, promotion: Promotion, discussion: WholeDiscussion, trust: Trust) -> "Expiry":
        announcements = (
            comment
            for comment in reversed(discussion.comments)
            if announced_decision(comment) and trust.believes(comment.author)
        )
        return cls(promotion.repository.connection.created_at, promotion.reopened_at, next(announcements, None))

    def cause(self, moment: datetime, comment_id: int | None = None) -> str:
        """Says why a vote cast at that moment has expired, or returns "" if it has not."""
        # GitHub's times are in whole seconds.
        if moment < self.connected_at.replace(microsecond=0):
            return "before the repository was connected"
        if self.reopened_at and moment < self.reopened_at.replace(microsecond=0):
            return "before the discussion was seen to be reopened"
        last = self.announcement
        if last and (comment_id <= last.github_id if comment_id else moment <= last.created_at):
            return "but Precedent has no record of what followed"
        return ""


def announced_decision(comment: CommentRecord) -> str:
    """Returns "approved" or "rejected" for a comment in which Precedent announces that, and otherwise ""."""
    verbs = (verb for opening, verb in ANNOUNCEMENTS.items() if comment.body.startswith(opening))
    return next(verbs, "") if is_written_by_precedent(comment.body) else ""
