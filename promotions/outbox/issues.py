"""Sends action issues and feedback tags."""

import re
from contextlib import suppress
from itertools import takewhile

from feedback.github import COPILOT, Forbidden, Issue, NotFound, Refused
from feedback.wording import listing
from promotions.outbox.attempt import CLOCK_SKEW, Attempt, Receipt
from promotions.outbox.blockers import wait_for_blockers
from promotions.proposals.bodies import ISSUE_LABELS
from promotions.proposals.service import full_body
from promotions.trust import Trust

LABEL_DESCRIPTIONS = {"loreli": "Managed by Loreli or Precedent", "loreli:action": "Ready to be carried out"}


def send_issue(attempt: Attempt) -> Receipt:
    write, promotion, issues = attempt.write, attempt.promotion, attempt.client.issues
    if existing := _existing_issue(attempt):
        return existing
    wait_for_blockers(attempt)
    for label in ISSUE_LABELS:
        # The issue matters more than its labels, and the receipt says if they are missing.
        with suppress(Forbidden, NotFound, Refused):
            issues.ensure_label(label, "5319e7", LABEL_DESCRIPTIONS[label])
    login = promotion.assignee.removeprefix("@")
    assignees = [COPILOT if login.lower() == "copilot" else login] if login else []
    body = full_body(write, promotion)
    try:
        created = attempt.send(lambda: issues.create(write.title, body, ISSUE_LABELS, assignees))
    except Refused as error:
        if not assignees or error.status != 422:
            raise
        created = attempt.send(lambda: issues.create(write.title, body, ISSUE_LABELS))
    dropped = [f"the label {label}" for label in ISSUE_LABELS if label not in created.labels]
    dropped += [f"the assignee {login}" for login in assignees if not created.assignees]
    note = f"GitHub left off {listing(dropped)}. The token, and any assignee, needs write access." if dropped else ""
    return Receipt(created.url, created.number, note)


def send_tag(attempt: Attempt) -> Receipt:
    write, issues = attempt.write, attempt.client.issues
    number = write.parent_number or 0
    if write.sent_as:
        for comment in issues.comments(number):
            if attempt.is_this_write(comment.author, comment.body):
                return Receipt(comment.url)
    return Receipt(attempt.send(lambda: issues.comment(number, full_body(write, None))).url)


def _existing_issue(attempt: Attempt) -> Receipt | None:
    """Ours from an earlier try, or the one that Loreli opened for the same discussion."""
    write, promotion = attempt.write, attempt.promotion
    discussion = None if write.retires else promotion.discussion_number
    if not (write.sent_as or write.may_be_copied or discussion):
        return None
    oldest = attempt.not_before
    if discussion:
        stored = write.repository.discussions.filter(number=discussion).first()
        oldest = (stored.created_at if stored else promotion.created_at) - CLOCK_SKEW
    earlier = set(promotion.writes.values_list("number", flat=True))
    trust = Trust(write.repository, attempt.client)
    for issue in takewhile(lambda issue: issue.created_at >= oldest, attempt.client.issues.recent()):
        if attempt.is_this_write(issue.author, issue.body):
            return Receipt(issue.url, issue.number)
        if issue.number not in earlier and _applies(issue, discussion) and trust.believes(issue.author):
            return Receipt(issue.url, issue.number, "This issue already applied the promotion.")
    return None


def _applies(issue: Issue, discussion_number: int | None) -> bool:
    line = rf"^[ *_-]{{0,9}}Promotion discussion[*_]{{0,2}}:[*_]{{0,2}} ?#{discussion_number}(?!\d)"
    return bool(discussion_number and re.search(line, issue.body, re.MULTILINE))
