"""The buttons of the decision panel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from feedback.actors import Actor
from feedback.models import Pattern
from knowledgesite.web.common.access import posted_ids, posted_version, require_role, visible
from knowledgesite.web.common.last_action import named, report
from knowledgesite.web.patterns.finding import current_pattern, pattern_view, typed_words
from knowledgesite.web.patterns.forms import (
    CategoryForm,
    ChoiceForm,
    DateForm,
    NoteForm,
    RejectForm,
    RetireForm,
    SnoozeForm,
    errors_of,
)
from knowledgesite.web.patterns.place import (
    address_of,
    inbox_address,
    is_beside_list,
    listed_ids,
    nearest_remaining,
    neighbours,
)
from knowledgesite.web.patterns.twins import propose_elsewhere, reject_elsewhere, snooze_elsewhere, sum_up
from knowledgesite.web.patterns.views import render_pattern
from promotions.decisions import rules, service, triage
from promotions.decisions.elsewhere import DISCUSS, Results
from promotions.models import Promotion, Via, Write
from promotions.outbox import queue
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer
from promotions.rulefiles.diff import unified_diff
from promotions.transitions import Conflict, DecisionError

F = TypeVar("F", bound=forms.Form)


@dataclass
class PanelActions:
    request: HttpRequest
    pattern: Pattern
    actor: Actor

    def __post_init__(self) -> None:
        self.version = posted_version(self.request, "version")
        # Found first, since deciding takes the pattern off the list.
        self.listed = listed_ids(self.request)

    def valid(self, form: F) -> F:
        if not form.is_valid():
            raise DecisionError(errors_of(form))
        return form

    def choice(self) -> Choice:
        return self.valid(choice_form(self.request, self.pattern)).choice

    def stay(self, verb: str, *decided: Promotion) -> HttpResponse:
        here = address_of(self.request, self.pattern.pk)
        report(self.request, f"{verb} {named(self.pattern)}", here, decided=decided)
        return redirect(here)

    def move_on(self, verb: str, promotion: Promotion, elsewhere: Results, *, has_text: bool = False) -> HttpResponse:
        """Redirects to the next pattern of the list. A pattern's own page stays if it has a text to copy."""
        request, pk = self.request, self.pattern.pk
        twins, also = sum_up(request, verb, elsewhere)
        message = f"{verb.capitalize()} {named(promotion.pattern)}{also}"
        report(request, message, address_of(request, pk), decided=[promotion, *twins])
        if is_beside_list(request):
            return redirect(inbox_address(request, nearest_remaining(request, self.listed, [pk])))
        following = neighbours(self.listed, pk)["next"] if pk in self.listed and not has_text else None
        return redirect(address_of(request, following or pk))

    def approve(self, via: str = Via.ISSUE) -> HttpResponse:
        choice = self.choice()
        promotion = service.approve(self.pattern, choice, self.actor, via, version=self.version)
        elsewhere = propose_elsewhere(self.request, self.pattern, choice, via)
        return self.move_on("approved", promotion, elsewhere, has_text=not self.pattern.repository.is_connected)

    def open_pull_request(self) -> HttpResponse:
        return self.approve(Via.PULL_REQUEST)

    def discuss(self) -> HttpResponse:
        category, choice = self.valid(CategoryForm(self.request.POST)).cleaned_data["category"], self.choice()
        promotion = service.discuss(self.pattern, choice, self.actor, category=category, version=self.version)
        elsewhere = propose_elsewhere(self.request, self.pattern, choice, DISCUSS)
        has_text = not self.pattern.repository.is_connected
        return self.move_on("put up for discussion", promotion, elsewhere, has_text=has_text)

    def reject(self) -> HttpResponse:
        why = self.valid(RejectForm(self.request.POST)).cleaned_data["why"]
        promotion = service.reject(self.pattern, why, self.actor, version=self.version)
        return self.move_on("rejected", promotion, reject_elsewhere(self.request, self.pattern, why))

    def snooze(self) -> HttpResponse:
        """What was typed in the panel is kept for when it comes back. An untouched draft is left free to improve."""
        until = self.valid(SnoozeForm(self.request.POST)).until
        choice = self.choice() if "target" in self.request.POST else None
        is_edited = choice != Proposer(self.pattern).default_choice()
        with transaction.atomic():
            promotion = service.snooze(self.pattern, until, self.actor, version=self.version)
            if choice and is_edited:
                triage.keep_wording(promotion, choice)
        return self.move_on("snoozed", promotion, snooze_elsewhere(self.request, self.pattern, until))

    def undo(self) -> HttpResponse:
        service.undo(self.pattern, self.actor, version=self.version)
        return self.stay("Put back")

    def patch(self) -> HttpResponse:
        edit = service.take_patch(self.pattern, self.choice(), self.actor, version=self.version)
        disposition = f'attachment; filename="rule-{self.pattern.fingerprint}.patch"'
        return HttpResponse(
            unified_diff(edit), "text/x-diff; charset=utf-8", headers={"Content-Disposition": disposition}
        )

    def override(self) -> HttpResponse:
        service.override_blockers(self.pattern, self.actor)
        return self.stay("No longer waiting to send")

    def retire(self) -> HttpResponse:
        data = self.valid(RetireForm(self.request.POST)).cleaned_data
        promotion = rules.retire(self.pattern, data["why"], self.actor, data["via"], version=self.version)
        return self.stay("Retiring", promotion)

    def keep(self) -> HttpResponse:
        rules.keep_rule(self.pattern, self.actor, version=self.version)
        return self.stay("Kept")

    def record(self) -> HttpResponse:
        moment = self.valid(DateForm(self.request.POST)).cleaned_data["date"]
        rules.record_by_hand(self.pattern, moment, self.actor, version=self.version)
        return self.stay("Recorded the date for")

    def point(self) -> HttpResponse:
        rules.point_at_line(self.pattern, self.request.POST.get("line", ""), self.actor, version=self.version)
        return self.stay("Now following that line for")

    def assign(self) -> HttpResponse:
        owner = get_user_model().objects.filter(pk__in=posted_ids(self.request, "owner")).first()
        triage.assign(self.pattern, owner, self.actor, seen=next(iter(posted_ids(self.request, "seen")), None))
        return self.stay(f"Assigned to {owner}:" if owner else "Unassigned")

    def note(self) -> HttpResponse:
        triage.add_note(self.pattern, self.valid(NoteForm(self.request.POST)).cleaned_data["note"], self.actor)
        return self.stay("Added a note to")


ACTIONS: dict[str, Callable[[PanelActions], HttpResponse]] = {
    "approve": PanelActions.approve,
    "pull-request": PanelActions.open_pull_request,
    "discuss": PanelActions.discuss,
    "reject": PanelActions.reject,
    "snooze": PanelActions.snooze,
    "undo": PanelActions.undo,
    "patch": PanelActions.patch,
    "override": PanelActions.override,
    "retire": PanelActions.retire,
    "keep": PanelActions.keep,
    "record": PanelActions.record,
    "point": PanelActions.point,
    "assign": PanelActions.assign,
    "note": PanelActions.note,
}


def choice_form(request: HttpRequest, pattern: Pattern) -> ChoiceForm:
    return ChoiceForm(pattern, Proposer(pattern).default_choice(), request.POST)


@require_POST
@pattern_view
def decide(request: HttpRequest, pattern: Pattern, action: str) -> HttpResponse:
    decision = PanelActions(request, pattern, require_role(request, pattern.repository))
    try:
        return ACTIONS[action](decision)
    except DecisionError as error:
        # The page comes back as it now stands, with whatever the person had typed.
        pattern = current_pattern(request, pattern.pk) or pattern
        if is_beside_list(request):
            messages.error(
                request, f"{named(pattern)}: {error}{typed_words(request) if isinstance(error, Conflict) else ''}"
            )
            return redirect(address_of(request, pattern.pk))
        form = choice_form(request, pattern) if "target" in request.POST else None
        return render_pattern(request, pattern, form, error=str(error), typed=request.POST)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    write = get_object_or_404(visible(request, Write.objects.all()), pk=pk)
    require_role(request, write.repository)
    queue.retry(Write.objects.filter(pk=pk))
    return redirect(write.promotion or write.repository)


@require_POST
def give_up(request: HttpRequest, pk: int) -> HttpResponse:
    """Cancels a comment or a closing that GitHub keeps refusing, and that would hold up those after it."""
    write = get_object_or_404(visible(request, Write.objects.all()), pk=pk)
    actor = require_role(request, write.repository)
    queue.give_up(Write.objects.filter(pk=pk), f"{actor.name} gave up on it.")
    return redirect(write.promotion or write.repository)
