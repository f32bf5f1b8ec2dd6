"""Which markers a model reads, and which PRs it has got through."""

from django.db.models import QuerySet

from feedback.categories import NONE
from feedback.models import Marker, ReadingState, Repository


def is_read_by_model(repository: Repository) -> bool:
    return ReadingState.objects.filter(repository=repository, is_on=True).exists()


def readable(repository: Repository) -> QuerySet[Marker]:
    return repository.markers.filter(is_remembered=False).exclude(category=NONE).exclude(text="", suggestion=None)


def unread(repository: Repository) -> QuerySet[Marker]:
    return readable(repository).filter(reading=None)


def pulls_not_read(repository: Repository) -> set[int]:
    """The numbers of the reviewed PRs of which a reading cannot yet say what they were asked.

    A PR without feedback goes with the last one before it that has some. Otherwise a stretch that is unread would
    consist of its quiet PRs alone.
    """
    with_feedback = set(readable(repository).values_list("number", flat=True))
    waiting = set(unread(repository).values_list("number", flat=True))
    numbers = list(repository.pulls.filter(is_reviewed=True).order_by("number").values_list("number", flat=True))
    nearest = min(with_feedback, default=0)
    not_read = set()
    for number in numbers:
        nearest = number if number in with_feedback else nearest
        if nearest in waiting:
            not_read.add(number)
    return not_read
