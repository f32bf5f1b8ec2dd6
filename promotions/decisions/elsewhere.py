"""Decides on a request in the other repositories that also make it. Each is sent its own evidence and no other's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from feedback.actors import Actor
from feedback.models import Pattern, Repository
from feedback.models.repository import RepositoryQuerySet
from promotions.decisions.service import approve, reject, snooze
from promotions.inbox import UNDECIDED
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer, promotion_of
from promotions.transitions import DecisionError

PRIVATE_REASON = "Rejected together with the same request in another repository."


@dataclass(frozen=True)
class Request:
    version: int
    rule: str  # As the person typed it for this repository; empty for the default.


def undecided_twins(pattern: Pattern, repositories: RepositoryQuerySet) -> list[Pattern]:
    twins = Pattern.objects.current().filter(UNDECIDED, twins__other=pattern, repository__in=repositories)
    twins = twins.select_related("repository", "promotion").order_by("repository__full_name")
    return list(twins)


def approve_twins(
    twins: Sequence[Pattern], requests: Mapping[int, Request], source: Repository, rule: str, actor: Actor, via: str
) -> dict[Repository, str]:
    """Returns each repository's problem, or "" where it was approved."""

    def approve_as_asked(twin: Pattern) -> None:
        # A draft is made of reviewers' words, so a private repository's wording stays in that repository.
        wording = requests[twin.pk].rule or (twin.rule if source.is_private else rule)
        approve(twin, Choice(wording, Proposer(twin).suggestion[0]), actor, via, version=requests[twin.pk].version)

    return _for_each([twin for twin in twins if twin.pk in requests], approve_as_asked)


def reject_twins(twins: Sequence[Pattern], source: Repository, reason: str, actor: Actor) -> dict[Repository, str]:
    """A reason that was given in a private repository stays there."""
    shared = PRIVATE_REASON if source.is_private else reason
    return _for_each(twins, lambda twin: reject(twin, shared, actor, version=_version_as_read(twin)))


def snooze_twins(twins: Sequence[Pattern], until: datetime, actor: Actor) -> dict[Repository, str]:
    return _for_each(twins, lambda twin: snooze(twin, until, actor, version=_version_as_read(twin)))


def _version_as_read(twin: Pattern) -> int:
    """From when it was found undecided, so that a decision made since then stands."""
    promotion = promotion_of(twin)
    return promotion.version if promotion else 0


def _for_each(twins: Sequence[Pattern], decide: Callable[[Pattern], object]) -> dict[Repository, str]:
    """One repository's problem does not stop the others."""
    results = {}
    for twin in twins:
        try:
            decide(twin)
            results[twin.repository] = ""
        except DecisionError as error:
            results[twin.repository] = str(error)
    return results
