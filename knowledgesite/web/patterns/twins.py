"""Carries a decision that was posted for one pattern over to the same request in other repositories."""

from collections.abc import Mapping
from datetime import datetime

from django.contrib import messages
from django.http import HttpRequest

from feedback.actors import Actor
from feedback.models import Pattern, Repository, Role
from feedback.wording import count, listing
from promotions.decisions import elsewhere

MOST_NAMED = 5


def decidable_twins(request: HttpRequest, pattern: Pattern) -> list[Pattern]:
    return elsewhere.undecided_twins(pattern, Repository.objects.visible_to(request.user, Role.MAINTAINER))


def reject_elsewhere(request: HttpRequest, pattern: Pattern, reason: str) -> dict[Repository, str]:
    """Only if the form asked for that."""
    twins = decidable_twins(request, pattern) if "reject" in request.POST.getlist("elsewhere") else []
    return elsewhere.reject_twins(twins, pattern.repository, reason, Actor.of(request.user))


def snooze_elsewhere(request: HttpRequest, pattern: Pattern, until: datetime) -> dict[Repository, str]:
    """Only if the form asked for that."""
    twins = decidable_twins(request, pattern) if "snooze" in request.POST.getlist("elsewhere") else []
    return elsewhere.snooze_twins(twins, until, Actor.of(request.user))


def report(request: HttpRequest, verb: str, *results: Mapping[Repository, str]) -> None:
    """Each result gives a repository's problem, or "" where all went well."""
    outcomes = [each for result in results for each in result.items()]
    for repository, problem in outcomes:
        if problem:
            messages.error(request, f"{repository}: {problem}")
    if done := sorted({str(repository) for repository, problem in outcomes if not problem}):
        where = listing(done) if len(done) <= MOST_NAMED else count(len(done), "repository", "repositories")
        messages.success(request, f"Also {verb} in {where}.")
