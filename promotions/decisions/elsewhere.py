"""Decides on a request in the other repositories that also make it. Each is sent its own evidence and no other's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from feedback.actors import Actor
from feedback.models import Pattern, Repository
from feedback.models.repository import RepositoryQuerySet
from promotions.decisions.service import approve, discuss, reject, snooze
from promotions.inbox import UNDECIDED
from promotions.models import Promotion
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer, promotion_of
from promotions.transitions import DecisionError

PRIVATE_REASON = "Rejected together with the same request in another repository."
DISCUSS = "discuss"

Results = dict[Repository, Promotion | str]  # What was decided in each repository, or why nothing was.


@dataclass(frozen=True)
class TwinWording:
    version: int
    rule: str  # As the person typed it for this repository; empty for the default.
    reason: str = ""


def undecided_twins(pattern: Pattern, repositories: RepositoryQuerySet) -> list[Pattern]:
    twins = Pattern.objects.current().filter(UNDECIDED, twins__other=pattern, repository__in=repositories)
    twins = twins.select_related("repository", "promotion").order_by("repository__full_name")
    return list(twins)


def propose_twins(
    twins: Sequence[Pattern],
    requests: Mapping[int, TwinWording],
    source: Repository,
    choice: Choice,
    actor: Actor,
    way: str,
) -> Results:
    """Approves the twins that were asked for by `way`, or puts them up for discussion if that is `DISCUSS`."""

    def propose(twin: Pattern) -> Promotion:
        asked = requests[twin.pk]
        # A draft is made of reviewers' words, so a private repository's wording stays in that repository.
        rule, reason = (twin.rule, "") if source.is_private else (choice.rule, choice.reason)
        suggested = Proposer(twin).suggestion
        own = Choice(asked.rule or rule, suggested.key, suggested.custom_path, reason=asked.reason or reason)
        if way == DISCUSS:
            return discuss(twin, own, actor, version=asked.version)
        return approve(twin, own, actor, way, version=asked.version)

    return _for_each([twin for twin in twins if twin.pk in requests], propose)


def reject_twins(twins: Sequence[Pattern], source: Repository, reason: str, actor: Actor) -> Results:
    """Rejects each twin. A reason that was given in a private repository stays there."""
    shared = PRIVATE_REASON if source.is_private else reason
    return _for_each(twins, lambda twin: reject(twin, shared, actor, version=_version_as_read(twin)))


def snooze_twins(twins: Sequence[Pattern], until: datetime, actor: Actor) -> Results:
    return _for_each(twins, lambda twin: snooze(twin, until, actor, version=_version_as_read(twin)))


def _version_as_read(twin: Pattern) -> int:
    """From when it was found undecided, so that a decision made since then stands."""
    promotion = promotion_of(twin)
    return promotion.version if promotion else 0


def _for_each(twins: Sequence[Pattern], decide: Callable[[Pattern], Promotion]) -> Results:
    """One repository's problem does not stop the others."""
    results: Results = {}
    for twin in twins:
        try:
            results[twin.repository] = decide(twin)
        except DecisionError as error:
            results[twin.repository] = str(error)
    return results
