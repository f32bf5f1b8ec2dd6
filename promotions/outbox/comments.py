"""Posts a comment once, although a list of comments can lag."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from feedback.github import Item, ItemKind, Refused, Unavailable
from feedback.records import CommentRecord, DiscussionRecord
from promotions.outbox.attempt import Attempt, Receipt, Unneeded
from promotions.proposals.service import full_body

LONGEST_WAIT = timedelta(hours=1)
UNPROVEN = (
    "GitHub has not shown whether this comment arrived, so it was not sent again. Look at #{number}, and retry: "
    "it is then sent only if it is still not listed there."
)


def send_comment_by_number(attempt: Attempt) -> Receipt:
    """Comments on the issue, PR or discussion that the write names."""
    write, client, parent = attempt.write, attempt.client, parent_of(attempt)
    is_discussion = parent.kind is ItemKind.DISCUSSION
    comments: Sequence[CommentRecord]
    if is_discussion:
        comments = [each for found in client.discussions.conversations([parent.number]) for each in found.comments]
    else:
        comments = client.issues.comments(parent.number)
    if existing := existing_comment(attempt, parent, comments):
        return existing
    attempt.update(parent_updated_at=parent.updated_at)
    body = full_body(write, None)
    if is_discussion:
        return Receipt(attempt.send(lambda: client.discussions.comment(parent.node_id, body)).url)
    return Receipt(attempt.send(lambda: client.issues.comment(parent.number, body)).url)


def parent_of(attempt: Attempt) -> Item:
    number = attempt.write.parent_number or 0
    if parent := attempt.client.issues.items([number]).get(number):
        return parent
    raise Unneeded(f"#{number} no longer exists, or these credentials may not read it.")


def existing_comment(
    attempt: Attempt, parent: Item | DiscussionRecord, comments: Sequence[CommentRecord]
) -> Receipt | None:
    """Finds the write among the comments. Raises `Unavailable` while it may be missing only because they lag.

    A comment moves its parent's update time. So the list has caught up if that time is as it was before the comment
    was sent, or if a listed comment accounts for it. A label or an edit moves it too, so proof may never come. A
    person is then asked, and their retry stands in for it.
    """
    write = attempt.write
    for comment in comments:
        if attempt.is_this_write(comment.author, comment.body):
            return Receipt(comment.url)
    explained = max([parent.created_at, *(each.created_at for each in comments if each.reply_to_id is None)])
    has_caught_up = parent.updated_at == write.parent_updated_at or parent.updated_at <= explained
    if has_caught_up or not write.may_exist:
        return None
    if timezone.now() < (write.last_sent_at or write.created_at) + LONGEST_WAIT:
        raise Unavailable("GitHub does not show yet whether this comment arrived.")
    attempt.update(parent_updated_at=parent.updated_at)
    raise Refused(UNPROVEN.format(number=parent.number))
