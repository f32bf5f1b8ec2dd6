"""What findings are scored against: derived from the history, unless an administrator overrides it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from feedback.library.decisions import LibraryError, override_scoring, version_of_scoring
from feedback.library.profile import names_in
from feedback.models import Role
from feedback.models.library import Library
from knowledgesite.web.common.access import require_role
from knowledgesite.web.library.choosing import ask_for_repository, one_repository
from knowledgesite.web.library.forms import OverridesForm, as_typed

SECTIONS = {
    "hot_paths": ("15 points", "The busiest fifth of the files, and busy folders whose work is spread over many."),
    "core_domains": ("10 points", "Folders with at least a fifth as many PRs as the busiest one."),
    "seniors": ("5 points", "People who gave feedback on at least a quarter as many PRs as the busiest reviewer."),
    "experts": ("5 points", "Up to three people who each gave feedback on a quarter or more of a folder's PRs."),
}


@require_http_methods(["GET", "POST"])
def scoring(request: HttpRequest) -> HttpResponse:
    if (repository := one_repository(request)) is None:
        return ask_for_repository(request, "Scoring")
    library = Library.objects.filter(repository=repository).first() or Library()
    initial = {name: as_typed(names) for name, names in library.overrides.items()}
    seen = {"seen": version_of_scoring(library)}
    form = OverridesForm(request.POST if request.method == "POST" else None, initial=initial | seen)
    if form.is_bound:
        actor = require_role(request, repository, Role.ADMINISTRATOR)
        if form.is_valid():
            try:
                override_scoring(repository, form.overrides(), actor, form.cleaned_data["seen"])
                messages.success(request, "Saved. The findings are being scored again.")
                return redirect(request.get_full_path())
            except LibraryError as error:
                # What was typed stays in the form, beside the saved lists, and a second save goes through.
                form.data = request.POST.dict() | seen
                form.add_error(None, f"{error} Theirs are shown below. Save again to replace them with yours.")
    derived = names_in(library.derived)
    sections = [
        {
            "name": name,
            "field": form[name],
            "points": points,
            "method": method,
            "derived": library.derived.get(name, []),
            "derived_as_typed": as_typed(derived[name]),
            "override": initial.get(name),
        }
        for name, (points, method) in SECTIONS.items()
    ]
    context = {
        "repository": repository,
        "form": form,
        "sections": sections,
        "pr_count": library.derived.get("pr_count", 0),
        "can_change": repository.allows(request.user, Role.ADMINISTRATOR),
    }
    return render(request, "library/scoring.html", context)
