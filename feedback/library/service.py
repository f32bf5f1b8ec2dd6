"""Keeps a repository's library in step with its comments. Callers hold the repository's lease.

Findings are scored oldest first, each against the entries before it. A change is therefore scored from its own date
onwards, and the library does not depend on the order in which comments arrive.
"""

from collections.abc import Collection, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import Q

from feedback.classify.service import policy_for
from feedback.classify.trust import HUMAN, Policy
from feedback.digests import digest_of
from feedback.library.extraction import patterns_by_marker, read_findings
from feedback.library.findings import LibraryFinding, Skipped
from feedback.library.profile import Profile, Touch, derive
from feedback.library.store import score_and_store
from feedback.models import DetectionState, Repository
from feedback.models.library import Appraisal, Library, Trigger
from feedback.models.repository import NEVER
from feedback.reading.markers import is_read_by_model
from feedback.storage import batched

VERSION = 1  # Raise it with any change that could alter a stored entry, and all are derived again.
PULLS_PER_BATCH = 300
THE_BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)

EXACT_UP_TO = 500
GROWTH = 1.05


def update_library(repository: Repository) -> None:
    library = library_of(repository)
    classified_with = DetectionState.objects.filter(repository=repository).values_list("classified_with", flat=True)
    read_with = digest_of(VERSION, classified_with.first(), is_read_by_model(repository))
    is_anew = library.read_with != read_with
    changed, revision = repository.changes_since(NEVER if is_anew else library.revision)
    changed |= _regrouped_or_deleted(repository)
    if changed:
        policy = policy_for(repository)
        for numbers in batched(sorted(changed), PULLS_PER_BATCH):
            _appraise(repository, numbers, policy, library.chosen.keys())
    update_profile(library, anew=is_anew)
    library.refresh_from_db(fields=["rescore_from", "overrides", "scored_with"])
    profile = Profile.of(library.derived, library.overrides)
    scored_with = digest_of(read_with, {name: _unordered(names) for name, names in asdict(profile).items()})
    since = library.rescore_from if scored_with == library.scored_with and not is_anew else THE_BEGINNING
    if since:
        score_and_store(repository, profile, since, Trigger.RETROACTIVE if is_anew else Trigger.AUTOMATIC)
    Library.objects.filter(pk=library.pk).update(
        read_with=read_with, scored_with=scored_with, revision=revision, rescore_from=None
    )


def library_of(repository: Repository) -> Library:
    return Library.objects.get_or_create(repository=repository)[0]


def forget_reading(repository: Repository) -> None:
    """Makes the next run read and score the whole history."""
    Library.objects.filter(repository=repository).update(read_with="")
    repository.mark_changed()


def _regrouped_or_deleted(repository: Repository) -> set[int]:
    """The PRs that carry no sign of their change: they are gone, or detection moved a finding between patterns."""
    scored = repository.appraisals.filter(finding__isnull=False)
    patterns = patterns_by_marker(repository, scored.values("key"))
    stored = scored.values_list("number", "key", "finding__pattern_ids")
    deleted = repository.appraisals.exclude(number__in=repository.pulls.values("number"))
    return {number for number, key, ids in stored if ids != patterns[key]} | {*deleted.values_list("number", flat=True)}


def _rescore_from(repository: Repository, moment: datetime) -> None:
    is_earlier = Q(rescore_from=None) | Q(rescore_from__gt=moment)
    Library.objects.filter(is_earlier, repository=repository).update(rescore_from=moment)


def _unordered(names: Any) -> Any:
    return sorted((area, sorted(each)) for area, each in names.items()) if isinstance(names, dict) else sorted(names)


def _appraise(repository: Repository, numbers: list[int], policy: Policy, chosen: Collection[str]) -> None:
    """Passes these PRs' findings through the gate, and notes from when on the scores are out of date."""
    wanted = {each.key: _columns(each) for each in read_findings(repository, numbers, policy, chosen)}
    stored = {each.key: each for each in repository.appraisals.filter(number__in=numbers)}
    outdated = [each for key, each in stored.items() if not _is_current(each, wanted.get(key))]
    replaced = {each.key for each in outdated}
    fresh = [
        Appraisal(repository=repository, key=key, **columns)
        for key, columns in wanted.items()
        if key not in stored or key in replaced
    ]
    with transaction.atomic():
        for batch in batched(each.pk for each in outdated):
            Appraisal.objects.filter(pk__in=batch).delete()
        Appraisal.objects.bulk_create(fresh)
        if times := [each.said_at for each in (*outdated, *fresh) if each.finding]:
            _rescore_from(repository, min(times))


def _columns(read: LibraryFinding | Skipped) -> dict[str, Any]:
    columns = {"number": read.number, "said_at": read.said_at}
    if isinstance(read, Skipped):
        return columns | {"finding": None, "verdict": read.verdict}
    return columns | {"finding": read.to_json(), "path": read.path}


def _is_current(appraisal: Appraisal, columns: dict[str, Any] | None) -> bool:
    return columns is not None and all(getattr(appraisal, name) == value for name, value in columns.items())


def settled_size(total: int) -> int:
    """How many of the oldest markers count. It moves in steps, since a new profile means scoring everything again."""
    size = min(total, EXACT_UP_TO)
    while size >= EXACT_UP_TO and int(size * GROWTH) <= total:
        size = int(size * GROWTH)
    return size


def update_profile(library: Library, *, anew: bool) -> None:
    """Keeps the derived hot paths, core domains, seniors and experts in step with the history."""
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
