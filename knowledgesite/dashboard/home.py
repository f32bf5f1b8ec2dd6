from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from feedback.views.access import visible_repositories


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    is_first_run = not visible_repositories(request) and getattr(request.user, "is_superuser", False)
    return redirect("add_repository" if is_first_run else "inbox")
