"""Reads what a write quotes once more just before it is sent, so that nothing deleted or edited out is published."""

from django.db import transaction

from feedback.actors import PRECEDENT
from feedback.collect.sync import reread
from feedback.github import Refused
from feedback.wording import listing
from promotions.models import Promotion
from promotions.outbox.attempt import Attempt
from promotions.proposals import bodies
from promotions.proposals.choice import Choice
from promotions.proposals.evidence import case_of, withdrawn_fields
from promotions.proposals.service import Proposer
from promotions.transitions import record

EMPTIED = {"reason": "", "example": None}
RULE_IS_STALE = (
    "The rule was drafted with a name or number from a review comment that has since been edited or deleted. "
    "Withdraw the decision, check the wording, and decide again."
)


def drop_stale_text(attempt: Attempt) -> None:
    """Brings the write's evidence up to date, and drops a drafted reason or example whose source is gone."""
    write, promotion = attempt.write, attempt.promotion
    quoted = bodies.quoted_numbers(write.body)
    numbers = quoted | {source["number"] for source in write.borrowed_words.values()}
    confirmed = numbers - reread(write.repository, attempt.client, numbers)
    comments = write.repository.comments.filter(number__in=confirmed, is_minimized=False)
    withdrawn = withdrawn_fields(write.borrowed_words, comments if write.borrowed_words else ())
    if "rule" in withdrawn:
        raise Refused(RULE_IS_STALE)
    body = write.body
    with transaction.atomic():
        if emptied := {field: EMPTIED[field] for field in sorted(withdrawn) if getattr(promotion, field)}:
            _leave_out(promotion, emptied)
            body = Proposer(promotion.pattern).message(write.kind, Choice.of(promotion)).body
        attempt.update(body=bodies.with_evidence(body, case_of(promotion.pattern, confirmed & quoted)))


def _leave_out(promotion: Promotion, emptied: dict[str, str | None]) -> None:
    discussed = promotion.discussed_choice and promotion.discussed_choice | emptied
    Promotion.objects.filter(pk=promotion.pk).update(**emptied, discussed_choice=discussed)
    for field, value in emptied.items():
        setattr(promotion, field, value)
    why = "The review comment that it came from has since been edited or deleted."
    record(promotion, PRECEDENT, f"left out the {listing(list(emptied))}", why)
