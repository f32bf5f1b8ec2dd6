from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from feedback.models import Repository
from knowledgesite.web.common.access import scope_of


def one_repository(request: HttpRequest) -> Repository | None:
    """For a page that is about a single repository: the selected one, or the only one."""
    repositories = scope_of(request).repositories
    return repositories[0] if len(repositories) == 1 else None


def ask_for_repository(request: HttpRequest, title: str) -> HttpResponse:
    return render(request, "library/choose.html", {"title": title, "scope": scope_of(request)})
