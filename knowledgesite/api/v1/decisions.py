from datetime import datetime, timedelta
from typing import Annotated, Literal

from django.http import HttpRequest
from django.utils import timezone
from ninja import Body, Query, Router
from ninja.errors import HttpError, ValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from feedback import models
from feedback.actors import Actor
from feedback.schemas import one_of
from knowledgesite.api.v1.common import LARGEST_INTEGER, Id, Page, Scoped, paged, repositories_for
from knowledgesite.api.v1.patterns import find_pattern, show_pattern
from knowledgesite.web.common.access import require_role
from knowledgesite.web.patterns.forms import ChoiceForm
from promotions.decisions import rules, service
from promotions.listing import Pattern
from promotions.models import Event
from promotions.proposals.choice import MAX_RULE_CHARACTERS, Choice
from promotions.proposals.service import Proposer, promotion_of
from promotions.rulefiles.service import request_file
from promotions.rulefiles.targets import TARGETS
from promotions.states import Move, State

router = Router(tags=["decisions"])

Action = Annotated[str, one_of(*(move.name.lower() for move in Move))]
Route = Literal["issue", "pull-request"]


def _one_line(text: str) -> str:
    if "\0" in text:
        raise ValueError("It holds a NUL character")
    return " ".join(text.split())


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("It is empty")
    return text


Line = Annotated[str, Field(max_length=MAX_RULE_CHARACTERS), AfterValidator(_one_line)]


class NewDecision(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: int | None = Field(
        None, ge=0, le=LARGEST_INTEGER, description="The pattern's, as you saw it. If it has changed, you get a 409."
    )

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        raise NotImplementedError


class Proposal(NewDecision):
    """What is left out is as the pattern's page would offer it."""

    rule: Line | None = None
    target: Annotated[str, one_of(*TARGETS)] | None = None
    custom_path: Line | None = Field(None, description="The Markdown file, for the target `custom`.")
    reason: Line | None = Field(None, description="Written after the rule.")
    scope: list[Line] | None = Field(None, max_length=50, description="Globs of the paths that the rule applies to.")
    with_example: bool | None = None
    assignee: Line | None = Field(None, description="A GitHub login, or `copilot`.")

    def choice(self, pattern: models.Pattern) -> Choice:
        start = Proposer(pattern).default_choice()
        given = self.model_dump(exclude_none=True)
        data = dict(ChoiceForm(pattern, start).initial)
        if self.rule not in (None, start.rule):
            # The drafted reason belongs to the drafted wording, and so does a scope that would be worded into the line.
            data |= {"reason": ""} if TARGETS[self.target or start.target].takes_scope else {"reason": "", "scope": ""}
        if self.target:
            data["sharpen"] = ""
        if self.scope is not None:
            given["scope"] = ", ".join(self.scope)
        form = ChoiceForm(pattern, start, data | given)
        if form.is_valid() and self.custom_path and form.cleaned_data["target"] != "custom":
            form.add_error("custom_path", "This goes with the target `custom` only.")
        if form.errors:
            raise ValidationError([{"loc": (name,), "msg": errors[0]} for name, errors in form.errors.items()])
        if request_file(pattern.repository, form.choice.custom_path):
            raise HttpError(409, "Nothing was changed: that file is being fetched. Try again in a few seconds.")
        return form.choice


class Approve(Proposal):
    action: Literal["approve"]
    via: Route = "issue"

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        service.approve(pattern, self.choice(pattern), actor, self.via, version=self.version)


class Discuss(Proposal):
    action: Literal["discuss"]
    category: Line = Field("", max_length=100, description="An existing discussion category, if not the usual one.")

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        service.discuss(pattern, self.choice(pattern), actor, category=self.category, version=self.version)


class Reject(NewDecision):
    action: Literal["reject"]
    reason: Annotated[Line, AfterValidator(_not_blank)]

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        service.reject(pattern, self.reason, actor, version=self.version)


class Snooze(NewDecision):
    action: Literal["snooze"]
    days: int = Field(30, ge=1, le=365)

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        service.snooze(pattern, timezone.now() + timedelta(days=self.days), actor, version=self.version)


class Undo(NewDecision):
    """Takes back a rejection or a snooze, and any other decision for as long as nothing has gone to GitHub."""

    action: Literal["undo"]

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        promotion = promotion_of(pattern)
        take_back = rules.keep_rule if promotion and promotion.state == State.RETIRING else service.undo
        take_back(pattern, actor, version=self.version)


class Retire(NewDecision):
    action: Literal["retire"]
    reason: Line = ""
    via: Route = "issue"

    def apply(self, pattern: models.Pattern, actor: Actor) -> None:
        rules.retire(pattern, self.reason, actor, self.via, version=self.version)


AnyDecision = Annotated[Approve | Discuss | Reject | Snooze | Undo | Retire, Field(discriminator="action")]


class Decision(BaseModel):
    id: int
    repository: str
    pattern: int
    rule: str = Field(description="As it is worded now.")
    action: Action
    actor: str
    detail: str
    created_at: datetime


class DecisionFilters(Scoped):
    pattern: Id | None = None
    action: Action | None = None
    after: Id | None = Field(None, description="Only those with a higher id, for following what happens.")


@router.get("/decisions", response=Page[Decision])
def list_decisions(request: HttpRequest, filters: Query[DecisionFilters]) -> Page[Decision]:
    """What people decided and what Precedent saw follow from it, newest first."""
    events = Event.objects.filter(promotion__repository__in=repositories_for(request, filters.repo)).exclude(move="")
    if filters.pattern is not None:
        events = events.filter(promotion__pattern=filters.pattern)
    if filters.action:
        events = events.filter(move=filters.action.upper())
    if filters.after is not None:
        events = events.filter(pk__gt=filters.after)
    rows = events.select_related("promotion__repository", "promotion__pattern").order_by("-pk")
    return paged(request, filters, rows, _show)


@router.post("/patterns/{id}/decisions", response=Pattern)
def decide(request: HttpRequest, id: Id, body: Body[AnyDecision]) -> Pattern:
    """Does what the buttons do, and returns the pattern as it then stands. GitHub is written to in the background."""
    pattern = find_pattern(request, id)
    body.apply(pattern, require_role(request, pattern.repository).without_undo())
    return show_pattern(request, find_pattern(request, id))


def _show(event: Event) -> Decision:
    return Decision(
        id=event.pk,
        repository=event.promotion.repository.full_name,
        pattern=event.promotion.pattern_id,
        rule=str(event.promotion),
        action=event.move.lower(),
        actor=event.actor,
        detail=event.detail,
        created_at=event.created_at,
    )
