"""Decides which questions to open: first about comments, then about the groups of their sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction

from feedback.classify.loading import ContextLoader
from feedback.digests import digest_of
from feedback.models import Question, ReadingState, Repository
from feedback.reading.groups import Grouping, ReadGroup
from feedback.reading.markers import readable, unread
from feedback.reading.questions import GROUPS_PER_MARKER, MOST_FAILURES, markers_of, open_questions, subject_of
from feedback.storage import batched

FEWEST_PRS = 3  # The join question asks for the rules that have this many.
FEWEST_NEW_GROUPS = 25  # Smaller groups wait until there are this many, so that a new comment costs no call of its own.


def plan_questions(repository: Repository, *, most: int | None = None) -> None:
    """Opens questions for what is unread, newest first, and once all is read, for the groups that need joining."""
    state = ReadingState.objects.get(repository=repository)
    for question in open_questions(repository).filter(step=Question.Step.READ):
        if not markers_of(question):
            Question.objects.filter(pk=question.pk).update(is_open=False)
    _plan_reading(repository, state.question_size, most)
    is_held_up = open_questions(repository).filter(failures__lt=MOST_FAILURES).exists()
    if state.may_need_joining and not is_held_up and not open_questions(repository).filter(step=Question.Step.JOIN):
        grouping = Grouping(repository, ContextLoader(repository).load(readable(repository)))
        joins = list(_joins(grouping, state.question_size))
        with transaction.atomic():
            for subjects, is_last_round in joins:
                _open(repository, Question.Step.JOIN, subjects, is_last_round=is_last_round)
            ReadingState.objects.filter(pk=state.pk).update(may_need_joining=False)


def _open(repository: Repository, step: str, subjects: Sequence[Any], **fields: bool) -> None:
    # The key comes from the content, so an answer can only ever meet the question that it was written for.
    key = f"{step}-{digest_of(subjects)[:12]}"
    defaults = {"step": step, "subjects": subjects, "is_open": True, "failures": 0, "problem": "", **fields}
    repository.questions.update_or_create(key=key, defaults=defaults)


@transaction.atomic
def _plan_reading(repository: Repository, size: int, most: int | None) -> None:
    ReadingState.objects.select_for_update().get(repository=repository)  # Two planners would ask everything twice.
    waiting = open_questions(repository).filter(step=Question.Step.READ)
    asked = {key for question in waiting for key, _ in question.subjects}
    room = None if most is None else max(0, most - waiting.filter(failures=0).count())
    # Twice the room holds full questions, whichever kind of author most comments have.
    newest = unread(repository).order_by("-created_at")[: None if room is None else len(asked) + 2 * room * size]
    markers = ContextLoader(repository).load(repository.markers.filter(pk__in=newest.values("pk")))
    wanted = [marker for key, marker in markers.items() if key not in asked]
    wanted.sort(key=lambda marker: (marker.record.created_at, marker.record.key), reverse=True)
    batches = [
        batch
        for is_from_insider in (True, False)
        for batch in batched((marker for marker in wanted if marker.is_from_insider == is_from_insider), size)
    ]
    # A question that is not full goes last, so that older comments can still fill it.
    batches.sort(key=lambda batch: (len(batch) == size, batch[0].record.created_at), reverse=True)
    for batch in batches[:room]:
        subjects = [subject_of(marker.record) for marker in batch]
        _open(repository, Question.Step.READ, subjects, is_from_outsiders=not batch[0].is_from_insider)


def _joins(grouping: Grouping, question_size: int) -> Iterator[tuple[list[dict[str, Any]], bool]]:
    """Yields each neighbourhood of new groups, with the known groups nearest to it, and whether it ends the joining.

    When one round takes several questions, the rules that they made are compared in another.
    """
    groups = {group.wordings[0]: group for group in grouping.groups if group.wordings and not group.is_dropped}
    new = [name for name, group in groups.items() if _is_new(group)]
    is_first = len(new) == len(groups) > 1
    is_due = is_first or len(new) >= FEWEST_NEW_GROUPS or any(groups[name].pr_count >= FEWEST_PRS for name in new)
    if not is_due:
        new = [name for name, group in groups.items() if group.stored and not group.stored.is_compared]
    if not new:
        return
    known = sorted(groups.keys() - set(new))
    room = GROUPS_PER_MARKER * question_size
    parts = list(grouping.space.neighbourhoods(sorted(new), room - question_size if known else room))
    for part in parts:
        names = part + grouping.space.nearest(part, known, room - len(part))
        names.sort(key=lambda name: (-groups[name].pr_count, name))
        yield [_group_subject(groups[name]) for name in names], len(parts) == 1 or not is_due


def _is_new(group: ReadGroup) -> bool:
    return group.stored is None or (not group.rule and group.stored.pr_count < FEWEST_PRS <= group.pr_count)


def _group_subject(group: ReadGroup) -> dict[str, Any]:
    return {"prs": group.pr_count, "sentences": list(dict.fromkeys(filter(None, [group.rule, *group.wordings])))}
