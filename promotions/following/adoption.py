"""Takes over the promotion discussions that Loreli opened, so that no pattern is proposed twice."""

from contextlib import suppress

from feedback.actors import PRECEDENT
from feedback.github import Client
from feedback.models import Discussion, Pattern, Repository
from promotions.decisions.service import deciding
from promotions.proposals.ballot import DEFAULT_TARGET, UNWRITTEN
from promotions.proposals.choice import Choice
from promotions.proposals.matching import best_match
from promotions.proposals.service import promotion_of
from promotions.states import Move
from promotions.transitions import DecisionError, move
from promotions.trust import Trust


def adopt_discussions(repository: Repository, client: Client) -> None:
    taken = repository.promotions.exclude(discussion_number=None).values("discussion_number")
    candidates = repository.discussions.filter(body__contains="loreli:promotion").exclude(number__in=taken)
    trust = Trust(repository, client)
    known_outsiders = set(repository.accesses.filter(can_write=False).values_list("handle", flat=True))
    known_outsiders -= repository.trusted_handles
    for discussion in candidates.order_by("is_closed", "-number"):
        pattern = repository.patterns.filter(pk=best_match(repository, discussion.body) or 0).first()
        promotion = promotion_of(pattern) if pattern else None
        is_free = promotion is None or Move.ADOPT.is_legal_from(promotion.state)
        # Asking GitHub about the same outsider on every poll would let anyone spend the API budget.
        is_outsider = discussion.author.handle.lower() in known_outsiders
        if pattern and is_free and not is_outsider and trust.believes(discussion.author):
            _adopt(pattern, discussion)


def _adopt(pattern: Pattern, discussion: Discussion) -> None:
    # Its text is taken over only when the votes are read, where its editors are checked.
    with suppress(DecisionError), deciding(pattern, None, Move.ADOPT) as promotion:
        choice = Choice(pattern.rule, DEFAULT_TARGET).as_columns()
        move(
            promotion,
            Move.ADOPT,
            PRECEDENT,
            f"#{discussion.number}, opened by {discussion.author.handle}.",
            discussion_number=discussion.number,
            discussion_url=discussion.url,
            discussed=UNWRITTEN,
            discussed_choice=choice,
            snoozed_until=None,
            **choice,
        )
