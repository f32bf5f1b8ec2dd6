"""The buttons of the decision panel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from feedback.actors import Actor
from feedback.models import Pattern
from feedback.text.cleaning import excerpt
from feedback.wording import count
from knowledgesite.web.common.access import posted_ids, require_role, visible
from knowledgesite.web.inbox import filter_query, posted_version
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
from knowledgesite.web.patterns.twins import decidable_twins, reject_elsewhere, report, snooze_elsewhere
from knowledgesite.web.patterns.views import neighbours, render_pattern, visible_pattern
from promotions.decisions import elsewhere, rules, service, triage
from promotions.listing import wording_of
from promotions.models import Promotion, Via, Write
from promotions.outbox import queue
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer
from promotions.rulefiles.diff import unified_diff
from promotions.transitions import DecisionError

F = TypeVar("F", bound=forms.Form)


@dataclass
class Decision:
    request: HttpRequest
    pattern: Pattern
    actor: Actor

    def __post_init__(self) -> None:
        self.version = posted_version(self.request, "version")
        # Found first, since deciding takes the pattern off the list.
        self.place = neighbours(self.request, self.pattern)

    def valid(self, form: F) -> F:
        if not form.is_valid():
            raise DecisionError(errors_of(form))
        return form

    def choice(self) -> Choice:
        return self.valid(choice_form(self.request, self.pattern)).choice

    def stay(self, message: str = "") -> HttpResponse:
        if message:
            messages.success(self.request, message)
        return redirect(self.pattern.get_absolute_url() + filter_query(self.request))

    def move_on(self, verb: str, promotion: Promotion) -> HttpResponse:
        """Redirects to the next pattern of the list, with a way back to this one."""
        if not (self.place.get("position") and self.place["next"]):
            return self.stay(f"{verb}.")
        message = f"{verb}: {excerpt(wording_of(promotion.pattern), 90)}"
        messages.success(self.request, message, extra_tags=self.pattern.get_absolute_url())
        return redirect(reverse("pattern", args=[self.place["next"]]) + filter_query(self.request))

    def approve(self, via: str = Via.ISSUE) -> HttpResponse:
        promotion = service.approve(self.pattern, self.choice(), self.actor, via, version=self.version)
        self._approve_twins(promotion.rule, via)
        return self.move_on("Approved", promotion) if self.pattern.repository.is_connected else self.stay("Approved.")

    def _approve_twins(self, rule: str, via: str) -> None:
        request = self.request
        requests = {
            pk: elsewhere.Request(
                posted_version(request, f"twin-version-{pk}"), " ".join(request.POST.get(f"twin-rule-{pk}", "").split())
            )
            for pk in posted_ids(request, "twin")
        }
        twins = decidable_twins(request, self.pattern)
        results = elsewhere.approve_twins(twins, requests, self.pattern.repository, rule, self.actor, via)
        report(request, "approved", results)
        if missed := len(requests) - len(results):
            messages.error(request, f"Left alone in {count(missed, 'repository', 'repositories')}: decided meanwhile.")

    def open_pull_request(self) -> HttpResponse:
        return self.approve(Via.PULL_REQUEST)

    def discuss(self) -> HttpResponse:
        category = self.valid(CategoryForm(self.request.POST)).cleaned_data["category"]
        promotion = service.discuss(self.pattern, self.choice(), self.actor, category=category, version=self.version)
        return self.move_on("Put up for discussion", promotion) if self.pattern.repository.is_connected else self.stay()

    def reject(self) -> HttpResponse:
        why = self.valid(RejectForm(self.request.POST)).cleaned_data["why"]
        promotion = service.reject(self.pattern, why, self.actor, version=self.version)
        report(self.request, "rejected", reject_elsewhere(self.request, self.pattern, why))
        return self.move_on("Rejected", promotion)

    def snooze(self) -> HttpResponse:
        until = self.valid(SnoozeForm(self.request.POST)).until
        promotion = service.snooze(self.pattern, until, self.actor, version=self.version)
        report(self.request, "snoozed", snooze_elsewhere(self.request, self.pattern, until))
        return self.move_on("Snoozed", promotion)

    def undo(self) -> HttpResponse:
        service.undo(self.pattern, self.actor, version=self.version)
        return self.stay("Undone.")

    def patch(self) -> HttpResponse:
        edit = service.take_patch(self.pattern, self.choice(), self.actor, version=self.version)
        disposition = f'attachment; filename="rule-{self.pattern.fingerprint}.patch"'
        return HttpResponse(
            unified_diff(edit), "text/x-diff; charset=utf-8", headers={"Content-Disposition": disposition}
        )

    def override(self) -> HttpResponse:
        service.override_blockers(self.pattern, self.actor)
        return self.stay("It goes ahead without waiting.")

    def retire(self) -> HttpResponse:
        data = self.valid(RetireForm(self.request.POST)).cleaned_data
        rules.retire(self.pattern, data["why"], self.actor, data["via"], version=self.version)
        return self.stay()

    def keep(self) -> HttpResponse:
        rules.keep_rule(self.pattern, self.actor, version=self.version)
        return self.stay("The rule stays.")

    def record(self) -> HttpResponse:
        moment = self.valid(DateForm(self.request.POST)).cleaned_data["date"]
        rules.record_by_hand(self.pattern, moment, self.actor, version=self.version)
        return self.stay("Recorded.")

    def point(self) -> HttpResponse:
        rules.point_at_line(self.pattern, self.request.POST.get("line", ""), self.actor, version=self.version)
        return self.stay("Precedent follows that line from now on.")

    def assign(self) -> HttpResponse:
        owner = get_user_model().objects.filter(pk__in=posted_ids(self.request, "owner")).first()
        triage.assign(self.pattern, owner, self.actor, seen=next(iter(posted_ids(self.request, "seen")), None))
        return self.stay()

    def note(self) -> HttpResponse:
        triage.add_note(self.pattern, self.valid(NoteForm(self.request.POST)).cleaned_data["note"], self.actor)
        return self.stay()


ACTIONS: dict[str, Callable[[Decision], HttpResponse]] = {
    "approve": Decision.approve,
    "pull-request": Decision.open_pull_request,
    "discuss": Decision.discuss,
    "reject": Decision.reject,
    "snooze": Decision.snooze,
    "undo": Decision.undo,
    "patch": Decision.patch,
    "override": Decision.override,
    "retire": Decision.retire,
    "keep": Decision.keep,
    "record": Decision.record,
    "point": Decision.point,
    "assign": Decision.assign,
    "note": Decision.note,
}


def choice_form(request: HttpRequest, pattern: Pattern) -> ChoiceForm:
    return ChoiceForm(pattern, Proposer(pattern).default_choice(), request.POST)


@require_POST
def decide(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    pattern = visible_pattern(request, pk)
    decision = Decision(request, pattern, require_role(request, pattern.repository))
    try:
        return ACTIONS[action](decision)
    except DecisionError as error:
        # The page comes back as it now stands, with whatever the person had typed.
        pattern = visible_pattern(request, pk)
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
