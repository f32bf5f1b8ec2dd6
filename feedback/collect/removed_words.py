"""Takes words that were edited out or deleted out of what outlives a comment.

Markers, evidence and undecided entries are derived again from the comments. Pins, accepted entries, a model's
sentences and the draft of a pattern that someone acted on are not, so they are dealt with here, while the old words are
still known. So is all the rest while the repository is switched off, since nothing is derived then.
"""

import re
from collections.abc import Collection, Mapping

from django.db.models import F, Q

from feedback.models import Comment, Evidence, Pattern, Pin, Question, Reading, ReadingState, Repository
from feedback.models.library import Library, Status
from feedback.models.signals import words_removed
from feedback.storage import batched
from feedback.text.english import FUNCTION_WORDS

# Each comment adds a term to a query, and SQLite limits how deep those nest.
COMMENTS_PER_QUERY = 100
DRAFT_FIELDS = ("rule", "quotation", "shared_words", "alternatives", "reason", "example")


def forget_removed_words(repository: Repository, new_bodies: Mapping[Comment, str]) -> None:
    """Takes comments as they were, each with what it says now. For a deletion, call it before the row goes."""
    lost = {comment: words_in(comment.body) - words_in(new) for comment, new in new_bodies.items()}
    bodies = {comment.pk: new for comment, new in new_bodies.items()}
    all_removed = set().union(*lost.values())
    for comments in batched(filter(lost.get, lost), COMMENTS_PER_QUERY):
        removed = {f"{comment.kind}:{comment.github_id}:": lost[comment] for comment in comments}
        sentences = _forget_readings(repository, comments, all_removed)
        evidence = Evidence.objects.filter(marker__comment__in=comments)
        pins = Pin.objects.filter(_starts_with("marker_key", removed), pattern__repository=repository)
        for pattern in repository.patterns.filter(
            Q(pk__in=evidence.values("pattern")) | Q(pk__in=pins.values("pattern"))
        ):
            _clear_draft(pattern, all_removed, bodies, sentences)
        # Detection drafts a pattern again when one of its markers waits to be placed.
        repository.markers.filter(pk__in=evidence.values("marker")).update(is_placed=False)
        evidence.update(text="", reading="")
        pins.update(text="", reading="")
        _release_entries(repository, removed)
        if not repository.configuration.enabled:
            _drop_derived(repository, removed, {comment.number for comment in comments})


def _forget_readings(repository: Repository, comments: Collection[Comment], removed: set[str]) -> set[str]:
    """Has the comments read again. Returns the model's sentences and rules that no comment is behind any more."""
    readings = Reading.objects.filter(marker__repository=repository).values_list("sentences", flat=True)
    theirs = set().union(*readings.filter(marker__comment__in=comments))
    Reading.objects.filter(marker__comment__in=comments).delete()
    standing = set().union(*readings)
    suspect = (removed | words_in(list(theirs - standing))) - FUNCTION_WORDS
    before, after = set(theirs), set(standing)
    for group in repository.sentence_groups.all():
        before |= {group.rule, *group.sentences}
        left = [sentence for sentence in group.sentences if sentence in standing]
        if not left:
            group.delete()
            continue
        if left != group.sentences:
            group.sentences = left
            if words_in(group.rule) & (suspect - words_in(left)):
                group.rule, group.pr_count = "", 0  # The rest stay together, and are due to be worded again.
            group.save()
        after.add(group.rule)
    for question in repository.questions.filter(step=Question.Step.JOIN).exclude(subjects=[]):
        if any(not after.issuperset(subject["sentences"]) for subject in question.subjects):
            Question.objects.filter(pk=question.pk).update(subjects=[], is_open=False)
    ReadingState.objects.filter(repository=repository).update(may_need_joining=True)
    return before - after - {""}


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


def _clear_draft(pattern: Pattern, removed: set[str], new_bodies: Mapping[int, str], sentences: set[str]) -> None:
    """Empties each part of the draft that holds one of the sentences, or a removed word which no evidence still has."""
    comments = pattern.evidence.values_list("marker__comment", "marker__comment__body")
    unsupported = removed - words_in([new_bodies.get(pk, body) for pk, body in comments])

    def is_stale(draft: object) -> bool:
        return bool(words_in(draft) & unsupported) or any(sentence in str(draft) for sentence in sentences)

    blank = Pattern(rule=pattern.typed_rule)
    cleared = {name: getattr(blank, name) for name in DRAFT_FIELDS if is_stale(getattr(pattern, name))}
    if "rule" in cleared:
        cleared["worded_by_model"] = ""
    words_removed.send(Pattern, pattern=pattern, is_stale=is_stale)
    # The new version keeps a detection that is under way from writing the old words back.
    Pattern.objects.filter(pk=pattern.pk).update(**cleared, version=F("version") + 1)


def _release_entries(repository: Repository, removed: Mapping[str, set[str]]) -> None:
    """Makes an accepted entry that quotes removed words follow its comment again. A person's own wording stays."""
    for entry in repository.entries.filter(_starts_with("key", removed), is_kept=True):
        finding = repository.appraisals.filter(key=entry.key).values_list("finding", flat=True).first() or {}
        is_quotation = entry.edited_at is None or entry.decision == finding.get("text")
        words = removed[entry.key.rstrip("0123456789")]
        if is_quotation and words & words_in([entry.title, entry.decision, entry.suggested_fix]):
            repository.entries.filter(pk=entry.pk).update(is_kept=False, is_vouched=False, edited_by="", edited_at=None)


def _starts_with(field: str, prefixes: Collection[str]) -> Q:
    return Q(*((f"{field}__startswith", prefix) for prefix in prefixes), _connector=Q.OR)


def words_in(value: object) -> set[str]:
    """The words of a text, or of the texts in a list or dictionary, in lower case."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return set().union(*map(words_in, value))
    return set(re.findall(r"\w+", value.lower())) if isinstance(value, str) else set()
