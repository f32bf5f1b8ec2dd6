"""What findings are scored against: derived from the history, unless an administrator overrides it."""

import json

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from feedback.actors import audit
from feedback.library.profile import names_in
from feedback.library.service import library_of
from feedback.models import Role
from feedback.models.library import Library
from feedback.scheduling import run_soon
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
    form = OverridesForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_bound:
        actor = require_role(request, repository, Role.ADMINISTRATOR)
        if form.is_valid():
            with transaction.atomic():
                Library.objects.filter(pk=library_of(repository).pk).update(overrides=form.overrides())
                audit(actor, "changed the library's scoring", json.dumps(form.overrides()), repository)
                repository.mark_changed()
                run_soon(repository)
            messages.success(request, "Saved. The findings are being scored again.")
            return redirect(request.get_full_path())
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
        "sections": sections,
        "pr_count": library.derived.get("pr_count", 0),
        "can_change": repository.allows(request.user, Role.ADMINISTRATOR),
    }
    return render(request, "library/scoring.html", context)
