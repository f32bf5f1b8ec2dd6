"""Sends action issues, and closes those that are no longer needed."""

import re
from contextlib import suppress
from http import HTTPStatus

from feedback.bots import COPILOT_AGENT
from feedback.github import Forbidden, Item, ItemKind, NotFound, Refused
from feedback.wording import listing
from promotions.outbox import lookup
from promotions.outbox.attempt import CLOCK_SKEW, Attempt, Receipt, Unneeded
from promotions.outbox.blockers import wait_for_blockers
from promotions.outbox.comments import parent_of, send_comment_by_number
from promotions.outbox.rereading import drop_stale_text
from promotions.proposals.bodies import ISSUE_LABELS, fingerprint_in
from promotions.proposals.service import full_body

LABEL_COLOUR = "5319e7"
LABEL_DESCRIPTIONS = {"loreli": "Managed by Loreli or Precedent", "loreli:action": "Ready to be carried out"}


def send_issue(attempt: Attempt) -> Receipt:
    write, promotion, issues = attempt.write, attempt.promotion, attempt.client.issues
    if existing := _existing_issue(attempt):
        return existing
    wait_for_blockers(attempt)
    drop_stale_text(attempt)
    for label in ISSUE_LABELS:
        # The issue matters more than its labels, and the receipt says if they are missing.
        with suppress(Forbidden, NotFound, Refused):
            issues.ensure_label(label, LABEL_COLOUR, LABEL_DESCRIPTIONS[label])
    login = promotion.assignee.removeprefix("@")
    assignees = [COPILOT_AGENT if login.lower() == "copilot" else login] if login else []
    body = full_body(write, promotion)
    try:
        created = attempt.send(lambda: issues.create(write.title, body, ISSUE_LABELS, assignees))
    except Refused as error:
        if not assignees or error.status != HTTPStatus.UNPROCESSABLE_ENTITY:
            raise
        created = attempt.send(lambda: issues.create(write.title, body, ISSUE_LABELS))
    dropped = [f"the label {label}" for label in ISSUE_LABELS if label not in created.labels]
    dropped += [f"the assignee {login}" for login in assignees if not created.assignees]
    note = f"GitHub left off {listing(dropped)}. The token, and any assignee, needs write access." if dropped else ""
    return Receipt(created.url, created.number, note)


def close_landed(attempt: Attempt) -> Receipt:
    """Closes with a note an issue of ours, or a PR for one rule, whose change has been made some other way."""
    item = parent_of(attempt)
    if item.is_closed and not attempt.write.was_tried:
        raise Unneeded(f"#{item.number} is closed already.")
    if not fingerprint_in(item.body):
        raise Unneeded(f"#{item.number} is not Precedent's to close.")
    if not item.is_closed:
        send_comment_by_number(attempt)
        attempt.send(lambda: attempt.client.issues.close(item, "completed"))
    return Receipt(item.url)


def _existing_issue(attempt: Attempt) -> Receipt | None:
    """Finds ours from an earlier try or decision, or the one that Loreli opened for the same discussion."""
    write, promotion = attempt.write, attempt.promotion
    discussion, since = None if write.retires else promotion.discussion_number, None
    if discussion:
        stored = write.repository.discussions.filter(number=discussion).first()
        since = (stored.created_at if stored else promotion.created_at) - CLOCK_SKEW
    issues = lookup.candidates(attempt, ItemKind.ISSUE, since)
    if ours := lookup.already_sent(attempt, issues) or lookup.adopt_change(attempt, issues):
        return ours
    earlier = set(promotion.writes.values_list("number", flat=True))
    for issue in issues:
        if issue.number not in earlier and _applies(issue, discussion) and attempt.trust.believes(issue.author):
            return Receipt(issue.url, issue.number, "This issue already applied the promotion.")
    lookup.avoid_used_key(attempt, issues)
    return None


def _applies(issue: Item, discussion_number: int | None) -> bool:
    """Whether someone other than Precedent opened this issue for the discussion."""
    line = rf"^[ *_-]{{0,9}}Promotion discussion[*_]{{0,2}}:[*_]{{0,2}} ?#{discussion_number}(?!\d)"
    return bool(discussion_number and not fingerprint_in(issue.body) and re.search(line, issue.body, re.MULTILINE))
