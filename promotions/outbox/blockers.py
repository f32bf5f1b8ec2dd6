"""Holds an approved promotion back while something that its discussion waits for is open."""

from datetime import timedelta

from django.utils import timezone

from feedback.records import WRITER_ASSOCIATIONS, Author, PullState
from feedback.text.references import classify_refs, extract_refs
from feedback.text.tags import is_written_by_precedent
from promotions.outbox.attempt import Attempt, NotYet
from promotions.trust import Trust

RECHECK = timedelta(hours=1)  # Every poll also makes a blocked write due.


def wait_for_blockers(attempt: Attempt) -> None:
    promotion, client = attempt.promotion, attempt.client
    number = promotion.discussion_number
    if number is None or promotion.ignores_blockers or attempt.write.retires:
        return
    discussion = client.discussions.read([number]).get(number)
    trust, name = attempt.trust, promotion.repository.full_name
    bodies = [
        comment.body
        for comment in (discussion.comments if discussion else ())
        if extract_refs([comment.body], name)
        and not (comment.is_minimized or is_written_by_precedent(comment.body))
        and all(_may_block(trust, person) for person in (comment.author, comment.editor) if person)
    ]
    named = [blocker for blocker in classify_refs(bodies, name).blockers if blocker != number]
    states = client.issues.states(named) if named else {}
    if still_open := [blocker for blocker in named if blocker in states and states[blocker].state == PullState.OPEN]:
        raise NotYet(timezone.now() + RECHECK, still_open)


def _may_block(trust: Trust, person: Author) -> bool:
    # Waiting does no harm that an override cannot undo, so here an association is enough when GitHub will not say.
    return trust.believes(person) or (trust.can_write(person) is None and person.association in WRITER_ASSOCIATIONS)
