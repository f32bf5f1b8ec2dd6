"""Finds the pattern that an address names, also after it has been merged or regrouped."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from feedback.detect.successors import successor_of
from feedback.models import FormerPattern, Pattern
from knowledgesite.web.common.access import visible
from knowledgesite.web.patterns.place import address_of, inbox_address


def current_pattern(request: HttpRequest, pk: int) -> Pattern | None:
    """The pattern with this id, or the one that has taken its place."""
    patterns = visible(request, Pattern.objects.select_related("repository__connection", "promotion__owner"))
    if pattern := patterns.filter(pk=pk).first():
        return patterns.get(pk=pattern.merged_into_id) if pattern.merged_into_id else pattern
    former = visible(request, FormerPattern.objects.filter(pk=pk)).first()
    successor = successor_of(former) if former else None
    return patterns.get(pk=successor.pk) if successor else None


def pattern_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hands a view its pattern. An old address is redirected, and what was posted to one is applied to nothing."""

    @wraps(view)
    def find(request: HttpRequest, pk: int | str, **arguments: Any) -> HttpResponse:
        pattern = current_pattern(request, int(pk))
        if pattern and pattern.pk == int(pk):
            return view(request, pattern, **arguments)
        if not pattern and not visible(request, FormerPattern.objects.filter(pk=int(pk))).exists():
            raise Http404
        fate = "That pattern has become part of this one." if pattern else "That pattern no longer exists."
        if request.method == "POST":
            messages.error(request, f"Nothing was changed. {fate}{typed_words(request)}")
        else:
            messages.info(request, fate)
        return redirect(address_of(request, pattern.pk) if pattern else inbox_address(request))

    return find


def typed_words(request: HttpRequest, prefix: str = "") -> str:
    """What the person had typed, for a message that is shown where its field no longer is."""
    typed = (request.POST.get(prefix + name, "").strip() for name in ("rule", "why", "note"))
    return "".join(f" You had typed: “{text}”" for text in typed if text)
