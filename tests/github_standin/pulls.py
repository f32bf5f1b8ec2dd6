"""What people do to pull requests: open, review, merge and close them."""

import re

from .conversations import locked
from .messages import Refusal, invalid
from .model import Issue, PullRequest, PullRequestReview, PullRequestReviewComment

CLOSING_REFERENCE = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:https://github\.com/)?([\w.-]+/[\w.-]+)?(?:#|GH-|/issues/)(\d+)",
    re.IGNORECASE,
)
REVIEW_STATES = ("APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING")


class PullActions:
    @locked
    def add_pull(
        self,
        title="A change",
        body="",
        *,
        author="contributor",
        files=None,
        branch=None,
        base=None,
        draft=False,
        at=None,
        **details,
    ):
        base = base or self.default_branch
        branch = branch or f"change-{self.world.next_id()}"
        if files is None and branch not in self.git.branches:
            files = {f"src/{branch}.py": "pass\n"}
        if files is not None:
            self.git.branches.setdefault(branch, self.git.branches[base])
            self.commit_files(files, title, branch=branch, author=author, at=at)
        return self.open_pull(title, body, author, branch, base, at=at, is_draft=draft, **details)

    def open_pull(self, title, body, author, branch, base, *, at=None, **details):
        for name, ref in {"head": branch, "base": base}.items():
            if ref not in self.git.branches:
                raise invalid("PullRequest", name)
        if any((pull.head_ref, pull.base_ref) == (branch, base) and not pull.closed for pull in self.pulls):
            message = f"A pull request already exists for {self.owner.login}:{branch}."
            raise invalid("PullRequest", "head", "custom", message)
        head_sha, base_sha = self.git.branches[branch], self.git.branches[base]
        commits, changes = self.git.compare(base_sha, head_sha)
        if not commits:
            raise invalid("PullRequest", "head", "custom", f"No commits between {base} and {branch}")
        details |= {"head_ref": branch, "head_sha": head_sha, "base_ref": base, "base_sha": base_sha}
        return self._open(PullRequest, title, body, author, at, commits=commits, changes=changes, **details)

    @locked
    def add_review(self, pull, body="", *, state="COMMENTED", author="maintainer", at=None, association=None):
        pull, state = self.item(pull), state.upper()
        if state not in REVIEW_STATES:
            raise ValueError(f"{state} is not one of {', '.join(REVIEW_STATES)}")
        submitted_at = None if state == "PENDING" else self.touch(pull, at)
        details = {"parent": pull, "state": state, "submitted_at": submitted_at, "commit_id": pull.head_sha}
        review = self._write(PullRequestReview, body, author, submitted_at or at, association, **details)
        pull.reviews.append(review)
        return review

    @locked
    def submit_review(self, review, state="COMMENTED", *, at=None):
        review.state = state.upper()
        review.submitted_at = review.updated_at = self.touch(review.parent, at)

    @locked
    def dismiss_review(self, review, *, at=None):
        review.state = "DISMISSED"
        review.updated_at = self.touch(review.parent, at)

    @locked
    def add_inline_comment(
        self,
        pull,
        body,
        *,
        author="maintainer",
        path="src/app.py",
        line=1,
        start_line=None,
        diff_hunk="@@ -0,0 +1 @@\n+pass",
        outdated=False,
        review=None,
        reply_to=None,
        at=None,
        association=None,
    ):
        pull = self.item(pull)
        if review is None:
            review = self.add_review(pull, author=author, at=at, association=association)
        elif not review.is_pending:
            self.touch(pull, at or review.submitted_at)
        place = {
            "path": path,
            "diff_hunk": diff_hunk,
            "line": None if outdated else line,
            "start_line": None if outdated else start_line,
            "original_line": line,
            "original_start_line": start_line,
        }
        if reply_to:
            reply_to = reply_to.thread.comments[0]
            place = {name: getattr(reply_to, name) for name in place}
        details = {"parent": pull, "review": review, "reply_to": reply_to, "commit_id": pull.head_sha, **place}
        comment = self._write(PullRequestReviewComment, body, author, at or review.created_at, association, **details)
        comment.join_thread()
        return comment

    @locked
    def react(self, comment, content):
        comment.reactions = comment.reactions | {content: comment.reactions.get(content, 0) + 1}

    @locked
    def resolve_thread(self, comment, *, resolved=True):
        comment.thread.is_resolved = resolved

    @locked
    def close_pull(self, pull, *, by="maintainer", at=None):
        self._close(pull, by, at)

    @locked
    def merge_pull(self, pull, method="merge", *, message=None, by="maintainer", at=None):
        pull = self.item(pull)
        if method not in ("merge", "squash", "rebase"):
            raise invalid("PullRequest", "merge_method")
        if pull.closed or pull.is_draft:
            raise Refusal(405, "Pull Request is not mergeable")
        at = self.world.clock.after(pull.updated_at, at)
        tip = self.git.find_commit(pull.base_ref)
        merged = self._merge_commit(pull, tip, method, message, self.world.user(by).login, at)
        self._close(pull, by, at)
        pull.merged_at, pull.merged_by, pull.merge_commit_sha = at, pull.closed_by, merged.sha
        self.move_branch(pull.base_ref, merged.sha, at)
        if pull.base_ref == self.default_branch:
            texts = [pull.body, merged.message, *(commit.message for commit in pull.commits)]
            self.close_referenced_issues("\n".join(texts), by, at)
        return merged

    def _merge_commit(self, pull, tip, method, message, by, at):
        if method == "rebase":
            for commit in pull.commits:
                changes = self.git.changes(self.git.parent_tree(commit), commit.tree)
                tip = self.git.add_commit(commit.message, self.git.merged_tree(tip.tree, changes), [tip.sha], by, at)
            return tip
        tree = self.git.merged_tree(tip.tree, pull.changes)
        if method == "squash":
            return self.git.add_commit(message or f"{pull.title} (#{pull.number})", tree, [tip.sha], by, at)
        default = f"Merge pull request #{pull.number} from {self.owner.login}/{pull.head_ref}\n\n{pull.title}"
        return self.git.add_commit(message or default, tree, [tip.sha, pull.head_sha], by, at)

    def close_referenced_issues(self, text, by, at):
        for name, number in CLOSING_REFERENCE.findall(text):
            issue = self.numbered.get(int(number))
            if name.lower() in ("", self.full_name.lower()) and isinstance(issue, Issue) and not issue.closed:
                self.close_issue(issue, by=by, at=at)
