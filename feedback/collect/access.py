"""Asks GitHub who may write to a connected repository, and keeps its answers.

An author's association cannot say this: it hides private members of an organisation, and includes those who only read.
"""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from feedback.github import Client, Forbidden, Refused, Unavailable
from feedback.markers import comment_of
from feedback.models import Access, Comment, Repository
from feedback.records import WRITER_ASSOCIATIONS, Author, CommentKind
from feedback.storage import batched
from feedback.text.remember import COMMAND
from feedback.wording import some_of

FEEDBACK_TAG = "loreli:feedback"
PROMOTION_TAG = "loreli:promotion"
NEEDS_TRUST = Q(body__contains=FEEDBACK_TAG) | Q(body__icontains=COMMAND)
ANSWER_LASTS = timedelta(days=1)
REFUSAL_LASTS = timedelta(hours=1)
MOST_FAILURES = 3  # In one refresh, since each can be a timeout.


def can_write(repository: Repository, client: Client, author: Author) -> bool | None:
    """Asks afresh, as a decision needs. None when GitHub will not say; a passing failure raises."""
    if not author.login:
        return False
    handle = author.handle.lower()
    try:
        answer: bool | None = client.can_write(handle)
    except (Forbidden, Refused):
        answer = None
    _record(repository, handle, answer)
    return answer


def refresh(repository: Repository, client: Client, deadline: float) -> bool:
    """Asks about each person whose access decides something, unless a recent answer is stored.

    Returns False if the deadline, on the monotonic clock, cut that short. A failure for one person is raised only
    after the others have been asked.
    """
    now = timezone.now()
    fresh = {
        access.handle
        for access in repository.accesses.all()
        if now < access.checked_at + (REFUSAL_LASTS if access.is_withheld else ANSWER_LASTS)
    }
    waiting = sorted(people_to_ask(repository) - fresh)
    failures: list[Unavailable] = []
    for asked, handle in enumerate(waiting):
        if len(failures) == MOST_FAILURES:
            break
        if asked and time.monotonic() >= deadline:
            return False
        client.keep_budget_for_writes()
        try:
            _record(repository, handle, client.can_write(handle))
        except Refused:
            _record(repository, handle, None)
        except Forbidden:  # That is about the credentials, so asking about the others would be wasted.
            for other in waiting[asked:]:
                _record(repository, other, None)
            break
        except Unavailable as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return True


def notice(repository: Repository) -> str:
    withheld = set(repository.accesses.filter(is_withheld=True).values_list("handle", flat=True))
    handles = sorted(withheld & people_to_ask(repository)) if withheld else []
    if not handles:
        return ""
    return (
        f"GitHub will not tell these credentials who has write access, so tags from {some_of(handles)} are not "
        f"believed, nor is their {COMMAND}, and their library entries reach agents only once accepted. Connect with a "
        "token whose account has write access, or list them as trusted logins in the repository's settings."
    )


def people_to_ask(repository: Repository) -> set[str]:
    """The handles of those who wrote a tag, a rule, an entry, evidence or an answer to a bot's, unless trusted."""
    comments = repository.comments
    accounts = _authors_and_editors(comments.filter(NEEDS_TRUST))
    # An entry's key names its comment, which need not have a marker.
    ids = {comment_of(key)[1] for key in repository.entries.values_list("key", flat=True)}
    for batch in batched(ids):
        accounts |= _authors_and_editors(comments.filter(kind__in=list(CommentKind), github_id__in=batch))
    # Only the bots that review have markers, and those need no write access.
    asking = comments.filter(markers__evidence__pattern__repository=repository, author_is_bot=False)
    proposing = repository.discussions.filter(body__contains=PROMOTION_TAG)
    from_bots = comments.filter(markers__evidence__pattern__repository=repository, author_is_bot=True)
    answering = comments.filter(reply_to_id__in=from_bots.values("github_id"), author_is_bot=False)
    for rows in (asking, answering, proposing):
        accounts |= {Author(*row) for row in rows.values_list("author_login", "author_is_bot").distinct()}
    return {account.handle.lower() for account in accounts if account.login} - repository.trusted_handles


def _authors_and_editors(comments: QuerySet[Comment]) -> set[Author]:
    rows = comments.values_list("author_login", "author_is_bot", "editor_login", "editor_is_bot").distinct()
    return {account for row in rows for account in (Author(row[0], row[1]), Author.of(row[2], is_bot=row[3]))}


@transaction.atomic
def _record(repository: Repository, handle: str, answer: bool | None) -> None:
    """Stores an answer and, if it is news, has whatever rests on that person's access derived again."""
    before = repository.accesses.filter(handle=handle, is_withheld=False).values_list("can_write", flat=True).first()
    values = {"can_write": bool(answer), "is_withheld": answer is None, "checked_at": timezone.now()}
    Access.objects.update_or_create(repository=repository, handle=handle, defaults=values)
    if answer == before:
        return
    login = handle.removesuffix("[bot]")
    # Without an answer, a pattern goes by the association, so an answer that agrees with it changes nothing there.
    written = repository.comments.filter(author_login__iexact=login)
    if before is None or answer is None:
        looks_like_writer = Q(author_association__in=WRITER_ASSOCIATIONS)
        written = written.filter(~looks_like_writer if answer or before else looks_like_writer)
    evidence = repository.markers.filter(comment__in=written, evidence__isnull=False)
    inline = written.filter(kind=CommentKind.INLINE)
    # Whether a request stands as refused depends on who in its thread is of the team.
    answered = repository.comments.filter(number__in=inline.values("number")).exclude(reply_to_id=None)
    if repository.pulls.filter(number__in=answered.values("number")).update(is_classified=False):
        repository.mark_changed()
    if repository.markers.filter(pk__in=evidence.values("pk")).update(is_placed=False):
        repository.mark_changed()
    if bool(answer) != bool(before):
        theirs = repository.comments.filter(Q(author_login__iexact=login) | Q(editor_login__iexact=login))
        tagged = theirs.filter(NEEDS_TRUST).values("number")
        repository.pulls.filter(number__in=tagged).update(is_classified=False)
        repository.discussions.filter(number__in=tagged).update(is_classified=False)
        findings = repository.appraisals.filter(number__in=theirs.values("number"), finding__isnull=False)
        repository.mark_changed(findings.values_list("number", flat=True))
