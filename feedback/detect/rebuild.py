"""Detects a repository's patterns from all of its markers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from feedback.classify.loading import ContextLoader
from feedback.detect import engine
from feedback.detect.engine import Member
from feedback.detect.identity import SAME_SHARE, Assignment, Kept, assign
from feedback.detect.read_groups import ModelGroup, members_of, with_reading
from feedback.detect.standing import EMERGING_FROM, LOWEST_THRESHOLD
from feedback.detect.stated import assign_remembered, remembered_in, stated_seed, store_gathered
from feedback.detect.successors import delete_patterns
from feedback.detect.summary import central_first, new_fingerprint, records_of, store_evidence, summarise
from feedback.detect.supersession import RequestTimeline, find_superseded
from feedback.markers import MarkerContext, MarkerRecord
from feedback.models import DetectionState, Evidence, Pattern, Pin, Repository
from feedback.reading.groups import Grouping
from feedback.reading.markers import is_read_by_model
from feedback.scheduling import run_soon
from feedback.storage import batched
from feedback.text.sameness import request_for

PATTERNS_PER_TRANSACTION = 100
OWN_WORDINGS = 3


def detect_all(repository: Repository) -> None:
    loader = ContextLoader(repository)
    contexts = loader.load(repository.markers.all())
    patterns = {pattern.pk: pattern for pattern in repository.patterns.current().filter(is_broad=False)}
    kept = _kept(repository, patterns, contexts)
    threshold = repository.configuration.threshold
    fewest = max(LOWEST_THRESHOLD, min(EMERGING_FROM, threshold - 1))

    remembered = remembered_in(contexts.values(), kept, patterns.values())
    written = list(repository.written_rules.order_by("pk"))
    stated = [*(rule.text for rule in remembered), *(rule.text for rule in written)]

    seeds = [*(_seed(patterns[pattern.id], pattern.pinned, contexts) for pattern in kept), *map(stated_seed, stated)]
    markers = [context.record for context in contexts.values() if not context.is_remembered]
    detection = engine.detect(markers, seeds, fewest=fewest)
    kept = [replace(pattern, gathered=found) for pattern, found in zip(kept, detection.gathered, strict=False)]
    gathered = detection.gathered[len(kept) :]
    groups = detection.groups
    positions: Sequence[int | None] = range(len(groups))
    if is_read_by_model(repository):
        typed_rules = {each.id: patterns[each.id].rule for each in kept if patterns[each.id].is_worded_by_person}
        grouping = Grouping(repository, contexts, list(typed_rules.values()))
        groups, positions = with_reading(groups, grouping, contexts, fewest)
        kept = [
            replace(each, gathered=[*_read_as(typed_rules.get(each.id), grouping, contexts), *each.gathered])
            for each in kept
        ]
        if stated:
            grouping = Grouping(repository, contexts, stated)  # Apart, so that their words sway no pattern's grouping.
            gathered = [
                _read_as(rule, grouping, contexts) + found for rule, found in zip(stated, gathered, strict=True)
            ]
    numbers = {key: context.record.number for key, context in contexts.items()}
    open_ids = [pk for pk, pattern in patterns.items() if pattern.strength == Pattern.Strength.OPEN]
    taken_ids = {rule.pattern_id for rule in remembered}
    free = {pk: keys for pk, keys in _undecided(repository).items() if pk not in taken_ids}
    assignments = assign(groups, kept, free, numbers, fewest, open_ids)
    for position, (rule, found) in enumerate(zip(remembered, gathered, strict=False), len(groups) + len(kept)):
        assign_remembered(rule, found, position, assignments, patterns, contexts)

    fingerprints = set(repository.patterns.values_list("fingerprint", flat=True))
    results = []
    for assignment in assignments:
        if assignment.pattern_id is None:
            origin = min((contexts[key].record.created_at, key) for key in assignment.members)[1]
            pattern = Pattern(repository=repository, fingerprint=new_fingerprint(repository, origin, fingerprints))
        else:
            pattern = patterns[assignment.pattern_id]
        _describe(pattern, assignment)
        summarise(pattern, assignment.members.values(), contexts, loader)
        if pattern.is_kept or pattern.strength == Pattern.Strength.OPEN or pattern.pr_count >= EMERGING_FROM:
            results.append((pattern, assignment))

    for batch in batched(results, PATTERNS_PER_TRANSACTION):
        _store(batch, contexts)
    with transaction.atomic():
        for gone in batched(patterns.keys() - {pattern.pk for pattern, _ in results}):
            delete_patterns(repository.patterns.filter(pk__in=gone, is_kept=False).select_for_update())
        seeded = range(len(groups), len(groups) + len(kept) + len(remembered))
        _store_index(repository, detection.index, [*positions, *seeded], results)
        store_gathered(written, gathered[len(remembered) :])
    _mark_superseded(repository, results, contexts)


def _kept(repository: Repository, patterns: Mapping[int, Pattern], contexts: Mapping[str, MarkerContext]) -> list[Kept]:
    pins: dict[int, list[Pin]] = defaultdict(list)
    for pin in Pin.objects.filter(pattern__repository=repository).order_by("marker_key"):
        if pin.marker_key in contexts:
            pins[pin.pattern_id].append(pin)
    return [
        Kept(
            pk,
            pinned=[
                Member(p.marker_key, p.closeness, p.text, p.reading) for p in pins[pk] if p.kind != Pin.Kind.REMOVED
            ],
            removed=frozenset(pin.marker_key for pin in pins[pk] if pin.kind == Pin.Kind.REMOVED),
            is_shaped=bool(patterns[pk].typed_rule)
            or any(pin.kind == Pin.Kind.ADDED or contexts[pin.marker_key].is_remembered for pin in pins[pk]),
        )
        for pk in sorted(patterns)
        if patterns[pk].is_kept
    ]


def _seed(pattern: Pattern, pinned: Sequence[Member], contexts: Mapping[str, MarkerContext]) -> list[MarkerRecord]:
    """What a kept pattern gathers by. Comments are looser than a rule, so they serve only where they say more."""
    rule, examples = str(pattern), records_of(pinned, contexts)
    if examples and not pattern.is_worded_by_person:
        return examples
    in_its_words = sum(bool(request_for(rule, each.text, is_request=True)) for each in examples)
    is_taught = in_its_words < SAME_SHARE * len(examples) or pattern.pins.filter(kind=Pin.Kind.ADDED).exists()
    return stated_seed(rule) + (examples if is_taught else [])


def _undecided(repository: Repository) -> dict[int, list[str]]:
    evidence = Evidence.objects.filter(pattern__repository=repository, pattern__is_kept=False, pattern__is_broad=False)
    keys: dict[int, list[str]] = defaultdict(list)
    for pattern_id, key in evidence.values_list("pattern_id", "marker__key"):
        keys[pattern_id].append(key)
    return keys


def _read_as(rule: str | None, grouping: Grouping, contexts: Mapping[str, MarkerContext]) -> list[Member]:
    """A rule in a person's words also gathers the comments behind which a model found the same rule."""
    group = grouping.group_for(rule) if rule else None
    return list(members_of(group, contexts)) if group else []


def _describe(pattern: Pattern, assignment: Assignment) -> None:
    pattern.is_gathering = False
    pattern.worded_by_model = pattern.model_kind = ""
    if group := assignment.group:
        pattern.detection_score, pattern.rank_reasons = group.score, list(group.reasons)
    if isinstance(group, ModelGroup):
        pattern.model_kind = group.kind
        if group.rule and not pattern.typed_rule:
            pattern.rule, pattern.worded_by_model = group.rule, group.read_by


@transaction.atomic
def _store(results: Sequence[tuple[Pattern, Assignment]], contexts: Mapping[str, MarkerContext]) -> None:
    known = Pattern.objects.filter(pk__in=[pattern.pk for pattern, _ in results if pattern.pk])
    versions = dict(known.select_for_update(no_key=True).values_list("pk", "version"))
    for pattern, assignment in results:
        if pattern.pk and versions.get(pattern.pk) != pattern.version:
            # Someone acted on it while detection ran. Their version stands, and another run brings it up to date.
            DetectionState.objects.filter(repository=pattern.repository_id).update(detected_with="")
            run_soon(pattern.repository)
            continue
        pattern.superseded_by = None
        pattern.save()
        store_evidence(pattern, assignment.members.values(), contexts)


def _store_index(
    repository: Repository,
    index: bytes,
    positions: Sequence[int | None],
    results: Sequence[tuple[Pattern, Assignment]],
) -> None:
    """Stores the engine's index. `positions` says where each of its groups and seeds is among those assigned.

    The seeds of the written rules follow those, and belong to no pattern.
    """
    owners: dict[int | None, int] = {position: pattern.pk for pattern, each in results for position in each.positions}
    DetectionState.objects.filter(repository=repository).update(
        index=index,
        indexed_patterns=[owners.get(position) for position in positions],
        changes_since=0,
        detected_at=timezone.now(),
    )
    repository.markers.filter(is_placed=False).update(is_placed=True)


def _mark_superseded(
    repository: Repository, results: Sequence[tuple[Pattern, Assignment]], contexts: Mapping[str, MarkerContext]
) -> None:
    asked = [(pattern, assignment) for pattern, assignment in results if assignment.members and not pattern.is_refused]
    requests = []
    for pattern, assignment in asked:
        records = sorted((contexts[key].record for key in assignment.members), key=lambda record: record.created_at)
        last_on_each = {record.number: record.created_at for record in records}
        # A stock wording says more than the reviewers did, and so may not read as the opposite of theirs.
        own_words = [member.text for member in central_first(assignment.members.values())[:OWN_WORDINGS]]
        requests.append(RequestTimeline([str(pattern), *pattern.alternatives, *own_words], list(last_on_each.values())))
    for earlier, later in find_superseded(requests).items():
        if not asked[later][0].only_outsiders:
            repository.patterns.filter(pk=asked[earlier][0].pk).update(superseded_by=asked[later][0])
