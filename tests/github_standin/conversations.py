"""What people do to issues, discussions and comments, and which of it moves `updatedAt`."""

import functools

from .messages import Refusal, check_text, invalid
from .model import (
    Conversation,
    Discussion,
    DiscussionCategory,
    DiscussionComment,
    Issue,
    IssueComment,
    PullRequestReviewComment,
    UserContentEdit,
)


def locked(method):
    """Tests change a repository while server threads read it."""

    @functools.wraps(method)
    def with_lock(self, *args, **kwargs):
        with self.world.lock:
            return method(self, *args, **kwargs)

    return with_lock


class ConversationActions:
    def item(self, number):
        return number if isinstance(number, Conversation) else self.numbered[number]

    def touch(self, item, at=None):
        at = self.world.clock.after(item.updated_at, at)
        item.updated_at = max(item.updated_at, at)
        return at

    def _write(self, kind, body, author, at, association=None, **values):
        check_text(kind.__name__, body=body)
        author, at = self.world.user(author), self.world.clock.now(at)
        values |= {"author": author, "author_association": association or self.association(author)}
        return self.world.create(kind, repository=self, body=body, created_at=at, updated_at=at, **values)

    def _open(self, kind, title, body, author, at, *, labels=(), number=None, **values):
        check_text(kind.__name__, title=title)
        if number in self.numbered:
            raise ValueError(f"#{number} is taken")
        number = number or max(self.numbered, default=0) + 1
        item = self._write(kind, body, author, at, title=title, number=number, **values)
        item.labels = [self.label(name) or self.add_label(name) for name in labels]
        self.numbered[number] = item
        return item

    def _close(self, item, by, at, reason=None):
        item = self.item(item)
        item.closed_at = self.touch(item, at)
        item.closed_by = self.world.user(by)
        item.state_reason = reason

    @locked
    def reopen(self, item, *, at=None):
        item = self.item(item)
        item.closed_at = item.closed_by = None
        item.state_reason = "REOPENED"
        self.touch(item, at)

    reopen_discussion = reopen

    @locked
    def edit(self, item, body=None, *, title=None, by=None, at=None):
        item = self.item(item)
        title = item.title if title is None else title
        check_text(item.typename, title=title)
        if body is not None and body != item.body:
            self._revise(item, body, by, at)
        if title != item.title:
            item.title = title
            self.touch(item, at)

    edit_discussion = edit

    def _revise(self, text, body, by, at):
        check_text(text.typename, body=body)
        create = functools.partial(self.world.create, UserContentEdit)
        if not text.edits:
            text.edits.append(create(editor=text.author, edited_at=text.created_at, diff=text.body))
        text.edits.append(create(editor=self.world.user(by or text.author), edited_at=self.touch(text, at), diff=body))
        text.body = body

    @locked
    def delete_revision(self, edit, *, at=None):
        edit.diff = None
        edit.deleted_at = self.world.clock.now(at)

    @locked
    def set_labels(self, item, names, *, at=None):
        item = self.item(item)
        item.labels = list(dict.fromkeys(self.label(name) or self.add_label(name) for name in names))
        self.touch(item, at)

    @locked
    def add_issue(self, title="An issue", body="", *, author="maintainer", at=None, **details):
        return self._open(Issue, title, body, author, at, **details)

    @locked
    def close_issue(self, issue, *, reason="completed", by="maintainer", at=None):
        self._close(issue, by, at, reason.upper())

    @locked
    def add_comment(self, item, body, *, author="maintainer", at=None, association=None):
        item = self.item(item)
        if isinstance(item, Discussion):
            return self.comment_on_discussion(item, body, author=author, at=at, association=association)
        check_text("IssueComment", body=body)
        comment = self._write(IssueComment, body, author, self.touch(item, at), association, parent=item)
        item.comments.append(comment)
        return comment

    @locked
    def edit_comment(self, comment, body, *, by=None, at=None):
        self._revise(comment, body, by, at)

    @locked
    def minimize_comment(self, comment, *, minimized=True):
        comment.is_minimized = minimized

    @locked
    def delete_comment(self, comment):
        if isinstance(comment, DiscussionComment) and comment.replies:
            comment.body, comment.author, comment.deleted_at = "", None, self.world.clock.now()
            return
        if isinstance(comment, PullRequestReviewComment):
            _leave_thread(comment)
        elif isinstance(comment, DiscussionComment) and comment.reply_to:
            comment.reply_to.replies.remove(comment)
        else:
            comment.parent.comments.remove(comment)
        del self.world.nodes[comment.node_id]

    @locked
    def delete(self, item):
        item = self.item(item)
        self.numbered[item.number] = None  # Its number is never given out again.
        del self.world.nodes[item.node_id]

    @locked
    def add_category(self, name):
        self.categories[name] = self.world.create(DiscussionCategory, name=name)
        return self.categories[name]

    @locked
    def add_discussion(
        self, title="A discussion", body="", *, category="General", author="maintainer", at=None, **details
    ):
        if not self.has_discussions:
            raise Refusal(403, "Discussions are not enabled for this repository")
        category = self.categories.get(category) or self.add_category(category)
        return self._open(Discussion, title, body, author, at, category=category, **details)

    @locked
    def comment_on_discussion(self, discussion, body, *, author="maintainer", reply_to=None, at=None, association=None):
        discussion = self.item(discussion)
        check_text("DiscussionComment", body=body)
        if reply_to and (reply_to.reply_to or reply_to.parent is not discussion):
            raise invalid("DiscussionComment", "replyToId", message="Parent must be a top-level comment here")
        if reply_to is None:
            at = self.touch(discussion, at)
        comment = self._write(DiscussionComment, body, author, at, association, parent=discussion, reply_to=reply_to)
        (reply_to.replies if reply_to else discussion.comments).append(comment)
        return comment

    @locked
    def close_discussion(self, discussion, *, reason="resolved", by="maintainer", at=None):
        self._close(discussion, by, at, reason.upper())


def _leave_thread(comment):
    thread = comment.thread
    thread.comments.remove(comment)
    if not thread.comments:
        comment.parent.threads.remove(thread)
    for other in thread.comments:
        if other.reply_to is comment:
            other.reply_to = None if other is thread.comments[0] else thread.comments[0]
