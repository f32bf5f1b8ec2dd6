"""Tells people what their action did, and remembers it so that a key or a button can undo it."""

import time
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest

from feedback.models import Correction, Pattern
from feedback.text.cleaning import excerpt
from feedback.wording import count, listing
from promotions.listing import wording_of
from promotions.models import Promotion

SESSION_KEY = "last_action"
KEPT_SECONDS = 600  # Later than this, a stray key would undo something long forgotten.
NAME_CHARACTERS, MOST_NAMED = 70, 3


def named(*patterns: Pattern) -> str:
    names = [f"“{excerpt(wording_of(pattern), NAME_CHARACTERS)}”" for pattern in patterns[:MOST_NAMED]]
    if len(patterns) == 1:
        return names[0]
    more = [f"{len(patterns) - MOST_NAMED} more"] if len(patterns) > MOST_NAMED else []
    return f"{count(len(patterns), 'pattern')}: {listing([*names, *more])}"


def report(
    request: HttpRequest,
    message: str,
    back: str = "",
    *,
    decided: Sequence[Promotion] = (),
    corrected: Correction | None = None,
) -> None:
    """Shows a toast. Undoing leads to `back`. An action that cannot be undone ends the offer for the one before."""
    is_undoable = bool(decided or corrected)
    messages.success(request, message, extra_tags="undo" if is_undoable else "")
    action = {
        "at": time.time(),
        "back": back,
        "decisions": [(promotion.pattern_id, promotion.version) for promotion in decided],
        "correction": corrected.pk if corrected else None,
    }
    request.session[SESSION_KEY] = action if is_undoable else None


def last_action(request: HttpRequest) -> dict[str, Any] | None:
    action: dict[str, Any] | None = request.session.get(SESSION_KEY)
    return action if action and time.time() - action["at"] < KEPT_SECONDS else None
