"""Decides on the rows that are ticked in the Inbox."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from feedback.actors import Actor
from feedback.models import Pattern
from knowledgesite.web.common.access import (
    ids_in,
    posted_ids,
    posted_version,
    require_maintainer,
    require_role,
    visible,
)
from knowledgesite.web.common.last_action import named, report
from knowledgesite.web.patterns.finding import typed_words
from knowledgesite.web.patterns.forms import ChoiceForm, RejectForm, SnoozeForm, errors_of
from knowledgesite.web.patterns.place import filter_query, inbox_address, listed_ids, nearest_remaining
from knowledgesite.web.patterns.twins import reject_elsewhere, snooze_elsewhere, sum_up
from promotions.decisions import service
from promotions.decisions.elsewhere import Results
from promotions.models import Promotion, Via
from promotions.proposals.service import Proposer, promotion_of
from promotions.rulefiles.records import RuleFileError
from promotions.states import Move
from promotions.transitions import DecisionError, conflict


@dataclass(frozen=True)
class _Action:
    verb: str
    decide: Callable[[Pattern, Actor, int], Promotion]
    decide_elsewhere: Callable[[Pattern], Results]


@dataclass(frozen=True)
class _Wording:
    """One pattern on the page that shows what is about to be approved."""

    pattern: Pattern
    version: int
    form: ChoiceForm
    problem: str
    warnings: tuple[str, ...]


@require_POST
def bulk(request: HttpRequest) -> HttpResponse:
    """Snoozes or rejects the ticked patterns, except those that a colleague has decided on meanwhile."""
    patterns, action = _decidable(request, posted_ids(request, "pattern")), _action(request)
    if patterns and request.POST.get("action") == "approve":
        query = urlencode({"pattern": [pattern.pk for pattern in patterns]}, doseq=True)
        return redirect(f"{reverse('bulk_approve')}?{query}{filter_query(request).replace('?', '&', 1)}")
    if action is None or not patterns:
        messages.error(request, "To reject, give a reason." if patterns else "Select at least one pattern.")
        return redirect(inbox_address(request, patterns[0].pk if patterns else None))
    before, done = listed_ids(request), []
    for pattern in patterns:
        try:
            done.append(
                action.decide(pattern, Actor.of(request.user), posted_version(request, f"version-{pattern.pk}"))
            )
        except DecisionError as error:
            messages.error(request, f"{named(pattern)}: {error}")
    # Last, since two of the selected may be each other's twins.
    _report(request, action.verb, done, *(action.decide_elsewhere(promotion.pattern) for promotion in done))
    return redirect(inbox_address(request, nearest_remaining(request, before, [pattern.pk for pattern in patterns])))


@require_http_methods(["GET", "POST"])
def approve(request: HttpRequest) -> HttpResponse:
    """Shows the wordings, and then approves them. Those that cannot be approved are shown again, with the cause."""
    require_maintainer(request)
    is_posted = request.method == "POST"
    ids, before = ids_in(request.POST if is_posted else request.GET, "pattern"), listed_ids(request)
    problems = _approve_each(request, ids) if is_posted else dict.fromkeys(ids, "")
    wordings = []
    for pattern in _decidable(request, list(problems)):
        promotion = promotion_of(pattern) or Promotion()
        if Move.APPROVE.is_legal_from(promotion.state):
            wordings.append(_wording(request, pattern, promotion.version, problems[pattern.pk]))
        else:
            messages.error(request, f"{named(pattern)}: {conflict(promotion)}{typed_words(request, f'{pattern.pk}-')}")
    if not wordings:
        return redirect(inbox_address(request, nearest_remaining(request, before, ids)))
    repositories = {each.pattern.repository for each in wordings}
    context = {
        "wordings": wordings,
        "repositories": repositories,
        "is_connected": any(repository.is_connected for repository in repositories),
        "by_pull_request": all(repository.approve_via == Via.PULL_REQUEST for repository in repositories),
        "filter_query": filter_query(request),
        "back": inbox_address(request, wordings[0].pattern.pk),
    }
    return render(request, "inbox/approve.html", context, status=400 if is_posted else 200)


def _decidable(request: HttpRequest, ids: list[int]) -> list[Pattern]:
    found = visible(request, Pattern.objects.current().select_related("repository", "promotion")).in_bulk(ids)
    for repository in {pattern.repository for pattern in found.values()}:
        require_role(request, repository)
    for pk in set(ids) - found.keys():
        messages.error(
            request, f"A pattern was left out, as it has been merged or regrouped.{typed_words(request, f'{pk}-')}"
        )
    return [found[pk] for pk in dict.fromkeys(ids) if pk in found]


def _action(request: HttpRequest) -> _Action | None:
    snooze, reject = SnoozeForm(request.POST), RejectForm(request.POST)
    if snooze.is_valid():
        return _Action(
            "snoozed",
            lambda pattern, actor, version: service.snooze(pattern, snooze.until, actor, version=version),
            lambda pattern: snooze_elsewhere(request, pattern, snooze.until),
        )
    if reject.is_valid():
        reason = reject.cleaned_data["why"]
        return _Action(
            "rejected",
            lambda pattern, actor, version: service.reject(pattern, reason, actor, version=version),
            lambda pattern: reject_elsewhere(request, pattern, reason),
        )
    return None


def _approve_each(request: HttpRequest, ids: list[int]) -> dict[int, str]:
    """Returns the problem of each pattern that was not approved."""
    via = Via.PULL_REQUEST if request.POST.get("via") == Via.PULL_REQUEST else Via.ISSUE
    done, problems = [], {}
    for pattern in _decidable(request, ids):
        form = ChoiceForm(pattern, Proposer(pattern).default_choice(), request.POST, prefix=str(pattern.pk))
        try:
            if not form.is_valid():
                raise DecisionError(errors_of(form))
            version = posted_version(request, f"version-{pattern.pk}")
            done.append(service.approve(pattern, form.choice, Actor.of(request.user), via, version=version))
        except DecisionError as error:
            problems[pattern.pk] = str(error)
    _report(request, "approved", done)
    return problems


def _wording(request: HttpRequest, pattern: Pattern, version: int, problem: str) -> _Wording:
    proposer = Proposer(pattern)
    choice = proposer.default_choice()
    form = ChoiceForm(pattern, choice, request.POST or None, prefix=str(pattern.pk))
    try:
        warnings = tuple(proposer.edit(choice).warnings) if choice.rule and not form.is_bound else ()
    except RuleFileError as error:
        warnings = (str(error),)
    return _Wording(pattern, version, form, problem, warnings)


def _report(request: HttpRequest, verb: str, done: list[Promotion], *results: Results) -> None:
    twins, also = sum_up(request, verb, *results)
    if done:
        message = f"{verb.capitalize()} {named(*(promotion.pattern for promotion in done))}{also}"
        report(request, message, inbox_address(request, done[0].pattern_id), decided=[*done, *twins])
