from datetime import date

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from feedback.days import on_days
from feedback.models import outcomes as models
from feedback.models.outcomes import OutcomeKind
from feedback.outcomes.listing import Outcome, describe_outcomes
from knowledgesite.api.v1.common import LARGEST_INTEGER, Page, Scoped, page_of, repositories_for

router = Router(tags=["outcomes"])


class OutcomeFilters(Scoped):
    outcome: OutcomeKind | None = None
    pr: int | None = Field(None, ge=0, le=LARGEST_INTEGER)
    agent: str | None = Field(None, max_length=40)
    since: date | None = Field(None, description="The first day, in the installation's time zone.")
    until: date | None = Field(None, description="The last day, in the installation's time zone.")


@router.get("/outcomes", response=Page[Outcome])
def list_outcomes(request: HttpRequest, filters: Query[OutcomeFilters]) -> Page[Outcome]:
    """Newest first."""
    conditions = {
        "repository__in": repositories_for(request, filters.repo),
        "outcome": filters.outcome,
        "number": filters.pr,
        "agent__iexact": filters.agent,
    }
    outcomes = models.Outcome.objects.filter(**{name: value for name, value in conditions.items() if value is not None})
    outcomes = outcomes.filter(on_days("dated_at", filters.since, filters.until))
    order = ("-dated_at", "-pk")
    # The page is chosen before the joins, which would otherwise be made for every row that is sorted.
    chosen = list(outcomes.order_by(*order).values_list("pk", flat=True)[filters.window])
    items = describe_outcomes(models.Outcome.objects.filter(pk__in=chosen).order_by(*order))
    return page_of(request, filters, outcomes.count(), list(items))
