"""Who may write to a connected repository. Only GitHub's permission route is believed, never an association."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from feedback.github import Client, Forbidden, Refused
from feedback.models import Access, Repository
from feedback.records import Author

TAG = "loreli:feedback"
ANSWER_LASTS = timedelta(days=1)
REFUSAL_LASTS = timedelta(hours=1)
MAX_NAMED = 5


def can_write(repository: Repository, client: Client, author: Author) -> bool | None:
    """Asks afresh. None when GitHub will not say; a passing failure raises, so that the question is asked again."""
    if not author.login:
        return False
    return _ask(repository, client, author.handle.lower())


def refresh(repository: Repository, client: Client, deadline: float) -> bool:
    """Asks about the authors and editors of tags. False if the deadline, on the monotonic clock, cut that short."""
    now = timezone.now()
    fresh = {
        access.handle
        for access in repository.accesses.all()
        if now < access.checked_at + (REFUSAL_LASTS if access.is_withheld else ANSWER_LASTS)
    }
    for asked, handle in enumerate(sorted(tag_writers(repository) - fresh)):
        if asked and time.monotonic() >= deadline:
            return False
        _ask(repository, client, handle)
    return True


def notice(repository: Repository) -> str:
    withheld = set(repository.accesses.filter(is_withheld=True).values_list("handle", flat=True))
    handles = sorted(withheld & tag_writers(repository)) if withheld else []
    if not handles:
        return ""
    others = f" and {len(handles) - MAX_NAMED} more" if len(handles) > MAX_NAMED else ""
    return (
        f"GitHub will not tell these credentials who has write access, so tags from {', '.join(handles[:MAX_NAMED])}"
        f"{others} are not believed. Connect with a token whose account has write access, or list them as trusted "
        "logins in the repository's settings."
    )


def tag_writers(repository: Repository) -> set[str]:
    """Without those who are trusted anyway."""
    tagged = repository.comments.filter(body__contains=TAG)
    accounts = set()
    for row in tagged.values_list("author_login", "author_is_bot", "editor_login", "editor_is_bot").distinct():
        accounts |= {Author(row[0], row[1]), Author.of(row[2], is_bot=row[3])}
    return {account.handle.lower() for account in accounts if account.login} - repository.trusted_handles


def _ask(repository: Repository, client: Client, handle: str) -> bool | None:
    try:
        answer: bool | None = client.can_write(handle)
    except (Forbidden, Refused):
        answer = None
    with transaction.atomic():
        could_write = repository.accesses.filter(handle=handle, can_write=True).exists()
        values = {"can_write": bool(answer), "is_withheld": answer is None, "checked_at": timezone.now()}
        Access.objects.update_or_create(repository=repository, handle=handle, defaults=values)
        if could_write != bool(answer):
            repository.mark_changed()
    return answer
