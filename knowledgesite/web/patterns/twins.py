"""Carries a decision that was posted for one pattern over to the same request in other repositories."""

from datetime import datetime

from django.contrib import messages
from django.http import HttpRequest

from feedback.actors import Actor
from feedback.models import Pattern, Repository, Role
from feedback.wording import count, listing
from knowledgesite.web.common.access import posted_ids, posted_version
from promotions.decisions import elsewhere
from promotions.decisions.elsewhere import Results
from promotions.models import Promotion
from promotions.proposals.choice import Choice

MOST_NAMED = 5


def decidable_twins(request: HttpRequest, pattern: Pattern) -> list[Pattern]:
    return elsewhere.undecided_twins(pattern, Repository.objects.visible_to(request.user, Role.MAINTAINER))


def posted_wording(request: HttpRequest, twin_id: int) -> elsewhere.TwinWording:
    rule, reason = (" ".join(request.POST.get(f"twin-{name}-{twin_id}", "").split()) for name in ("rule", "reason"))
    return elsewhere.TwinWording(posted_version(request, f"twin-version-{twin_id}"), rule, reason)


def propose_elsewhere(request: HttpRequest, pattern: Pattern, choice: Choice, way: str) -> Results:
    """Proposes the pattern's twins in the repositories that the form ticked."""
    requests = {pk: posted_wording(request, pk) for pk in posted_ids(request, "twin")}
    twins, actor = decidable_twins(request, pattern), Actor.of(request.user)
    results = elsewhere.propose_twins(twins, requests, pattern.repository, choice, actor, way)
    if missed := len(requests) - len(results):
        messages.error(request, f"Left alone in {count(missed, 'repository', 'repositories')}: decided meanwhile.")
    return results


def reject_elsewhere(request: HttpRequest, pattern: Pattern, reason: str) -> Results:
    """Rejects the pattern's twins, if the form asked for that."""
    twins = decidable_twins(request, pattern) if "reject" in request.POST.getlist("elsewhere") else []
    return elsewhere.reject_twins(twins, pattern.repository, reason, Actor.of(request.user))


def snooze_elsewhere(request: HttpRequest, pattern: Pattern, until: datetime) -> Results:
    """Snoozes the pattern's twins, if the form asked for that."""
    twins = decidable_twins(request, pattern) if "snooze" in request.POST.getlist("elsewhere") else []
    return elsewhere.snooze_twins(twins, until, Actor.of(request.user))


def sum_up(request: HttpRequest, verb: str, *results: Results) -> tuple[list[Promotion], str]:
    """Shows each repository's problem. Returns what was decided, and a sentence that says where."""
    done = []
    for repository, outcome in (each for result in results for each in result.items()):
        if isinstance(outcome, str):
            messages.error(request, f"{repository}: {outcome}")
        else:
            done.append(outcome)
    names = sorted({str(promotion.repository) for promotion in done})
    where = listing(names) if 0 < len(names) <= MOST_NAMED else count(len(names), "repository", "repositories")
    return done, f" Also {verb} in {where}." if done else ""
