"""What the decision panel shows."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from feedback.models import Pattern, Repository, Role
from knowledgesite.web.common.access import posted_ids
from knowledgesite.web.patterns.forms import PREVIEWS, SNOOZE_DAYS, ChoiceForm, errors_of
from knowledgesite.web.patterns.place import form_query
from knowledgesite.web.patterns.targets import target_context
from knowledgesite.web.patterns.twins import decidable_twins, posted_wording
from promotions.decisions.obstacles import categories_to_offer, obstacle
from promotions.decisions.rules import possible_lines, retirement_edit
from promotions.models import Promotion, Via, Write
from promotions.proposals.service import Proposer, promotion_of
from promotions.rulefiles.diff import unified_diff
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.service import request_file
from promotions.states import Move, State


def panel_context(request: HttpRequest, pattern: Pattern, form: ChoiceForm | None = None) -> dict[str, Any]:
    promotion = promotion_of(pattern) or Promotion(repository=pattern.repository)
    proposer = Proposer(pattern)
    writes = list(promotion.writes.select_related("promotion")) if promotion.pk else []
    context: dict[str, Any] = {
        "pattern": pattern,
        "repository": pattern.repository,
        "promotion": promotion,
        "writes": writes,
        "is_sending": pattern.repository.is_connected and any(_is_on_its_way(write) for write in writes),
        "can_decide": pattern.repository.allows(request.user, Role.MAINTAINER),
        "can": {step.name.lower(): step.is_legal_from(promotion.state) for step in Move},
        "knows_files": proposer.snapshot.is_read,
        "by_pull_request": pattern.repository.approve_via == Via.PULL_REQUEST,
        "filter_query": form_query(request, pattern.pk),
        "snooze_days": SNOOZE_DAYS,
        "today": timezone.localdate(),
    }
    if context["can_decide"]:
        context |= _obstacle_context(promotion, pattern.repository) | {"possible_lines": possible_lines(promotion)}
    if Move.APPROVE.is_legal_from(promotion.state):
        form = form or ChoiceForm(pattern, proposer.default_choice())
        context["open_details"] = any(form[name].errors for name in ("reason", "scope", "assignee"))
        context["twins"] = decidable_twins(request, pattern)
        context["twin_rows"] = [_twin_row(request, pattern, twin) for twin in context["twins"]]
        context |= target_context(proposer) | preview_context(request, proposer, form)
    elif promotion.state in (State.LANDED, State.EDITED):
        try:
            context["retirement"] = unified_diff(retirement_edit(promotion))
        except RuleFileError as error:
            context["retirement_problem"] = str(error)
    return context


def preview_context(request: HttpRequest, proposer: Proposer, form: ChoiceForm) -> dict[str, Any]:
    kind = form["preview"].value() if form["preview"].value() in PREVIEWS else "diff"
    context: dict[str, Any] = {"form": form, "previews": PREVIEWS, "kind": kind, "pattern": proposer.pattern}
    context["knows_files"] = proposer.snapshot.is_read
    if form.is_bound and not form.is_valid():
        return context | {"problem": errors_of(form)}
    choice = form.choice if form.is_bound else proposer.default_choice()
    if proposer.pattern.quotation and not choice.rule:
        return context | {"is_unworded": True}
    if form.is_bound and request_file(proposer.pattern.repository, choice.custom_path):
        return context | {"is_fetching": True}
    try:
        if not (kind == Write.Kind.DISCUSSION and proposer.pattern.is_broad and not choice.rule):
            context["edit"] = proposer.edit(choice)
            context["patch"] = unified_diff(context["edit"], context=1)  # More would push the rule out of view.
        if kind != "diff":
            context["message"] = proposer.preview(kind, choice, request.user.get_username())
    except RuleFileError as error:
        context["problem"] = str(error)
    return context


def _twin_row(request: HttpRequest, pattern: Pattern, twin: Pattern) -> dict[str, Any]:
    """A twin's row in the panel, as it was last posted. A private repository's wording is not offered to others."""
    row = {"twin": twin, "version": (promotion_of(twin) or Promotion()).version}
    if f"twin-rule-{twin.pk}" in request.POST:
        return row | {"wording": posted_wording(request, twin.pk), "is_ticked": twin.pk in posted_ids(request, "twin")}
    return row | {"wording": twin if pattern.repository.is_private else None}


def _obstacle_context(promotion: Promotion, repository: Repository) -> dict[str, Any]:
    categories = categories_to_offer(repository)
    kinds = [Write.Kind.ISSUE, Write.Kind.PULL_REQUEST]
    if Move.DISCUSS.is_legal_from(promotion.state) and not categories:
        kinds.append(Write.Kind.DISCUSSION)
    obstacles = {kind.name.lower(): obstacle(repository, kind) for kind in kinds}
    causes = list(dict.fromkeys(filter(None, obstacles.values())))
    return {"obstacles": obstacles, "obstacle_causes": causes, "discussion_categories": categories}


def _is_on_its_way(write: Write) -> bool:
    return write.status in (Write.Status.WAITING, Write.Status.SENDING)
