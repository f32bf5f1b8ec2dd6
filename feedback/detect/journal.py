"""Records what each correction changed, and puts that back.

All that people can correct is seen as cells: a pattern's field, a pin, a marker's category. Undoing restores each cell
that still holds what the correction left there, so whatever someone has changed since then stands.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Count, Q, QuerySet

from feedback.actors import Actor
from feedback.categories import NONE
from feedback.models import Correction, Evidence, Pattern, Pin, Repository

CHOSEN_FIELDS = ("typed_rule", "chosen_category", "chosen_kind")
Cell = tuple[str, int, str]  # The table, a pattern's id or 0, and a field's name or a marker's key.


class CorrectionError(Exception):
    pass


@contextmanager
def recorded(
    repository: Repository, actor: Actor, phrase: str, *, keys: Collection[str] = (), **patterns: Pattern
) -> Iterator[Correction]:
    """Stores what the block changes about these markers, and the patterns named `pattern`, `other` and `started`."""
    correction = Correction(repository=repository, actor=actor.name, phrase=phrase, **patterns)
    ids = [pattern.pk for pattern in patterns.values()]
    before = _cells(repository, ids, keys)
    yield correction
    after = _cells(repository, ids, keys)
    correction.changes = [[*cell, before.get(cell), now] for cell, now in after.items() if now != before.get(cell)]
    correction.save()


def corrections_of(pattern: Pattern) -> QuerySet[Correction]:
    return Correction.objects.filter(Q(pattern=pattern) | Q(other=pattern))


def version_of(pattern: Pattern) -> int:
    """A number that rises whenever the pattern is corrected, or a correction is undone."""
    return sum(corrections_of(pattern).aggregate(made=Count("pk"), undone=Count("pk", ~Q(undone_by=""))).values())


def restore(correction: Correction) -> list[Pattern]:
    """Puts back what a correction changed. Returns the patterns that have to be summarised anew, locked."""
    repository, changes = correction.repository, correction.changes
    keys = [name for table, _, name, *_ in changes if table == "marker"]
    pinning = Pin.objects.filter(pattern__repository=repository, marker_key__in=keys).values_list("pattern", flat=True)
    ids = {pk for _, pk, *_ in changes if pk} | set(pinning)
    locked = repository.patterns.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    now = _cells(repository, [pattern.pk for pattern in locked], keys)
    standing = [change for change in changes if now.get(tuple(change[:3])) == change[4]]
    if any(change[2] == "merged_into" and change not in standing for change in changes):
        raise CorrectionError("The merged pattern has since been merged again. Undo that first.")
    if changes and not standing and not correction.started_id:
        raise CorrectionError("Nothing was undone, as someone has changed the same thing since.")
    for table, pk, name, before, _ in standing:
        _write(repository, (table, pk, name), before)
    patterns = list(locked.current())
    for pattern in patterns:
        _restore_evidence(pattern, [name for table, pk, name, *_ in standing if (table, pk) == ("pin", pattern.pk)])
    return patterns


def _cells(repository: Repository, ids: Collection[int], keys: Collection[str]) -> dict[Cell, Any]:
    cells: dict[Cell, Any] = {}
    for row in repository.patterns.filter(Q(pk__in=ids) | Q(merged_into__in=ids)).values(
        "pk", "merged_into", *CHOSEN_FIELDS
    ):
        cells |= {("pattern", row["pk"], name): value for name, value in row.items() if name != "pk"}
    for pk, key, kind in Pin.objects.filter(pattern__in=ids).values_list("pattern", "marker_key", "kind"):
        cells["pin", pk, key] = kind
    for marker in repository.markers.filter(key__in=keys):
        cells["marker", 0, marker.key] = [marker.category, marker.confidence]
    for chosen in repository.category_corrections.filter(marker_key__in=keys):
        cells["category", 0, chosen.marker_key] = chosen.category
    return cells


def _write(repository: Repository, cell: Cell, value: Any) -> None:
    table, pk, name = cell
    if table == "pattern":
        Pattern.objects.filter(pk=pk).update(**{name: value})
    elif table == "marker":
        markers = repository.markers.filter(key=name)
        repository.mark_changed([marker.number for marker in markers])
        if value:
            markers.update(category=value[0], confidence=value[1], is_placed=False)
        elif not _is_added(repository, name):
            markers.delete()
    elif table == "pin":
        _set_or_delete(Pin.objects.filter(pattern=pk, marker_key=name), "kind", value)
    else:
        if value is None and _is_added(repository, name):  # Only this row keeps the classifier from dropping it.
            value = repository.markers.filter(key=name).values_list("category", flat=True).first()
        _set_or_delete(repository.category_corrections.filter(marker_key=name), "category", value)


def _is_added(repository: Repository, key: str) -> bool:
    """Whether a person has put this marker in a pattern."""
    return Pin.objects.filter(pattern__repository=repository, marker_key=key, kind=Pin.Kind.ADDED).exists()


def _set_or_delete(rows: QuerySet[Any], column: str, value: str | None) -> None:
    if value is None:
        rows.delete()
    else:
        rows.update(**{column: value})


def _restore_evidence(pattern: Pattern, changed_keys: list[str]) -> None:
    """Makes the evidence agree with the pins again. A broad pattern holds whatever has not been removed from it."""
    pattern.evidence.filter(marker__key__in=changed_keys).delete()
    pins = {pin.marker_key: pin for pin in pattern.pins.all()}
    wanted = Q(key__in=pattern.pins.values("marker_key")) | Q(key__in=changed_keys if pattern.is_broad else ())
    for marker in pattern.repository.markers.filter(wanted).exclude(category=NONE).exclude(evidence__pattern=pattern):
        pin = pins.get(marker.key, Pin(text=marker.text))
        if pin.kind != Pin.Kind.REMOVED:
            Evidence(pattern=pattern, marker=marker, closeness=pin.closeness, text=pin.text, reading=pin.reading).save()
