"""Takes words that were edited out or deleted on GitHub out of what outlives a comment.

Markers, evidence and undecided entries are derived again from the comments. Pins, accepted entries and the draft of a
pattern that someone acted on are not, so they are dealt with here, while the old words are still known. So is all
the rest while the repository is switched off, since nothing is derived then.
"""

from collections.abc import Collection, Mapping

from django.db.models import F, Q

from feedback.collect.store import words_in
from feedback.models import Evidence, Pattern, Pin, Repository
from feedback.models.library import Library, Status
from feedback.records import CommentRecord
from feedback.storage import batched, storable

# Each comment adds a term to a query, and SQLite limits how deep those nest.
COMMENTS_PER_QUERY = 100
DRAFT_FIELDS = ("rule", "quotation", "shared_words", "alternatives", "reason", "example")


def forget_removed_words(repository: Repository, shown: Collection[CommentRecord], whole: Collection[int]) -> None:
    """Call it in the transaction that stores `shown`, and before that.

    `whole` are the numbers of the PRs or discussions whose comments are all in `shown`, so that any other is deleted.
    """
    bodies = {(comment.kind.value, comment.github_id): storable(comment.body) for comment in shown}
    stored = repository.comments.filter(number__in={*whole, *(comment.number for comment in shown)})
    removed: dict[str, set[str]] = {}
    numbers: dict[str, int] = {}
    new_bodies: dict[int, str] = {}
    for pk, number, kind, github_id, old in stored.values_list("pk", "number", "kind", "github_id", "body"):
        new = bodies.get((kind, github_id), "" if number in whole else old)
        if new != old and (words := _words(old) - _words(new)):
            prefix = f"{kind}:{github_id}:"
            removed[prefix], numbers[prefix], new_bodies[pk] = words, number, new
    all_removed = set().union(*removed.values())
    for prefixes in batched(removed, COMMENTS_PER_QUERY):
        evidence = Evidence.objects.filter(_starts_with("marker__key", prefixes), pattern__repository=repository)
        for pattern in repository.patterns.filter(pk__in=evidence.values("pattern")):
            _clear_draft(pattern, all_removed, new_bodies)
        # Detection drafts a pattern again when one of its markers waits to be placed.
        repository.markers.filter(pk__in=evidence.values("marker")).update(is_placed=False)
        evidence.update(text="", reading="")
        Pin.objects.filter(_starts_with("marker_key", prefixes), pattern__repository=repository).update(
            text="", reading=""
        )
        _release_entries(repository, {prefix: removed[prefix] for prefix in prefixes})
        if not repository.configuration.enabled:
            _drop_derived(repository, prefixes, {numbers[prefix] for prefix in prefixes})


def _drop_derived(repository: Repository, prefixes: Collection[str], numbers: Collection[int]) -> None:
    """Drops what was derived from these comments. It is derived again when the repository is switched on."""
    theirs = _starts_with("key", prefixes)
    repository.markers.filter(theirs).delete()
    repository.markers.filter(number__in=numbers).update(response=None)  # It can quote one of them.
    repository.appraisals.filter(theirs).delete()
    entries = repository.entries.filter(theirs, is_kept=False)
    entries.exclude(status=Status.DISMISSED).delete()
    entries.update(title="", decision="", suggested_fix="")
    Library.objects.filter(repository=repository).update(scored_with="")


def _clear_draft(pattern: Pattern, removed: set[str], new_bodies: Mapping[int, str]) -> None:
    """Empties each part of the draft that holds a removed word which none of the evidence still has."""
    comments = pattern.evidence.values_list("marker__comment", "marker__comment__body")
    unsupported = removed - _words([new_bodies.get(pk, body) for pk, body in comments])
    blank = Pattern(rule=pattern.typed_rule)
    cleared = {name: getattr(blank, name) for name in DRAFT_FIELDS if _words(getattr(pattern, name)) & unsupported}
    if "rule" in cleared:
        cleared["worded_by_model"] = ""
    # The new version keeps a detection that is under way from writing the old words back.
    Pattern.objects.filter(pk=pattern.pk).update(**cleared, version=F("version") + 1)


def _release_entries(repository: Repository, removed: Mapping[str, set[str]]) -> None:
    """Makes an accepted entry that quotes removed words follow its comment again. A person's own wording stays."""
    for entry in repository.entries.filter(_starts_with("key", removed), is_kept=True):
        finding = repository.appraisals.filter(key=entry.key).values_list("finding", flat=True).first() or {}
        is_quotation = entry.edited_at is None or entry.decision == finding.get("text")
        words = removed[entry.key.rstrip("0123456789")]
        if is_quotation and words & _words([entry.title, entry.decision, entry.suggested_fix]):
            repository.entries.filter(pk=entry.pk).update(is_kept=False, is_vouched=False, edited_by="", edited_at=None)


def _starts_with(field: str, prefixes: Collection[str]) -> Q:
    return Q(*((f"{field}__startswith", prefix) for prefix in prefixes), _connector=Q.OR)


def _words(value: object) -> set[str]:
    """The words of a text, or of the texts in a list or dictionary, in lower case."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return set().union(*map(_words, value))
    return words_in(value) if isinstance(value, str) else set()
