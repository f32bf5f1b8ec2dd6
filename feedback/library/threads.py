"""The discussion around an entry. It is read from the stored comments, so it shows their edits and deletions."""

from collections import defaultdict
from collections.abc import Sequence

from feedback.markers import comment_of
from feedback.models import Comment
from feedback.models.library import Entry
from feedback.records import CommentKind

FOLLOWING_COMMENTS = 2  # A PR's conversation has no threads, so what comes next stands in for the replies.


def thread_of(source: Comment, comments: Sequence[Comment]) -> list[Comment]:
    """Picks a comment's thread, itself included, out of its PR's comments, which must be oldest first."""
    if source.kind == CommentKind.INLINE:
        root = source.reply_to_id or source.github_id
        return [each for each in comments if each.kind == source.kind and root in (each.github_id, each.reply_to_id)]
    general = [each for each in comments if each is source or (each.kind != CommentKind.INLINE and each.body)]
    return general[general.index(source) :][: 1 + FOLLOWING_COMMENTS]


def discussions_of(entries: Sequence[Entry]) -> dict[int, list[Comment]]:
    by_pull: dict[tuple[int, int], list[Comment]] = defaultdict(list)
    comments = Comment.objects.filter(
        pull__repository__in={entry.repository_id for entry in entries},
        pull__number__in={entry.number for entry in entries},
        is_pending=False,
        is_minimized=False,
    )
    for comment in comments.defer("diff_hunk").order_by("created_at", "github_id"):
        by_pull[comment.repository_id, comment.number].append(comment)
    threads = {}
    for entry in entries:
        around = by_pull[entry.repository_id, entry.number]
        source = next((each for each in around if (each.kind, each.github_id) == comment_of(entry.key)), None)
        threads[entry.pk] = thread_of(source, around) if source else []
    return threads
