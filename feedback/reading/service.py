"""Switches reading on and off, and says how far it has come and what the rest would take."""

import math
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Sum, Value
from django.db.models.functions import Least, Length
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.models import Question, ReadingState, Repository
from feedback.reading import prompts
from feedback.reading.markers import readable, unread
from feedback.reading.questions import MOST_FAILURES, open_questions

# Measured on real histories, for each marker: the answer's tokens and its share of the join questions.
FURTHER_TOKENS_PER_MARKER = 45
JOINS_PER_READ = 0.15


@dataclass(frozen=True, slots=True)
class ReadingProgress:
    read: int
    total: int
    open_questions: int
    set_aside: list[Question]

    @property
    def unread(self) -> int:
        return self.total - self.read


@dataclass(frozen=True, slots=True)
class Estimate:
    calls: int
    tokens: int


@transaction.atomic
def switch_on(repository: Repository, actor: Actor, *, use_endpoint: bool) -> None:
    """Switches reading on, and gives the endpoint another try at whatever was set aside."""
    state, _ = ReadingState.objects.select_for_update().get_or_create(repository=repository)
    if not state.is_on or (use_endpoint and not state.uses_endpoint):
        through = f"Through {settings.MODEL_NAME}." if use_endpoint else "Through a coding agent."
        audit(actor, "switched reading on", through, repository)
    if not state.is_on:
        repository.mark_changed()
    state.is_on = True
    if use_endpoint:
        state.uses_endpoint, state.due_at, state.problem = True, timezone.now(), ""
        open_questions(repository).update(failures=0)
    state.save()


@transaction.atomic
def switch_off(repository: Repository, actor: Actor) -> None:
    """What has been read stays stored, so switching on again costs nothing."""
    on = ReadingState.objects.filter(repository=repository, is_on=True)
    if on.update(is_on=False, uses_endpoint=False, due_at=None, problem=""):
        audit(actor, "switched reading off", repository=repository)
        repository.mark_changed()


def progress_of(repository: Repository) -> ReadingProgress:
    counts = readable(repository).aggregate(read=Count("reading"), total=Count("pk"))
    questions = open_questions(repository).defer("subjects")
    return ReadingProgress(
        **counts, open_questions=questions.count(), set_aside=[*questions.filter(failures=MOST_FAILURES)]
    )


def estimate_for(repository: Repository) -> Estimate:
    """Roughly what it takes to read and join all that is unread."""
    characters = (
        Least(Length("text"), Value(prompts.COMMENT_CHARACTERS))
        + Least(Length("code"), Value(prompts.CODE_CHARACTERS))
        + Length("comment__path")
    )
    waiting = unread(repository).aggregate(markers=Count("pk"), characters=Sum(characters, default=0))
    reads = math.ceil(waiting["markers"] / ReadingState.LARGEST_QUESTION)
    tokens = (waiting["characters"] + reads * len(prompts.READ)) / prompts.CHARACTERS_PER_TOKEN
    return Estimate(
        calls=reads + math.ceil(reads * JOINS_PER_READ),
        tokens=int(round(tokens + waiting["markers"] * FURTHER_TOKENS_PER_MARKER, -2)),
    )
