"""The pages and buttons with which people start and correct a pattern."""

from collections.abc import Sequence

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from feedback.actors import Actor
from feedback.detect import corrections, journal, similar
from feedback.detect.journal import CorrectionError
from feedback.models import Comment, Marker, Pattern, Repository, Role
from feedback.wording import count
from knowledgesite.web.common.access import posted_ids, require_role, selected_repository, visible
from knowledgesite.web.common.last_action import named, report
from knowledgesite.web.patterns.finding import pattern_view
from knowledgesite.web.patterns.forms import NewPatternForm, RuleForm, errors_of
from knowledgesite.web.patterns.place import address_of, form_query
from promotions.decisions.triage import merge_patterns
from promotions.models import Promotion
from promotions.proposals.service import promotion_of
from promotions.states import State
from promotions.transitions import DecisionError


@require_POST
@pattern_view
def correct(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    actor, back = require_role(request, pattern.repository), address_of(request, pattern.pk)
    try:
        with transaction.atomic():
            corrections.require_unchanged(pattern, next(iter(posted_ids(request, "seen")), None))
            pattern, message = _apply(request, pattern, actor)
            correction = journal.corrections_of(pattern).last()
        report(request, message, back, corrected=correction)
    except (CorrectionError, DecisionError) as error:
        messages.error(request, f"{named(pattern)}: {error}")
    return redirect(address_of(request, pattern.pk))


def _apply(request: HttpRequest, pattern: Pattern, actor: Actor) -> tuple[Pattern, str]:
    """Returns the pattern to show next, and what to say."""
    posted, action, name = request.POST, request.POST.get("action"), named(pattern)
    if action == "category":
        corrections.set_pattern_category(pattern, posted.get("category", ""), actor)
        return pattern, f"Changed the category of {name} to {posted['category']}."
    if action == "kind":
        corrections.set_pattern_kind(pattern, posted.get("kind", ""), actor)
        return pattern, f"Changed the kind of {name} to “{Pattern.Kind(posted['kind']).label.lower()}”."
    if action == "reword":
        if not (form := RuleForm(posted)).is_valid():
            raise CorrectionError(errors_of(form))
        corrections.set_pattern_rule(pattern, form.cleaned_data["rule"], actor)
        return pattern, f"Reworded {name}"
    if action == "merge":
        other = pattern.repository.patterns.filter(pk__in=posted_ids(request, "other")).first()
        if other is None:
            raise CorrectionError("Choose the pattern to merge with.")
        expected = posted.get("outcome", State.UNDECIDED)
        return merge_patterns(other, pattern, actor, expected=expected), f"Merged {named(other)} with {name}"
    markers = list(pattern.repository.markers.filter(pk__in=posted_ids(request, "marker")))
    if action == "add":
        markers += map(corrections.marker_of, pattern.repository.comments.filter(pk__in=posted_ids(request, "comment")))
    if not markers:
        raise CorrectionError("Select at least one comment.")
    comments = count(len(markers), "comment")
    if action == "add":
        corrections.add_evidence(pattern, markers, actor)
        return pattern, f"Added {comments} to {name}"
    if action == "split":
        return corrections.split(pattern, markers, actor), f"Split {comments} off from {name}"
    if action == "remove":
        corrections.remove_evidence(pattern, markers, actor)
        return pattern, f"Removed {comments} from {name}"
    raise CorrectionError("That is not a correction that Precedent knows.")


@require_GET
@pattern_view
def related(request: HttpRequest, pattern: Pattern) -> HttpResponse:
    others = similar.similar_patterns(pattern, request.GET.get("find", ""))
    context = {
        "pattern": pattern,
        "markers": similar.similar_markers(pattern),
        "others": others,
        "merges": [(other, _decisions_on(pattern, other)) for other in others],
        "can_decide": pattern.repository.allows(request.user, Role.MAINTAINER),
        "filter_query": form_query(request, pattern.pk),
        "here": address_of(request, pattern.pk),
        "seen": journal.version_of(pattern),
    }
    is_fragment = request.headers.get("HX-Target") == "related"
    return render(request, "patterns/parts/related.html" if is_fragment else "patterns/related.html", context)


def _decisions_on(*patterns: Pattern) -> list[Promotion]:
    return [each for each in map(promotion_of, patterns) if each and each.state != State.UNDECIDED]


@require_http_methods(["GET", "POST"])
def new_pattern(request: HttpRequest) -> HttpResponse:
    repositories = Repository.objects.visible_to(request.user, Role.MAINTAINER)
    form = NewPatternForm(repositories, request.POST or None, initial={"repository": selected_repository(request)})
    if form.is_valid():
        return _start(request, form.cleaned_data["repository"], rule=form.cleaned_data["rule"])
    return render(request, "patterns/new.html", {"form": form, "can_decide": repositories.exists()})


@require_POST
def start_from_comment(request: HttpRequest, pk: int) -> HttpResponse:
    """Starts a pattern from the posted marker, or else from the whole comment."""
    comment = get_object_or_404(visible(request, Comment.objects.all()), pk=pk)
    require_role(request, comment.repository)
    try:
        marker = comment.markers.filter(key=request.POST.get("marker", "")).first()
        return _start(request, comment.repository, [marker or corrections.marker_of(comment)])
    except CorrectionError as error:
        messages.error(request, str(error))
        return redirect("feedback")


def _start(
    request: HttpRequest, repository: Repository, markers: Sequence[Marker] = (), rule: str = ""
) -> HttpResponse:
    """Points to the pattern that there is, asks about those that are alike, and otherwise starts one."""
    actor = require_role(request, repository)
    if existing := corrections.pattern_with(repository, markers, rule):
        messages.info(request, f"There is a pattern for that already: {named(existing)}")
        return redirect(existing)
    alike = [] if "separate" in request.POST else similar.patterns_like(repository, rule or markers[0].text)
    if alike:
        rows = [(pattern, journal.version_of(pattern), _decisions_on(pattern)) for pattern in alike]
        context = {"repository": repository, "rule": rule, "marker": next(iter(markers), None), "alike": rows}
        return render(request, "patterns/alike.html", context)
    pattern = corrections.start_from_markers(repository, markers, actor, rule)
    correction = journal.corrections_of(pattern).filter(started=pattern).first()
    report(request, f"Started the pattern {named(pattern)}", pattern.get_absolute_url(), corrected=correction)
    return redirect(pattern)
