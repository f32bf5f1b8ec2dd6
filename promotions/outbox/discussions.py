"""Creates, comments on, closes and reopens promotion discussions."""

from itertools import takewhile

from django.db import transaction

from feedback.github import WholeDiscussion
from feedback.text.quoting import inert_line
from feedback.wording import paragraphs
from promotions.models import CHANGES, Promotion, Write
from promotions.outbox import queue
from promotions.outbox.attempt import CLOCK_SKEW, Attempt, Receipt, Unneeded
from promotions.proposals.ballot import UNWRITTEN, commands_in, read_ballot, ticked_at
from promotions.proposals.expiry import Expiry
from promotions.proposals.matching import best_match
from promotions.proposals.service import full_body
from promotions.rulefiles.targets import TARGETS
from promotions.states import State
from promotions.trust import Trust


def send_discussion(attempt: Attempt) -> Receipt:
    write, discussions = attempt.write, attempt.client.discussions
    repository = write.repository
    trust = Trust(repository, attempt.client)
    # A discussion from before the last sync would have been adopted then.
    oldest = min(attempt.not_before, (repository.connection.synced_at or write.created_at) - CLOCK_SKEW)
    taken = set(repository.promotions.values_list("discussion_number", flat=True))
    for found in takewhile(lambda found: found.created_at >= oldest, discussions.recent()):
        if attempt.is_this_write(found.author, found.body):
            return Receipt(found.url, found.number)
        is_free = not (write.may_exist or found.is_closed or found.number in taken)
        if (
            is_free
            and best_match(repository, found.body) == attempt.promotion.pattern_id
            and trust.believes(found.author)
        ):
            _propose_in_adopted(attempt.promotion)
            return Receipt(found.url, found.number, "This discussion was already open, and was adopted.")
    body = full_body(write, attempt.promotion)
    category = attempt.promotion.discussion_category or repository.discussion_category
    created = attempt.send(lambda: discussions.create(category, write.title, body))
    return Receipt(created.url, created.number)


def send_comment(attempt: Attempt) -> Receipt:
    write, discussion = attempt.write, _discussion(attempt)
    for comment in discussion.comments:
        if attempt.is_this_write(comment.author, comment.body):
            return Receipt(comment.url)
    overruled = ""
    if write.kind == Write.Kind.DECISION:
        overruled = _overruled(attempt, discussion)
        write.body = paragraphs(write.body, _whereabouts(attempt), overruled)
    body = full_body(write, attempt.promotion)
    created = attempt.send(lambda: attempt.client.discussions.comment(discussion.record.node_id, body))
    if overruled:  # Those commands have had their answer, and must not count if the discussion is reopened.
        last = max((comment.github_id for comment in discussion.comments), default=0)
        Promotion.objects.filter(pk=write.promotion_id or 0, last_command_id__lt=last).update(last_command_id=last)
    return Receipt(created.url, note=overruled)


def close_discussion(attempt: Attempt) -> Receipt:
    record = _discussion(attempt).record
    if not record.is_closed:
        attempt.send(lambda: attempt.client.discussions.close(record.node_id))
    return Receipt(record.url)


def reopen_discussion(attempt: Attempt) -> Receipt:
    record = _discussion(attempt).record
    if record.is_closed:
        attempt.send(lambda: attempt.client.discussions.reopen(record.node_id))
    return Receipt(record.url)


@transaction.atomic
def _propose_in_adopted(promotion: Promotion) -> None:
    """Our own body is never posted, so the proposal goes into a comment."""
    Promotion.objects.filter(pk=promotion.pk).update(discussed=UNWRITTEN)
    if promotion.rule and promotion.state == State.DISCUSSING:
        text = f"{promotion.decided_by} proposes, for {TARGETS[promotion.target].label}: {promotion.rule}"
        key = f"{promotion.pattern.fingerprint}-proposal"
        queue.enqueue_for_discussion(promotion, Write.Kind.REPLY, key, inert_line(text, 4000))


def _discussion(attempt: Attempt) -> WholeDiscussion:
    number = attempt.promotion.discussion_number
    found = attempt.client.discussions.read([number]).get(number) if number else None
    if found is None:
        raise Unneeded("The discussion does not exist.")
    return found


def _whereabouts(attempt: Attempt) -> str:
    promotion = attempt.promotion
    change = promotion.writes.filter(kind__in=CHANGES).last()
    if promotion.state in (State.ISSUE_OPEN, State.PULL_OPEN):
        return f"It goes ahead in #{promotion.item_number}."
    if promotion.state == State.APPROVED and change and change.blockers:
        return f"It goes ahead once these are closed: {', '.join(f'#{number}' for number in change.blockers)}."
    return ""


def _overruled(attempt: Attempt, discussion: WholeDiscussion) -> str:
    """Tells whoever voted the other way here, while the dashboard was deciding, that their vote did not count."""
    promotion = attempt.promotion
    is_approved = promotion.state != State.REJECTED
    ballot = read_ballot(discussion.record.body)
    trust = Trust(promotion.repository, attempt.client)
    expiry = Expiry.of(promotion, discussion, trust)
    against = [
        inert_line(command.comment.author.handle, 100)
        for command in commands_in(discussion.comments, after_id=promotion.last_command_id)
        if command.approves != is_approved
        and not expiry.cause(command.comment.created_at, command.comment.github_id)
        and trust.can_write(command.comment.author)
    ]
    if against:
        return f"This decision was recorded first, so the one by {', '.join(dict.fromkeys(against))} was not applied."
    is_ticked_against = ballot.rejects if is_approved else ballot.approves
    if discussion.record.is_closed and is_ticked_against and not expiry.cause(ticked_at(discussion)):
        return "This decision was recorded first, so the box ticked above was not applied."
    return ""
