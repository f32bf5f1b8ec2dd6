"""The schema of an outcome, which the command line, the exports and the API share."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from feedback.models import outcomes as models
from feedback.models.outcomes import OutcomeKind, RevertStatus, categories_in
from feedback.schemas import Moment


class Outcome(BaseModel):
    repository: str
    pr: int
    outcome: OutcomeKind
    reward: float | None
    title: str | None
    url: str | None
    date: Moment = Field(description="When it was merged or closed; while it is open, when it was opened.")
    agent: str | None = Field(description="The coding agent that wrote it. Null means unknown, not human.")
    area: str | None
    categories: list[str] = Field(description="Of the feedback that it drew.")
    revert_status: RevertStatus | None
    reverted_at: Moment | None
    proof: str | None
    proof_url: str | None
    restored_at: Moment | None
    restored_url: str | None
    reviews_known: bool | None = Field(description="Without reviews, the two kinds of merge cannot be told apart.")


COLUMNS = tuple(Outcome.model_fields)
# Where each of those is stored, in the same order.
_STORED = (
    *("repository__full_name", "number", "outcome", "reward", "pull__title", "pull__url", "dated_at", "agent", "area"),
    *("category_bits", "revert_status", "reverted_at", "proof", "proof_url", "restored_at", "restored_url"),
    "repository__outcome_state__has_reviews",
)


def describe_outcomes(outcomes: QuerySet[models.Outcome]) -> Iterator[Outcome]:
    """Describes each in the query's own order, with None for what is unknown or does not apply."""
    for values in outcomes.values_list(*_STORED).iterator():
        row: dict[str, Any] = {
            name: None if value == "" else value for name, value in zip(COLUMNS, values, strict=True)
        }
        yield Outcome.model_validate(row | {"categories": categories_in(row["categories"])})


def outcome_rows(outcomes: QuerySet[models.Outcome]) -> Iterator[dict[str, Any]]:
    return (outcome.model_dump(mode="json") for outcome in describe_outcomes(outcomes))
