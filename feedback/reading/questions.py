"""The queue of questions. The endpoint and a folder both take from it and answer into it."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Least

from feedback.classify.loading import ContextLoader
from feedback.digests import digest_of
from feedback.markers import MarkerContext, MarkerRecord
from feedback.models import DetectionState, Question, Reading, ReadingState, Repository, SentenceGroup
from feedback.reading import answers, prompts
from feedback.reading.answers import BadAnswer
from feedback.reading.groups import Grouping, ReadGroup
from feedback.reading.markers import readable, unread
from feedback.storage import batched

SMALLEST_QUESTION = 6
MOST_FAILURES = 3  # Then a question is set aside, so that it holds up nothing else.
GROUPS_PER_MARKER = 4  # A group's line is about a quarter as long as a comment's.
WORDINGS_SHOWN = 3
FEWEST_PRS = 3  # The join question asks for the rules that have this many.
FEWEST_NEW_GROUPS = 25  # Smaller groups wait until there are this many, so that a new comment costs no call of its own.


def open_questions(repository: Repository) -> QuerySet[Question]:
    return repository.questions.filter(is_open=True).order_by("failures", "pk")


def plan_questions(repository: Repository, *, most: int | None = None) -> None:
    """Opens questions for what is unread, newest first, and once all is read, for the groups that need joining."""
    state = ReadingState.objects.get(repository=repository)
    for question in open_questions(repository).filter(step=Question.Step.READ):
        if not _markers_of(question):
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


def text_of(question: Question) -> str:
    """Writes the question out from the markers as they are now, so that nothing deleted since is sent."""
    if question.step == Question.Step.JOIN:
        groups = [prompts.ShownGroup(each["prs"], each["sentences"][:WORDINGS_SHOWN]) for each in question.subjects]
        return prompts.join_question(groups, question.problem)
    comments = {number: marker.record for number, marker in _markers_of(question).items()}
    return prompts.read_question(comments, question.problem)


def take_answer(question: Question, text: str, read_by: str) -> int:
    """Stores an answer and closes its question. Returns how many comments it left unread; they are asked again.

    Raises `BadAnswer`, and then the question stays open and remembers the cause.
    """
    rows = Question.objects.filter(pk=question.pk, is_open=True)
    numbers = range(1, len(question.subjects) + 1)
    try:
        with transaction.atomic():
            if not rows.update(is_open=False, problem=""):
                raise BadAnswer("Its question has been answered already.")
            if question.step == Question.Step.READ:
                left = _store_readings(question, answers.read_answer(text, numbers), read_by)
            else:
                left = 0
                _store_groups(question, answers.join_answer(text, numbers), read_by)
            repository = question.repository
            ReadingState.objects.filter(repository=repository).update(may_need_joining=True)
            # Detection decides from this count whether it is time to look for patterns again.
            DetectionState.objects.filter(repository=repository).update(changes_since=F("changes_since") + len(numbers))
    except BadAnswer as cause:
        rows.update(problem=str(cause))
        raise
    return left


@transaction.atomic
def record_failure(question: Question, cause: str) -> None:
    """Makes way for smaller questions, since size is the usual cause. The smallest goes to the back of the queue."""
    size = len(question.subjects) // (GROUPS_PER_MARKER if question.step == Question.Step.JOIN else 1)
    if size > SMALLEST_QUESTION:
        state = ReadingState.objects.filter(repository=question.repository_id)
        state.update(question_size=Least("question_size", max(SMALLEST_QUESTION, size // 2)), may_need_joining=True)
        question.delete()
    else:
        Question.objects.filter(pk=question.pk).update(failures=F("failures") + 1, problem=cause)


def _open(repository: Repository, step: str, subjects: Sequence[Any], **fields: bool) -> None:
    # The key comes from the content, so an answer can only ever meet the question that it was written for.
    key = f"{step}-{digest_of(subjects)[:12]}"
    defaults = {"step": step, "subjects": subjects, "is_open": True, "failures": 0, "problem": "", **fields}
    repository.questions.update_or_create(key=key, defaults=defaults)


def _subject(record: MarkerRecord) -> tuple[str, str]:
    return record.key, digest_of(record.text, record.code, record.suggestion)[:12]


def _markers_of(question: Question) -> dict[int, MarkerContext]:
    """The markers of a read question by number, without those that were edited, deleted or read meanwhile."""
    repository = question.repository
    markers = ContextLoader(repository).load(unread(repository).filter(key__in=[key for key, _ in question.subjects]))
    return {
        number: marker
        for number, (key, digest) in enumerate(question.subjects, 1)
        if (marker := markers.get(key))
        and _subject(marker.record) == (key, digest)
        and marker.is_from_insider != question.is_from_outsiders
    }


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
        subjects = [_subject(marker.record) for marker in batch]
        _open(repository, Question.Step.READ, subjects, is_from_outsiders=not batch[0].is_from_insider)


def _store_readings(question: Question, answer: answers.ReadAnswer, read_by: str) -> int:
    markers = _markers_of(question)
    readings = [
        Reading(marker_id=each.marker_id, sentences=answer.rules[n], is_worth_keeping=n in answer.keep, read_by=read_by)
        for n, each in markers.items()
        if n in answer.rules
    ]
    Reading.objects.bulk_create(readings)
    question.repository.mark_changed(marker.record.number for marker in markers.values())
    return len(markers) - len(readings)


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


def _store_groups(question: Question, answer: answers.JoinAnswer, read_by: str) -> None:
    repository = question.repository
    homes = {sentence: group for group in repository.sentence_groups.all() for sentence in group.sentences}

    def store(numbers: Sequence[int], **fields: object) -> None:
        subjects = [question.subjects[number - 1] for number in numbers]
        sentences = [sentence for subject in subjects for sentence in subject["sentences"]]
        # Another question of this round may have joined some of them to something else already.
        earlier = {homes[sentence].pk: homes[sentence] for sentence in sentences if sentence in homes}
        sentences += [sentence for group in earlier.values() for sentence in group.sentences]
        SentenceGroup.objects.filter(pk__in=earlier).delete()
        pr_count = sum(subject["prs"] for subject in subjects)
        group = repository.sentence_groups.create(
            sentences=list(dict.fromkeys(sentences)), pr_count=pr_count, read_by=read_by, **fields
        )
        homes.update(dict.fromkeys(sentences, group))

    for rule in answer.rules:
        store(rule.groups, rule=rule.rule, kind=rule.kind, is_compared=question.is_last_round)
    named = {number for rule in answer.rules for number in rule.groups}
    for number, subject in enumerate(question.subjects, 1):
        home = next((homes[sentence] for sentence in subject["sentences"] if sentence in homes), None)
        if number in answer.drop:
            store([number], is_dropped=True)
        elif home is None:
            store([number])
        elif number not in named:
            is_compared = home.is_compared or question.is_last_round
            SentenceGroup.objects.filter(pk=home.pk).update(pr_count=subject["prs"], is_compared=is_compared)
