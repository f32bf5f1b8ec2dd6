"""Keeps the derived hot paths, core domains, seniors and experts in step with the history."""

from collections.abc import Iterator
from datetime import datetime

from feedback.classify.trust import HUMAN
from feedback.library.profile import Touch, derive
from feedback.models import Repository
from feedback.models.library import Library

EXACT_UP_TO = 500
GROWTH = 1.05


def settled_size(total: int) -> int:
    """How many of the oldest markers count. It moves in steps, since a new profile means scoring everything again."""
    size = min(total, EXACT_UP_TO)
    while size >= EXACT_UP_TO and int(size * GROWTH) <= total:
        size = int(size * GROWTH)
    return size


def update_profile(library: Library, *, anew: bool) -> None:
    markers = library.repository.markers
    size = settled_size(markers.count())
    until = markers.order_by("created_at").values_list("created_at", flat=True)[size - 1] if size else None
    source = f"{size} {until}"
    if anew or source != library.derived_from or size < EXACT_UP_TO:
        library.derived = derive(_touches(library.repository, until) if until else ())
        library.derived_from = source
        library.save(update_fields=["derived", "derived_from"])


def _touches(repository: Repository, until: datetime) -> Iterator[Touch]:
    markers = repository.markers.filter(created_at__lte=until, comment__pull__isnull=False)
    columns = ("number", "comment__path", "comment__author_login", "comment__author_is_bot", "provider", "is_tagged")
    for number, path, login, is_bot, provider, is_tagged in markers.values_list(*columns).iterator():
        is_person = not is_bot and (provider == HUMAN or is_tagged)
        yield Touch(number, path, login if is_person else "")
    for number, paths in repository.pulls.filter(created_at__lte=until).values_list("number", "paths").iterator():
        yield from (Touch(number, path) for path in paths)
