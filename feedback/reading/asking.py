"""Puts the open questions to the endpoint, within the cap on calls. The caller must hold the repository's lease."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Least
from django.utils import timezone

from feedback.models import Question, ReadingState, Repository
from feedback.reading.answers import BadAnswer
from feedback.reading.endpoint import CallFailed, Endpoint, complete
from feedback.reading.markers import unread
from feedback.reading.planning import plan_questions
from feedback.reading.questions import (
    MOST_FAILURES,
    AnsweredAlready,
    open_questions,
    record_failure,
    take_answer,
    text_of,
)
from feedback.wording import count

GATHERING = timedelta(hours=1)  # New comments wait this long for others, so that they share a call.
PAUSE_AFTER_FAILURE = timedelta(minutes=30)
MOST_FAILURES_IN_A_ROW = 6  # Enough to get from the largest question to the smallest.
REGROWTH = 2  # Markers that a question may grow by after each good answer.


@dataclass(slots=True)
class EndpointRun:
    calls: int = 0
    failures_in_a_row: int = 0
    problem: str = ""  # The last thing that went wrong.

    @property
    def has_failed(self) -> bool:
        return self.failures_in_a_row > 0


def next_reading_at(repository: Repository) -> datetime | None:
    return _state_of(repository).values_list("due_at", flat=True).first() if repository.configuration.enabled else None


def read_if_due(repository: Repository, on_progress: Callable[[str], None], budget_seconds: float) -> None:
    """Takes the pipeline's turn at the endpoint, in a repository whose administrator has chosen that."""
    state = _state_of(repository).first()
    if state is None:
        return
    if state.due_at is None and (waiting := unread(repository).count()):
        state.due_at = timezone.now() + (GATHERING if waiting < ReadingState.LARGEST_QUESTION else timedelta())
        _state_of(repository).update(due_at=state.due_at)
    if state.due_at and state.due_at <= timezone.now():
        ask_endpoint(repository, on_progress, budget_seconds)


def ask_endpoint(
    repository: Repository, on_progress: Callable[[str], None], budget_seconds: float = math.inf
) -> EndpointRun:
    """Asks until no question is left, or the calls or the time are used up. A kill costs one call at most."""
    state, run = _state_of(repository), EndpointRun()
    deadline = time.monotonic() + budget_seconds
    pause = None
    while pause is None and state.exists() and (question := _next_question(repository)):
        if run.calls >= settings.MODEL_CALLS_PER_RUN:
            pause = timedelta(minutes=repository.poll_minutes)
        elif run.calls and time.monotonic() >= deadline:
            pause = PAUSE_AFTER_FAILURE if run.has_failed else timedelta()
        else:
            on_progress(f"Reading with a model: {count(unread(repository).count(), 'comment')} to go")
            pause = None if _ask(question, state, run) else PAUSE_AFTER_FAILURE
    state.update(due_at=None if pause is None else timezone.now() + pause, problem=run.problem)
    return run


def _state_of(repository: Repository) -> QuerySet[ReadingState]:
    """The repository's reading state, as a query that is empty unless the endpoint may be asked about it."""
    rows = ReadingState.objects.filter(repository=repository, uses_endpoint=True)
    return rows if settings.MODEL_URL else rows.none()


def _next_question(repository: Repository) -> Question | None:
    plan_questions(repository, most=1)
    return open_questions(repository).filter(failures__lt=MOST_FAILURES).first()


def _ask(question: Question, state: QuerySet[ReadingState], run: EndpointRun) -> bool:
    """Makes one call. Returns whether another is worth making."""
    run.calls += 1
    state.update(calls=F("calls") + 1)
    try:
        reply = complete(Endpoint(settings.MODEL_URL, settings.MODEL_NAME, settings.MODEL_KEY), text_of(question))
        state.update(tokens=F("tokens") + reply.tokens)
        left = take_answer(question, reply.text, settings.MODEL_NAME)
    except AnsweredAlready:  # By an agent, through MCP, which takes no lease.
        return True
    except (CallFailed, BadAnswer) as failure:
        run.failures_in_a_row += 1
        run.problem = f"The model's answer was not used. {failure}" if isinstance(failure, BadAnswer) else str(failure)
        if isinstance(failure, CallFailed) and failure.is_lasting:
            return False
        record_failure(question, str(failure))
        return run.failures_in_a_row < MOST_FAILURES_IN_A_ROW
    run.failures_in_a_row = 0
    if left:
        run.problem = f"The model's answer left {count(left, 'comment')} unread, to be asked again."
    else:
        state.update(question_size=Least(F("question_size") + REGROWTH, ReadingState.LARGEST_QUESTION))
    return True
