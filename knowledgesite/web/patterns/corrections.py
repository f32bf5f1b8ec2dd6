"""The pages and buttons with which people correct a pattern."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from feedback.actors import Actor
from feedback.detect import corrections, similar
from feedback.detect.corrections import CorrectionError
from feedback.models import Pattern, Repository, Role
from feedback.wording import count
from knowledgesite.web.common.access import posted_ids, require_role, selected_repository
from knowledgesite.web.inbox import filter_query
from knowledgesite.web.patterns.forms import NewPatternForm
from knowledgesite.web.patterns.views import visible_pattern
from promotions.decisions.triage import merge_patterns
from promotions.transitions import DecisionError


@require_POST
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    pattern = visible_pattern(request, pk)
    actor = require_role(request, pattern.repository)
    try:
        with transaction.atomic():
            pattern, message = _apply(request, pattern, actor)
        messages.success(request, message)
    except (CorrectionError, DecisionError) as error:
        messages.error(request, str(error))
    return redirect(pattern.get_absolute_url() + filter_query(request))


def _apply(request: HttpRequest, pattern: Pattern, actor: Actor) -> tuple[Pattern, str]:
    """Returns the pattern to show next, and what to say."""
    repository, action = pattern.repository, request.POST.get("action")
    if action == "category":
        corrections.set_pattern_category(pattern, request.POST.get("category", ""), actor)
        return pattern, "The category has been changed."
    if action == "kind":
        corrections.set_pattern_kind(pattern, request.POST.get("kind", ""), actor)
        return pattern, "The kind has been changed."
    if action == "merge":
        other = repository.patterns.filter(pk__in=posted_ids(request, "other")).first()
        if other is None:
            raise CorrectionError("Choose the pattern to merge with.")
        return merge_patterns(other, pattern, actor), "The two patterns are now one."
    markers = list(repository.markers.filter(pk__in=posted_ids(request, "marker")))
    if not markers:
        raise CorrectionError("Select at least one comment.")
    comments = count(len(markers), "comment")
    if action == "add":
        corrections.add_evidence(pattern, markers, actor)
        return pattern, f"Added {comments} to the evidence."
    if action == "split":
        return corrections.split(pattern, markers, actor), f"This new pattern has the {comments} that you split off."
    if action == "remove":
        corrections.remove_evidence(pattern, markers, actor)
        return pattern, f"Removed {comments}. To undo that, look under Similar comments."
    raise CorrectionError("That is not a correction that Precedent knows.")


@require_GET
def related(request: HttpRequest, pk: int) -> HttpResponse:
    pattern = visible_pattern(request, pk)
    context = {
        "pattern": pattern,
        "markers": similar.similar_markers(pattern),
        "others": similar.similar_patterns(pattern, request.GET.get("find", "")),
        "can_decide": pattern.repository.allows(request.user, Role.MAINTAINER),
        "filter_query": filter_query(request),
    }
    is_fragment = request.headers.get("HX-Target") == "related"
    return render(request, "patterns/parts/related.html" if is_fragment else "patterns/related.html", context)


@require_http_methods(["GET", "POST"])
def new_pattern(request: HttpRequest) -> HttpResponse:
    repositories = Repository.objects.visible_to(request.user, Role.MAINTAINER)
    form = NewPatternForm(repositories, request.POST or None, initial={"repository": selected_repository(request)})
    if form.is_valid():
        repository = form.cleaned_data["repository"]
        return redirect(
            corrections.start_from_rule(repository, form.cleaned_data["rule"], require_role(request, repository))
        )
    return render(request, "patterns/new.html", {"form": form, "can_decide": repositories.exists()})
