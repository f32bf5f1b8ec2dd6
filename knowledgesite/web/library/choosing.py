from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from feedback.models import Repository
from knowledgesite.web.common.access import scope_of


def one_repository(request: HttpRequest) -> Repository | None:
    """The selected repository, or the only one, for a page that is about a single repository."""
    repositories = scope_of(request).repositories
    return repositories[0] if len(repositories) == 1 else None


def ask_for_repository(request: HttpRequest, title: str) -> HttpResponse:
    return render(request, "library/choose.html", {"title": title, "scope": scope_of(request)})
