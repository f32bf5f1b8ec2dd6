"""Keeps a repository's patterns in step with its markers, as cheaply as the change allows."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, F
from django.utils import timezone

from feedback.classify.loading import ContextLoader
from feedback.detect import engine
from feedback.detect.broad import update_broad_patterns
from feedback.detect.rebuild import detect_all
from feedback.detect.stated import place_in_written_rules
from feedback.detect.summary import refresh, update_dormancy
from feedback.digests import digest_of
from feedback.models import DetectionState, Evidence, Pin, Repository
from feedback.reading.markers import is_read_by_model
from feedback.storage import batched

VERSION = 6  # Raise it with any change that could alter a stored pattern or index, and all are derived again.
# Up to this many markers, detecting everything takes seconds, so it is done on every change.
ALWAYS_DETECT_UP_TO = 8000
# A larger repository places new markers into the patterns that it has, and looks for new patterns this often.
DETECT_AFTER_SHARE_CHANGED = 0.1
DETECT_AFTER = timedelta(hours=6)


def detect_patterns(repository: Repository) -> None:
    state, _ = DetectionState.objects.defer("index").get_or_create(repository=repository)
    written = list(repository.written_rules.order_by("pk").values_list("pk", "text"))
    digest = digest_of(VERSION, repository.configuration.threshold, is_read_by_model(repository), *written)
    shrunk = _patterns_that_lost_evidence(repository)
    changes = repository.markers.filter(is_placed=False).count() + len(shrunk)
    loader = ContextLoader(repository)
    is_outdated = state.detected_with != digest or _have_remembered_rules_changed(repository, shrunk)
    if is_outdated or _is_time_to_detect(repository, state, changes):
        _detect(repository, digest)
    elif changes:
        try:
            _place(repository, state, loader, also_refresh=shrunk)
        except engine.StaleIndex:
            _detect(repository, digest)
    # An outsider becomes an insider with their first merged PR, which changes no marker.
    asked_by = repository.patterns.filter(only_outsiders=True).values_list("pk", "reviewers")
    _refresh(repository, [pk for pk, names in asked_by if loader.insiders & set(map(str.lower, names))], loader)
    update_broad_patterns(repository, loader)
    update_dormancy(repository)


def request_detection(repository: Repository) -> None:
    """Makes the next run detect everything anew."""
    DetectionState.objects.filter(repository=repository).update(detected_with="")
    repository.mark_changed()


def next_detection_at(repository: Repository) -> datetime | None:
    """When markers that were only placed are due to be looked through for new patterns."""
    waiting = DetectionState.objects.filter(repository=repository, changes_since__gt=0)
    detected_at = waiting.values_list("detected_at", flat=True).first()
    return detected_at + DETECT_AFTER if detected_at and repository.configuration.enabled else None


def refresh_patterns_on(repository: Repository, numbers: Collection[int]) -> None:
    """Summarises the patterns on these PRs anew, after a change that their markers do not show, such as a revert."""
    for batch in batched(numbers):
        evidence = Evidence.objects.filter(pattern__repository=repository, marker__number__in=batch)
        _refresh(repository, set(evidence.values_list("pattern_id", flat=True)), ContextLoader(repository))


def _have_remembered_rules_changed(repository: Repository, shrunk: Collection[int]) -> bool:
    """Such a rule opens or leaves at once, however large the repository is."""
    holding = repository.patterns.exclude(remembered_by="").values_list("pk", flat=True)
    is_new = repository.markers.filter(is_placed=False, is_remembered=True).exists()
    return is_new or bool(shrunk and set(shrunk) & set(holding))


def _is_time_to_detect(repository: Repository, state: DetectionState, changes: int) -> bool:
    changes += state.changes_since
    if not changes:
        return False
    total = repository.markers.count()
    is_old = state.detected_at is None or timezone.now() - state.detected_at > DETECT_AFTER
    return total <= ALWAYS_DETECT_UP_TO or changes >= DETECT_AFTER_SHARE_CHANGED * total or is_old


def _detect(repository: Repository, digest: str) -> None:
    state = DetectionState.objects.filter(repository=repository)
    # A request that arrives during the run clears this, and a crash leaves it: either way there is another run.
    state.update(detected_with="running")
    detect_all(repository)
    state.filter(detected_with="running").update(detected_with=digest)
    repository.mark_changed()


def _patterns_that_lost_evidence(repository: Repository) -> list[int]:
    counted = repository.patterns.current().values("pk", "evidence_count").annotate(found=Count("evidence"))
    return [row["pk"] for row in counted.exclude(found=F("evidence_count"))]


def _place(repository: Repository, state: DetectionState, loader: ContextLoader, also_refresh: list[int]) -> None:
    unplaced = repository.markers.filter(is_placed=False)
    contexts = loader.load(unplaced)
    placements = engine.place(bytes(state.index), [context.record for context in contexts.values()])
    with transaction.atomic():
        pins = Pin.objects.filter(pattern__repository=repository, marker_key__in=unplaced.values("key"))
        settled = set(pins.values_list("pattern_id", "marker_key"))
        touched = set(also_refresh)
        for evidence in Evidence.objects.filter(marker__in=unplaced).select_related("marker"):
            touched.add(evidence.pattern_id)
            if (evidence.pattern_id, evidence.marker.key) not in settled and not evidence.reading:
                evidence.delete()
        successors = dict(repository.patterns.values_list("pk", "merged_into"))
        first_written = len(state.indexed_patterns)
        place_in_written_rules(repository, contexts, [(at - first_written, member) for at, member in placements])
        for position, member in (each for each in placements if each[0] < first_written):
            indexed = state.indexed_patterns[position]
            pattern_id = successors.get(indexed) or indexed
            if indexed in successors and (pattern_id, member.key) not in settled:
                Evidence.objects.get_or_create(
                    pattern_id=pattern_id,
                    marker_id=contexts[member.key].marker_id,
                    defaults={"closeness": round(member.closeness, 3), "text": member.text},
                )
                touched.add(pattern_id)
        placed = unplaced.update(is_placed=True)
        DetectionState.objects.filter(pk=state.pk).update(changes_since=F("changes_since") + max(placed, 1))
    _refresh(repository, touched, loader)


def _refresh(repository: Repository, pattern_ids: Collection[int], loader: ContextLoader) -> None:
    for pattern_id in sorted(pattern_ids):
        with transaction.atomic():
            for pattern in repository.patterns.filter(pk=pattern_id, is_broad=False).select_for_update(no_key=True):
                refresh(pattern, loader)
