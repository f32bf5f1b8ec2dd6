from datetime import date, datetime

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from feedback.days import on_days
from feedback.models import outcomes as models
from feedback.models.outcomes import OutcomeKind, RevertStatus
from feedback.outcomes.listing import outcome_rows
from knowledgesite.api.v1.common import LARGEST_INTEGER, Page, Scoped, page_of, repositories_for

router = Router(tags=["outcomes"])


class Outcome(BaseModel):
    repository: str
    pr: int
    outcome: OutcomeKind
    reward: float | None
    title: str | None
    url: str | None
    date: datetime = Field(description="When it was merged or closed; while it is open, when it was opened.")
    agent: str | None = Field(description="The coding agent that wrote it. Null means unknown, not human.")
    area: str | None
    categories: list[str] = Field(description="Of the feedback that it drew.")
    revert_status: RevertStatus | None
    reverted_at: datetime | None
    proof: str | None
    proof_url: str | None
    restored_at: datetime | None
    restored_url: str | None
    reviews_known: bool | None = Field(description="Without reviews, the two kinds of merge cannot be told apart.")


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
    rows = outcome_rows(models.Outcome.objects.filter(pk__in=chosen).order_by(*order))
    return page_of(request, filters, outcomes.count(), [Outcome(**row) for row in rows])
