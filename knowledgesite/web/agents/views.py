"""The page that connects a coding agent to the MCP server."""

from itertools import count
from typing import cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from knowledgesite.accounts.models import User
from knowledgesite.web.accounts.api_tokens import issue_token
from knowledgesite.web.agents.snippets import checklist_line, snippets_for
from knowledgesite.web.common.access import decidable_ids, scope_of
from knowledgesite.web.patterns.forms import OneLineField

PLACEHOLDER = "YOUR_TOKEN"


class AgentTokenForm(forms.Form):
    name = OneLineField(max_length=100, help_text="So that you know which one to revoke.")
    can_write = forms.BooleanField(
        label="Also let it answer the reading questions",
        required=False,
        help_text="That takes a token that may write. No tool here approves a rule, but the REST API would take "
        "decisions from it in your name, so revoke it when the reading is done.",
    )


@never_cache
@require_http_methods(["GET", "POST"])
def connect(request: HttpRequest) -> HttpResponse:
    repositories = scope_of(request).repositories
    form = AgentTokenForm(request.POST if request.method == "POST" else None, initial={"name": _free_name(request)})
    if not decidable_ids(request):
        del form.fields["can_write"]
    secret = issue_token(request, form)
    address = request.build_absolute_uri(reverse("mcp"))
    context = {
        "form": form,
        "secret": secret,
        "placeholder": PLACEHOLDER,
        "address": address,
        "snippets": snippets_for(address, secret or PLACEHOLDER),
        "line": checklist_line(repositories[0].full_name if len(repositories) == 1 else ""),
    }
    return render(request, "agents/connect.html", context)


def _free_name(request: HttpRequest) -> str:
    taken = set(cast(User, request.user).api_tokens.values_list("name", flat=True))
    names = (f"Coding agent {number}" if number > 1 else "Coding agent" for number in count(1))
    return next(name for name in names if name not in taken)
