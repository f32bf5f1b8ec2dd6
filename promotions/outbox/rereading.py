"""Reads what a write quotes once more just before it is sent, so that nothing deleted or edited out is published."""

from collections.abc import Iterable

from django.db import transaction

from feedback.actors import PRECEDENT
from feedback.collect.sync import reread
from feedback.github import Refused
from feedback.storage import batched
from feedback.wording import listing
from promotions.models import Promotion, Write
from promotions.outbox.attempt import Attempt
from promotions.proposals import bodies
from promotions.proposals.choice import Choice
from promotions.proposals.evidence import case_of, withdrawn_fields
from promotions.proposals.service import Proposer
from promotions.transitions import record

EMPTIED = {"reason": "", "example": None}
READ_AT_ONCE = 50  # PRs or discussions, between two renewals of the claim.
PATIENCE = 3  # Tries, after which a PR that GitHub fails to serve goes unquoted and holds nothing up.
RULE_IS_STALE = (
    "The rule was drafted with a name or number from a review comment that has since been edited or deleted. "
    "Withdraw the decision, check the wording, and decide again."
)


def drop_stale_text(attempt: Attempt) -> None:
    confirmed = reread_sources(attempt, [attempt.write])
    with transaction.atomic():
        attempt.update(body=current_body(attempt.write, attempt.promotion, confirmed))


def reread_sources(attempt: Attempt, writes: Iterable[Write]) -> set[int]:
    """Reads the PRs and discussions that the writes take words from. Returns those whose stored state is now sure."""
    confirmed = {number for write in writes for number in _sources_of(write)}
    for numbers in batched(sorted(confirmed), READ_AT_ONCE):
        attempt.renew()
        confirmed -= reread(
            attempt.write.repository, attempt.client, numbers, skip_failing=attempt.write.failures >= PATIENCE
        )
    return confirmed


@transaction.atomic
def current_body(write: Write, promotion: Promotion, confirmed: set[int]) -> str:
    """Brings the write's evidence up to date, and drops a drafted reason or example whose source is gone."""
    comments = write.repository.comments.filter(number__in=confirmed & _sources_of(write), is_minimized=False)
    withdrawn = withdrawn_fields(write.borrowed_words, comments if write.borrowed_words else ())
    if "rule" in withdrawn:
        raise Refused(RULE_IS_STALE)
    body = write.body
    if emptied := {field: EMPTIED[field] for field in sorted(withdrawn) if getattr(promotion, field)}:
        _leave_out(promotion, emptied)
        if write.kind != Write.Kind.PULL_REQUEST:  # There, both are only in the file.
            body = Proposer(promotion.pattern).message(write.kind, Choice.of(promotion)).body
    return bodies.with_evidence(body, case_of(promotion.pattern, confirmed & bodies.quoted_numbers(write.body)))


def _sources_of(write: Write) -> set[int]:
    return bodies.quoted_numbers(write.body) | {source["number"] for source in write.borrowed_words.values()}


def _leave_out(promotion: Promotion, emptied: dict[str, str | None]) -> None:
    discussed = promotion.discussed_choice and promotion.discussed_choice | emptied
    Promotion.objects.filter(pk=promotion.pk).update(**emptied, discussed_choice=discussed)
    for field, value in emptied.items():
        setattr(promotion, field, value)
    why = "The review comment that it came from has since been edited or deleted."
    record(promotion, PRECEDENT, f"left out the {listing(list(emptied))}", why)
