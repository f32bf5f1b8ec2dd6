"""Decisions on a pattern. The dashboard, the command line, the API and GitHub all come through here."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from feedback.actors import PRECEDENT, Actor, audit
from feedback.detect.corrections import keep
from feedback.detect.journal import CorrectionError
from feedback.models import Pattern
from feedback.scheduling import poll_soon
from promotions.decisions.obstacles import require_possible
from promotions.models import CHANGES, UNSENT, Promotion, Via, Write
from promotions.outbox import queue
from promotions.proposals import bodies
from promotions.proposals.ballot import read_ballot
from promotions.proposals.choice import Choice
from promotions.proposals.evidence import borrowed_words
from promotions.proposals.service import Proposer, write_key
from promotions.rulefiles.records import FileEdit, RuleFileError
from promotions.states import Move, State
from promotions.transitions import DecisionError, conflict, move, record


@contextmanager
def deciding(pattern: Pattern, version: int | None, step: Move | None = None) -> Iterator[Promotion]:
    """Locks the promotion for a decision. `version` is the one that the person saw; None skips that check."""
    try:
        with transaction.atomic():
            kept = keep(pattern)
            Promotion.objects.get_or_create(pattern=kept, defaults={"repository": kept.repository})
            promotion = kept.promotion = Promotion.objects.select_for_update().get(pattern=kept)
            if version not in (None, promotion.version) or (step and not step.is_legal_from(promotion.state)):
                raise conflict(promotion)
            yield promotion
    except (CorrectionError, RuleFileError) as error:
        raise DecisionError(str(error)) from error


def require_enabled(pattern: Pattern) -> None:
    if not pattern.repository.configuration.enabled:
        raise DecisionError(f"Precedent is switched off for {pattern.repository}. See the repository's settings.")


def approve(
    pattern: Pattern, choice: Choice, actor: Actor, via: str = Via.ISSUE, *, version: int | None = None
) -> Promotion:
    require_enabled(pattern)
    with deciding(pattern, version, Move.APPROVE) as promotion:
        proposer = Proposer(promotion.pattern)
        edit, message = proposer.edit(choice), proposer.message(via, choice)
        key = write_key(pattern, via, promotion.version)
        changes = {"via": via, "path": edit.path, "item_number": None, "item_url": "", "ignores_blockers": False}
        detail = f"For {edit.path}, by {Via(via).label}."
        move(promotion, Move.APPROVE, actor, detail, **choice.as_columns(), **changes, **_decided(actor))
        discussion = _settle_discussion(promotion)
        if edit.changes_nothing:
            poll_soon(promotion.repository)  # The rule is there already, and will be seen to have landed.
        else:
            require_possible(promotion.repository, via)
            fields = {"promotion": promotion, "title": message.title, "body": message.body, "after": discussion}
            fields["borrowed_words"] = borrowed_words(promotion, choice)
            queue.enqueue(promotion.repository, via, key, actor, **fields)
        announce(promotion, actor)
    return promotion


def discuss(
    pattern: Pattern, choice: Choice, actor: Actor, *, category: str = "", version: int | None = None
) -> Promotion:
    """Puts a pattern up for discussion. Only a broad one may lack a rule, which people then write there."""
    require_enabled(pattern)
    with deciding(pattern, version, Move.DISCUSS) as promotion:
        require_possible(promotion.repository, Write.Kind.DISCUSSION, category)
        proposer = Proposer(promotion.pattern)
        path = "" if pattern.is_broad and not choice.rule else proposer.edit(choice).path
        message = proposer.message(Write.Kind.DISCUSSION, choice)
        key = write_key(pattern, Write.Kind.DISCUSSION, promotion.version)
        discussed = {"discussed": read_ballot(message.body).proposal, "discussed_choice": choice.as_columns()}
        place = {"path": path, "discussion_category": category}
        move(promotion, Move.DISCUSS, actor, **place, **discussed, **choice.as_columns(), **_decided(actor))
        fields = {"promotion": promotion, "title": message.title, "body": message.body}
        fields["borrowed_words"] = borrowed_words(promotion, choice)
        queue.enqueue(promotion.repository, Write.Kind.DISCUSSION, key, actor, **fields)
    return promotion


def reject(pattern: Pattern, reason: str, actor: Actor, *, version: int | None = None) -> Promotion:
    with deciding(pattern, version, Move.REJECT) as promotion:
        rule = promotion.rule or promotion.pattern.rule
        move(promotion, Move.REJECT, actor, reason, rejection_reason=reason, rule=rule, **_decided(actor))
        _settle_discussion(promotion)
        announce(promotion, actor)
    return promotion


def snooze(pattern: Pattern, until: datetime, actor: Actor, *, version: int | None = None) -> Promotion:
    with deciding(pattern, version, Move.SNOOZE) as promotion:
        detail = f"Until {timezone.localtime(until):%d %b %Y}."
        move(promotion, Move.SNOOZE, actor, detail, **(_decided(actor) | {"snoozed_until": until}))
    return promotion


def undo(pattern: Pattern, actor: Actor, *, version: int | None = None) -> Promotion:
    """Takes back a rejection or a snooze, and an approval or a proposal that is unsent or in the open rules PR."""
    with deciding(pattern, version) as promotion:
        if promotion.state == State.PULL_OPEN:
            if not promotion.is_in_rules_pull:
                raise DecisionError(f"#{promotion.item_number} is not the rules pull request. Close it on GitHub.")
            move(promotion, Move.WITHDRAW, actor, f"#{promotion.item_number}", item_number=None, item_url="")
        if not Move.UNDO.is_legal_from(promotion.state):
            raise conflict(promotion)
        if promotion.state == State.APPROVED and promotion.via == Via.PULL_REQUEST:
            queue.update_rules_pull(promotion.repository)  # Another rule's write may be taking this one along.
        if promotion.state == State.DISCUSSING and promotion.discussion_number:
            raise DecisionError("The discussion is open on GitHub. Approve or reject the promotion to close it.")
        own = (Write.Kind.DISCUSSION,) if promotion.state == State.DISCUSSING else CHANGES
        if not queue.cancel(promotion.writes.filter(kind__in=own), f"Withdrawn by {actor.name}."):
            raise DecisionError("This may have reached GitHub already, so it cannot be withdrawn. Wait for its result.")
        cleared = {"rejection_reason": "", "snoozed_until": None, "decided_by": "", "decided_at": None}
        if not promotion.target:
            cleared["rule"] = ""  # It was only the draft, which may improve.
        if _has_discussion(promotion):
            announcements = promotion.writes.filter(kind__in=(Write.Kind.DECISION, Write.Kind.CLOSE))
            queue.cancel(announcements, "The decision was undone.")
            key = write_key(pattern, Write.Kind.REOPEN, promotion.version)
            move(promotion, Move.REOPEN, actor, **(cleared | promotion.discussed_choice))
            queue.enqueue_for_discussion(promotion, Write.Kind.REOPEN, key)
        else:
            move(promotion, Move.UNDO, actor, **cleared)
    return promotion


def take_patch(pattern: Pattern, choice: Choice, actor: Actor, *, version: int | None = None) -> FileEdit:
    """Plans the edit for a patch. It decides nothing, but keeps the wording, so that the rule is seen to land."""
    with deciding(pattern, version, Move.APPROVE) as promotion:
        edit = Proposer(promotion.pattern).edit(choice)
        if edit.changes_nothing:
            raise DecisionError(" ".join(edit.notes))
        # What is up for discussion stays as people see it there. The rule is still known by its id.
        wording = {} if promotion.state == State.DISCUSSING else choice.as_columns()
        via = promotion.via if promotion.item_number else Via.PATCH  # It also says what that number is.
        Promotion.objects.filter(pk=promotion.pk).update(via=via, path=edit.path, **wording)
        record(promotion, actor, "downloaded a patch", f"For {edit.path}.")
    return edit


def override_blockers(pattern: Pattern, actor: Actor) -> None:
    with deciding(pattern, None) as promotion:
        if promotion.state != State.APPROVED:
            raise conflict(promotion)
        Promotion.objects.filter(pk=promotion.pk).update(ignores_blockers=True)
        record(promotion, actor, "overrode the blockers")
        audit(actor, "overrode the blockers", f"“{promotion}”", promotion.repository)
        queue.retry(promotion.writes.all())


def announce(promotion: Promotion, actor: Actor = PRECEDENT) -> None:
    """Posts the decision to the promotion's discussion, and then closes that."""
    if not _has_discussion(promotion):
        return
    is_approved = promotion.state != State.REJECTED
    body = bodies.decision_comment(
        is_approved, promotion.decided_by, promotion.rule, promotion.path, promotion.rejection_reason
    )
    for kind, text in ((Write.Kind.DECISION, body), (Write.Kind.CLOSE, "")):
        key = write_key(promotion.pattern, kind, promotion.version)
        queue.enqueue_for_discussion(promotion, kind, key, text, actor)


def _decided(actor: Actor) -> dict[str, object]:
    return {"decided_by": actor.name, "decided_at": timezone.now(), "snoozed_until": None}


def _has_discussion(promotion: Promotion) -> bool:
    on_its_way = promotion.writes.filter(kind=Write.Kind.DISCUSSION, status__in=UNSENT)
    return promotion.discussion_number is not None or on_its_way.exists()


def _settle_discussion(promotion: Promotion) -> Write | None:
    """Cancels a discussion that never went out. Returns one that may have, which has to be waited for."""
    writes = promotion.writes.filter(kind=Write.Kind.DISCUSSION)
    queue.cancel(writes, "It was decided before the discussion was created.")
    return writes.filter(status__in=UNSENT).first()
