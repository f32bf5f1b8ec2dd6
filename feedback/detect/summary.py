"""Derives what a pattern says about itself from its evidence, and stores both."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from datetime import datetime

from django.db.models import Max, Q
from django.utils import timezone

from feedback.categories import NONE
from feedback.classify import classify
from feedback.classify.loading import ContextLoader
from feedback.detect.engine import Member, signs_of
from feedback.detect.ranking import OWN_REASON, kind_of, scores_of
from feedback.detect.standing import SILENCE_UNTIL_DORMANT, is_mostly_refused, standing_of
from feedback.detect.twins import meaning_of
from feedback.digests import digest_of
from feedback.drafting import draft_rule
from feedback.markers import MarkerContext, MarkerRecord
from feedback.models import Evidence, Pattern, Repository
from feedback.text.credentials import mask_credentials

MOST_MARKERS_DRAFTED_FROM = 60
MOST_MARKERS_AVERAGED = 10
REMEMBERED_REASON = "Someone with write access stated it as a rule."
DO_NOT_ASK = "In reviews, do not ask for this: “"


def new_fingerprint(repository: Repository, origin: str, taken: set[str]) -> str:
    """Makes a fingerprint from what the pattern began with, and adds it to `taken`. A pattern never gets another."""
    fingerprint = digest_of(repository.full_name.lower(), origin)[:12]
    while fingerprint in taken:
        fingerprint = digest_of(fingerprint)[:12]
    taken.add(fingerprint)
    return fingerprint


def central_first(members: Iterable[Member]) -> list[Member]:
    return sorted(members, key=lambda member: (-member.closeness, member.key))


def records_of(members: Iterable[Member], contexts: Mapping[str, MarkerContext]) -> list[MarkerRecord]:
    return [contexts[member.key].record for member in central_first(members)]


def summarise(
    pattern: Pattern, members: Iterable[Member], contexts: Mapping[str, MarkerContext], loader: ContextLoader
) -> None:
    """Sets the pattern's derived fields, without saving. What a person or a model said of it stands."""
    ordered = central_first(members)
    evidence = [contexts[member.key] for member in ordered]
    _take_remembered(pattern, evidence)
    if pattern.is_worded_by_person:
        pattern.worded_by_model = ""
    # A pattern that someone has acted on keeps its side, or a landed rule would be measured as its own opposite.
    if not (pattern.is_broad or pattern.typed_rule or (pattern.is_kept and pattern.evidence_count)):
        pattern.is_refused = not pattern.remembered_by and is_mostly_refused(evidence)
    standing = standing_of(evidence, loader.repository.configuration.threshold, is_refused=pattern.is_refused)
    if pattern.remembered_by:
        standing = replace(standing, is_open=True, only_outsiders=False)
    for name, value in asdict(standing).items():
        if name not in ("is_open", "category"):
            setattr(pattern, name, value)
    pattern.evidence_count = len(ordered)
    pattern.strength = Pattern.Strength.OPEN if standing.is_open else Pattern.Strength.EMERGING
    if standing.is_open and pattern.opened_at is None:
        pattern.opened_at = timezone.now()
    if not pattern.is_broad:
        pattern.category = pattern.chosen_category or standing.category or pattern.category
        pattern.category = pattern.category or likeliest_category(pattern.typed_rule)
        if ordered:
            _draft(pattern, ordered[:MOST_MARKERS_DRAFTED_FROM], contexts, loader)
    _word_for_its_side(pattern)
    pattern.rule = pattern.typed_rule or pattern.rule
    pattern.wording = _wording_of(pattern)
    pattern.kind = _given_kind(pattern) or pattern.kind
    pattern.tooling = pattern.tooling if pattern.kind == Pattern.Kind.TOOL else ""
    pattern.score, pattern.recent_score = scores_of(
        pattern.kind, pattern.detection_score, standing, is_remembered=bool(pattern.remembered_by)
    )


def _take_remembered(pattern: Pattern, evidence: Iterable[MarkerContext]) -> None:
    """Words the pattern as `/remember` did. Of several wordings it keeps the one that it has, or takes the first."""
    stated = [context.record for context in evidence if context.is_remembered]
    first = min(stated, key=lambda each: (each.text != pattern.rule, each.created_at, each.key), default=None)
    if first:
        pattern.rule, pattern.remembered_by = mask_credentials(first.text), first.author
    elif not pattern.typed_rule:
        pattern.remembered_by = ""
        pattern.rank_reasons = [reason for reason in pattern.rank_reasons if reason != REMEMBERED_REASON]
    if pattern.remembered_by:
        pattern.detection_score, pattern.rank_reasons = 1, [REMEMBERED_REASON]


def _word_for_its_side(pattern: Pattern) -> None:
    """Turns the draft of a refused request into a rule against asking, and drops all that argues for the request."""
    if pattern.rule.startswith(DO_NOT_ASK):
        pattern.rule = pattern.rule[len(DO_NOT_ASK) : -1]
    if pattern.is_refused:
        pattern.rule = f"{DO_NOT_ASK}{pattern.rule or pattern.quotation}”"
        pattern.quotation = pattern.reason = pattern.tooling = ""
        pattern.alternatives, pattern.shared_words, pattern.example = [], [], None


def _given_kind(pattern: Pattern) -> str:
    is_own = pattern.is_worded_by_person or pattern.is_refused
    return pattern.chosen_kind or (Pattern.Kind.OWN if is_own else pattern.model_kind)


def _wording_of(pattern: Pattern) -> Pattern.Wording:
    if pattern.is_worded_by_person:
        return Pattern.Wording.PERSON
    if pattern.worded_by_model:
        return Pattern.Wording.MODEL
    return Pattern.Wording.DRAFTED if pattern.rule else Pattern.Wording.QUOTED


def likeliest_category(text: str) -> str:
    """Classifies text that a person says is a request, so the answer is never `none`."""
    category = classify(text).category
    return "style" if category == NONE else category


def _draft(
    pattern: Pattern, members: list[Member], contexts: Mapping[str, MarkerContext], loader: ContextLoader
) -> None:
    records = [_narrowed(contexts[member.key].record, member) for member in members]
    draft = draft_rule(records, loader.file_types)
    heading = draft.rule or draft.quotation
    pattern.meaning = meaning_of(
        [member.reading or member.text or heading for member in members[:MOST_MARKERS_AVERAGED]]
    )
    pattern.rank_reasons = [reason for reason in pattern.rank_reasons if not reason.startswith(OWN_REASON)]
    if not (pattern.worded_by_model or pattern.remembered_by):
        # A refused request is quoted, since a draft generalises and would forbid more than was refused.
        pattern.rule = "" if pattern.is_refused else draft.rule
    if not _given_kind(pattern):
        pattern.kind, why = kind_of(draft, signs_of(records), pattern.detection_score)
        pattern.rank_reasons[:0] = filter(None, [why])
    rule = pattern.typed_rule or pattern.rule
    pattern.alternatives = [wording for wording in (draft.rule, *draft.alternatives) if wording not in ("", rule)]
    pattern.quotation, pattern.shared_words = ("", []) if rule else (draft.quotation, list(draft.shared_words))
    pattern.reason, pattern.scope, pattern.tooling = draft.reason, list(draft.scope), draft.tooling
    pattern.example = asdict(draft.example) if draft.example else None
    if pattern.remembered_by:  # These would be written into the file along with the stated words.
        pattern.reason, pattern.scope, pattern.example = "", [], None


def _narrowed(record: MarkerRecord, member: Member) -> MarkerRecord:
    """The marker from the sentence that makes the request onwards, since its reason tends to follow it.

    Credentials are masked first, because a draft is made to be published and a cut could hide one from the mask.
    """
    text = mask_credentials(record.text)
    return replace(record, text=text[max(text.find(member.text[:60]), 0) :])


def store_evidence(pattern: Pattern, members: Iterable[Member], contexts: Mapping[str, MarkerContext]) -> None:
    wanted = {
        (contexts[member.key].marker_id, round(member.closeness, 3), member.text, member.reading) for member in members
    }
    if wanted != set(pattern.evidence.values_list("marker_id", "closeness", "text", "reading")):
        pattern.evidence.all().delete()
        Evidence.objects.bulk_create(
            Evidence(pattern=pattern, marker_id=marker_id, closeness=closeness, text=text, reading=reading)
            for marker_id, closeness, text, reading in sorted(wanted)
        )


def stored_members(pattern: Pattern) -> list[Member]:
    return [Member(*row) for row in pattern.evidence.values_list("marker__key", "closeness", "text", "reading")]


def refresh(pattern: Pattern, loader: ContextLoader | None = None) -> None:
    """Summarises a pattern anew from the evidence that it has now. Call it in a transaction, on a fresh row."""
    repository = pattern.repository
    loader = loader or ContextLoader(repository)
    contexts = loader.load(repository.markers.filter(evidence__pattern=pattern))
    members = [member for member in stored_members(pattern) if member.key in contexts]
    asked_before = pattern.last_asked_at
    summarise(pattern, members, contexts, loader)
    if asked_before and pattern.last_asked_at and pattern.last_asked_at > asked_before:
        pattern.superseded_by = None
    pattern.save()
    store_evidence(pattern, members, contexts)


def latest_activity(repository: Repository) -> datetime | None:
    moments = [rows.aggregate(latest=Max("created_at"))["latest"] for rows in (repository.comments, repository.pulls)]
    return max(filter(None, moments), default=None)


def update_dormancy(repository: Repository) -> None:
    """Marks the patterns that are silent or superseded.

    Silence is measured up to the repository's last activity, so an old export does not go dormant by itself.
    """
    latest = latest_activity(repository) or timezone.now()
    dormant = Q(superseded_by__isnull=False) | Q(last_asked_at__lt=latest - SILENCE_UNTIL_DORMANT)
    repository.patterns.filter(dormant, is_dormant=False).update(is_dormant=True)
    repository.patterns.filter(is_dormant=True).exclude(dormant).update(is_dormant=False)
