"""Creates, comments on, closes and reopens promotion discussions."""

from itertools import chain

from django.db import transaction

from feedback.github import ItemKind, WholeDiscussion
from feedback.records import CommentRecord
from feedback.text.quoting import inert_line
from feedback.wording import paragraphs
from promotions.models import CHANGES, Promotion, Write
from promotions.outbox import lookup, queue
from promotions.outbox.attempt import CLOCK_SKEW, Attempt, Receipt, Unneeded
from promotions.outbox.comments import existing_comment
from promotions.outbox.rereading import drop_stale_text
from promotions.proposals.ballot import UNWRITTEN, commands_in, read_ballot, ticked_at
from promotions.proposals.bodies import NAME_CHARACTERS, RULE_CHARACTERS, fingerprint_in
from promotions.proposals.expiry import Expiry
from promotions.proposals.matching import best_match
from promotions.proposals.service import full_body
from promotions.rulefiles.targets import TARGETS
from promotions.states import State


def send_discussion(attempt: Attempt) -> Receipt:
    write, discussions, repository = attempt.write, attempt.client.discussions, attempt.write.repository
    if existing := _existing_discussion(attempt):
        return existing
    drop_stale_text(attempt)
    body = full_body(write, attempt.promotion)
    category = attempt.promotion.discussion_category or repository.discussion_category
    created = attempt.send(lambda: discussions.create(category, write.title, body))
    return Receipt(created.url, created.number)


def send_comment(attempt: Attempt) -> Receipt:
    write, discussion = attempt.write, _discussion(attempt)
    overruled = ""
    if write.kind == Write.Kind.DECISION:
        if announcement := _earlier_announcement(attempt, discussion):
            return Receipt(announcement.url)
        overruled = _overruled(attempt, discussion)
        write.body = paragraphs(write.body, _whereabouts(attempt), overruled)
    # An older decision can have the same key, since versions start again after a removal or a restore.
    may_be_there = write.was_tried or write.kind != Write.Kind.DECISION
    if may_be_there and (existing := existing_comment(attempt, discussion.record, discussion.comments)):
        return existing
    attempt.update(parent_updated_at=discussion.record.updated_at)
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


def _existing_discussion(attempt: Attempt) -> Receipt | None:
    """Finds ours from an earlier try or proposal, or an open one that Loreli started for the same pattern."""
    write, promotion, repository = attempt.write, attempt.promotion, attempt.write.repository
    # One of Loreli's from before the last sync would have been adopted then.
    since = (repository.connection.synced_at or write.created_at) - CLOCK_SKEW
    discussions = lookup.candidates(attempt, ItemKind.DISCUSSION, since)
    if ours := lookup.already_sent(attempt, discussions):
        return ours
    taken = set(repository.promotions.values_list("discussion_number", flat=True))
    free = [found for found in discussions if not (found.is_closed or found.number in taken)]
    matching = (
        found
        for found in free
        if best_match(repository, found.body) == promotion.pattern_id and attempt.trust.believes(found.author)
    )
    for found in chain(lookup.still_open(attempt, free), matching):
        if not (fingerprint_in(found.body) and read_ballot(found.body).proposal == promotion.discussed):
            _propose_in_adopted(promotion)
        return Receipt(found.url, found.number, "This discussion was already open, and was adopted.")
    lookup.avoid_used_key(attempt, discussions)
    return None


def _earlier_announcement(attempt: Attempt, discussion: WholeDiscussion) -> CommentRecord | None:
    """Finds the same decision, announced before a removal or a restore, if it is still the last word there."""
    write = attempt.write
    announcements = [each for each in discussion.comments if fingerprint_in(each.body) and each.body.startswith("**")]
    last = next((each for each in reversed(announcements) if attempt.trust.believes(each.author)), None)
    if last is None or discussion.is_reopened or attempt.promotion.writes.filter(url=last.url).exists():
        return None
    # Who decided can differ. What was decided cannot.
    verdict, details = write.body.split()[0], write.body.partition(", for ")[2]
    return last if last.body.startswith(verdict) and details in last.body else None


@transaction.atomic
def _propose_in_adopted(promotion: Promotion) -> None:
    """Puts the proposal into a comment, since our own body is never posted."""
    Promotion.objects.filter(pk=promotion.pk).update(discussed=UNWRITTEN)
    if promotion.rule and promotion.state == State.DISCUSSING:
        text = f"{promotion.decided_by} proposes, for {TARGETS[promotion.target].label}: {promotion.rule}"
        key = f"{promotion.pattern.fingerprint}-proposal"
        queue.enqueue_for_discussion(promotion, Write.Kind.REPLY, key, inert_line(text, RULE_CHARACTERS))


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
    expiry = Expiry.of(promotion, discussion, attempt.trust)
    against = [
        inert_line(command.comment.author.handle, NAME_CHARACTERS)
        for command in commands_in(discussion.comments, after_id=promotion.last_command_id)
        if command.approves != is_approved
        and not expiry.cause(command.comment.created_at, command.comment.github_id)
        and attempt.trust.can_write(command.comment.author)
    ]
    if against:
        return f"This decision was recorded first, so the one by {', '.join(dict.fromkeys(against))} was not applied."
    is_ticked_against = ballot.rejects if is_approved else ballot.approves
    if discussion.record.is_closed and is_ticked_against and not expiry.cause(ticked_at(discussion)):
        return "This decision was recorded first, so the box ticked above was not applied."
    return ""
