from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from knowledgesite.web.library.choosing import ask_for_repository, one_repository
from promotions.guidance import DEFAULT_BUDGET, SMALLEST_BUDGET, GuidanceError, as_prompt, guidance_for


class GuidanceForm(forms.Form):
    paths = forms.CharField(
        label="Files or folders",
        required=False,
        help_text="One to a line, from the root of the repository.",
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
    )
    pr = forms.IntegerField(label="Or a PR's number", required=False, min_value=1, max_value=2**31 - 1)
    budget = forms.IntegerField(
        label="Prompt's characters",
        required=False,
        min_value=SMALLEST_BUDGET,
        widget=forms.NumberInput({"placeholder": DEFAULT_BUDGET}),
    )


@require_GET
def guidance(request: HttpRequest) -> HttpResponse:
    if (repository := one_repository(request)) is None:
        return ask_for_repository(request, "What applies")
    form = GuidanceForm(request.GET if "paths" in request.GET or "pr" in request.GET else None)
    context: dict[str, Any] = {"repository": repository, "form": form}
    if form.is_valid():
        typed = form.cleaned_data
        try:
            found = guidance_for(repository, typed["paths"].splitlines(), typed["pr"])
        except GuidanceError as error:
            form.add_error(None, str(error))
        else:
            budget = typed["budget"] or DEFAULT_BUDGET
            context |= {
                "guidance": found,
                "budget": budget,
                "prompt": as_prompt(found, budget),
                "withheld": sum(not entry.is_for_agents for entry in (*found.entries, *found.nearby)),
            }
    return render(request, "library/guidance.html", context)
