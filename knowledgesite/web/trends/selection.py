"""What the page was asked to show, and addresses that carry the same choice to other pages."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from feedback.models import Marker
from knowledgesite.web.common.access import Scope, scope_of
from knowledgesite.web.common.periods import ALL, ENOUGH_MARKERS, PERIODS, Days, FeedbackSpan, Period, period_for


@dataclass(frozen=True)
class Figure:
    """A count, and the page that lists exactly those rows."""

    count: int
    url: str
    key: str = ""
    label: str = ""
    total: int = 0  # What it is a share of.

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0


@dataclass(frozen=True)
class Selection:
    scope: Scope
    period: Period

    def url(self, name: str, days: Days | None = None, **query: str) -> str:
        pairs = {"repo": self.scope.selected.full_name} if self.scope.selected else {}
        pairs |= query
        if days:
            pairs |= {"since": days.first.isoformat(), "until": days.last.isoformat()}
        return reverse(name) + (f"?{urlencode(pairs, safe='/')}" if pairs else "")


def selection_of(request: HttpRequest) -> Selection:
    scope = scope_of(request)
    key = request.GET.get("period", "")
    history = None if key in PERIODS and key != ALL else _history(scope)
    return Selection(scope, period_for(key, history, timezone.localdate()))


def _history(scope: Scope) -> FeedbackSpan | None:
    markers = Marker.objects.filter(repository__in=scope.repositories).values_list("created_at", flat=True)
    newest_first = markers.order_by("-created_at")
    first, last = markers.order_by("created_at").first(), newest_first.first()
    if not (first and last):
        return None
    enough_since = next(iter(newest_first[ENOUGH_MARKERS - 1 : ENOUGH_MARKERS]), first)
    return FeedbackSpan(timezone.localdate(first), timezone.localdate(last), timezone.localdate(enough_since))
