"""Outcomes as plain rows, for the command, the exports and the API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from feedback.models.outcomes import Outcome, categories_in

COLUMNS = (
    *("repository", "pr", "outcome", "reward", "title", "url", "date", "agent", "area", "categories"),
    *("revert_status", "reverted_at", "proof", "proof_url", "restored_at", "restored_url", "reviews_known"),
)
_STORED = (
    *("repository__full_name", "number", "outcome", "reward", "pull__title", "pull__url", "dated_at", "agent", "area"),
    *("category_bits", "revert_status", "reverted_at", "proof", "proof_url", "restored_at", "restored_url"),
    "repository__outcome_state__has_reviews",
)


def outcome_rows(outcomes: QuerySet[Outcome]) -> Iterator[dict[str, Any]]:
    """In the query's own order, ready for JSON, with None for what is unknown or does not apply."""
    for values in outcomes.values_list(*_STORED).iterator():
        row = {column: _plain(value) for column, value in zip(COLUMNS, values, strict=True)}
        yield row | {"categories": categories_in(row["categories"])}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return None if value == "" else value
