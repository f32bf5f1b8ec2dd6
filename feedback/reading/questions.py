"""The queue of questions. The endpoint, a folder and the MCP server all take from it and answer into it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Least

from feedback.classify.loading import ContextLoader
from feedback.digests import digest_of
from feedback.markers import MarkerContext, MarkerRecord
from feedback.models import DetectionState, Question, Reading, ReadingState, Repository, SentenceGroup
from feedback.reading import answers, prompts
from feedback.reading.answers import BadAnswer
from feedback.reading.markers import unread

SMALLEST_QUESTION = 6
MOST_FAILURES = 3  # Then a question is set aside, so that it holds up nothing else.
GROUPS_PER_MARKER = 4  # A group's line is about a quarter as long as a comment's.
WORDINGS_SHOWN = 3
CODING_AGENT = "a coding agent"  # Who answered, unless it was the endpoint.


class AnsweredAlready(BadAnswer):
    """Someone else was quicker. Nothing is wrong with the question, or with whoever answered it."""


def open_questions(repository: Repository) -> QuerySet[Question]:
    return repository.questions.filter(is_open=True).order_by("failures", "pk")


def text_of(question: Question) -> str:
    """Writes the question out from the markers as they are now, so that nothing deleted since is sent."""
    if question.step == Question.Step.JOIN:
        groups = [prompts.ShownGroup(each["prs"], each["sentences"][:WORDINGS_SHOWN]) for each in question.subjects]
        return prompts.join_question(groups, question.problem)
    comments = {number: marker.record for number, marker in markers_of(question).items()}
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
                raise AnsweredAlready("Its question has been answered already.")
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


def subject_of(record: MarkerRecord) -> tuple[str, str]:
    return record.key, digest_of(record.text, record.code, record.suggestion)[:12]


def markers_of(question: Question) -> dict[int, MarkerContext]:
    """The markers of a read question by number, without those that were edited, deleted or read meanwhile."""
    repository = question.repository
    markers = ContextLoader(repository).load(unread(repository).filter(key__in=[key for key, _ in question.subjects]))
    return {
        number: marker
        for number, (key, digest) in enumerate(question.subjects, 1)
        if (marker := markers.get(key))
        and subject_of(marker.record) == (key, digest)
        and marker.is_from_insider != question.is_from_outsiders
    }


def _store_readings(question: Question, answer: answers.ReadAnswer, read_by: str) -> int:
    markers = markers_of(question)
    readings = [
        Reading(marker_id=each.marker_id, sentences=answer.rules[n], is_worth_keeping=n in answer.keep, read_by=read_by)
        for n, each in markers.items()
        if n in answer.rules
    ]
    Reading.objects.bulk_create(readings)
    question.repository.mark_changed(marker.record.number for marker in markers.values())
    return len(markers) - len(readings)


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
