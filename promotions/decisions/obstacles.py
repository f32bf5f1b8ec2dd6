"""Finds out, from what the last sync saw, whether GitHub is sure to refuse a write."""

from feedback.collect.capabilities import CREATE_DISCUSSIONS, CREATE_ISSUES, OPEN_PULL_REQUESTS, Allowed, capabilities
from feedback.models import Repository
from promotions.models import Write
from promotions.transitions import DecisionError

NEEDED: dict[str, str] = {
    Write.Kind.ISSUE: CREATE_ISSUES,
    Write.Kind.PULL_REQUEST: OPEN_PULL_REQUESTS,
    Write.Kind.DISCUSSION: CREATE_DISCUSSIONS,
}


def obstacle(repository: Repository, kind: str, category: str = "") -> str:
    """Says why this kind of write cannot succeed and what to do about it, or returns "" if it may."""
    if not repository.is_connected:
        return ""
    needed = next(each for each in capabilities(repository.connection, category) if each.name == NEEDED[kind])
    return needed.advice if needed.state is Allowed.NO else ""


def categories_to_offer(repository: Repository) -> list[str]:
    """Lists the existing discussion categories, if all that stops a discussion is that ours is missing."""
    if not obstacle(repository, Write.Kind.DISCUSSION):
        return []
    existing = repository.connection.discussion_categories
    return [name for name in existing if not obstacle(repository, Write.Kind.DISCUSSION, name)]


def require_possible(repository: Repository, kind: str, category: str = "") -> None:
    if cause := obstacle(repository, kind, category):
        has_choice = kind == Write.Kind.DISCUSSION and categories_to_offer(repository)
        way_out = " You can also give one of them as the category of this discussion alone." if has_choice else ""
        raise DecisionError(f"Nothing was changed. {cause}{way_out}")
