"""Reads PRs' findings from their stored markers and comments."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import F, QuerySet

from feedback.categories import NONE
from feedback.classify.candidates import read_person
from feedback.classify.trust import HUMAN, Policy, is_same_account
from feedback.detect.summary import likeliest_category
from feedback.library.findings import LibraryFinding, Skipped
from feedback.library.gate import BLOCKING_SEVERITIES, admit, admit_as_read, any_title
from feedback.library.threads import thread_of
from feedback.markers import comment_of, marker_key
from feedback.models import Comment, Evidence, Marker, PullRequest, Reading, Repository
from feedback.models.library import Disposition
from feedback.reading.markers import is_read_by_model
from feedback.records import CHANGES_REQUESTED
from feedback.storage import batched, storable
from feedback.text.cleaning import clean
from feedback.text.credentials import mask_credentials
from feedback.text.tags import is_written_by_precedent

LONGEST_TEXT = 4000
MOST_PULL_PATHS = 50
_OPENING_COMMIT = re.compile(r"^(?=[a-f]*\d)[\da-f]{7,40}\s+(?=\S)")


@dataclass(frozen=True, slots=True)
class _Candidate:
    """The little that the gate needs. Most findings end there, and their comments are never loaded."""

    key: str
    number: int
    said_at: datetime
    text: str
    suggestion: str | None
    category: str
    severity: str
    is_tagged: bool
    review_id: int | None
    review_state: str
    is_refused: bool = False
    title: str = ""
    titled_by: str = ""
    is_chosen: bool = False

    def is_blocking(self, blocking_reviews: set[int]) -> bool:
        in_such_a_review = self.review_state == CHANGES_REQUESTED or self.review_id in blocking_reviews
        return in_such_a_review or self.severity in BLOCKING_SEVERITIES


def read_findings(
    repository: Repository, numbers: Collection[int], policy: Policy, chosen_keys: Collection[str]
) -> Iterator[LibraryFinding | Skipped]:
    """Yields a finding or a refusal for each marker, and for a comment that a person chose or whose PR was reverted."""
    pulls = repository.pulls.filter(number__in=numbers)
    comments = Comment.objects.filter(pull__in=pulls, is_pending=False, is_minimized=False)
    reverted = set(pulls.filter(is_reverted=True).values_list("number", flat=True))
    blocking = set(comments.filter(review_state=CHANGES_REQUESTED).values_list("github_id", flat=True))
    readings = _readings(pulls) if is_read_by_model(repository) else {}
    admitted = []
    for candidate in (*_marked(pulls), *_unmarked(comments, reverted, policy, chosen_keys)):
        reading = readings.get(candidate.key)
        admission = (
            admit_as_read(reading, candidate.text)
            if reading
            else admit(
                candidate.text,
                candidate.severity,
                is_weighty=candidate.is_blocking(blocking) or candidate.number in reverted,
            )
        )
        refusal = Disposition.OUT_OF_SCOPE if candidate.category == NONE else admission.refusal
        refusal = Disposition.REFUSED if candidate.is_refused else refusal
        has_words = bool(candidate.text or candidate.suggestion)
        if refusal and not (has_words and candidate.key in chosen_keys):
            yield Skipped(candidate.key, candidate.number, candidate.said_at, refusal)
        else:
            is_chosen = candidate.key in chosen_keys
            admitted.append(
                replace(candidate, title=admission.title, titled_by=admission.titled_by, is_chosen=is_chosen)
            )
    for batch in batched(admitted):
        yield from _with_context(repository, batch, policy, blocking)


def patterns_by_marker(repository: Repository, keys: Iterable[object]) -> dict[str, list[int]]:
    """The ids of the specific patterns that have each of these markers as evidence."""
    patterns: dict[str, list[int]] = defaultdict(list)
    evidence = Evidence.objects.filter(marker__in=repository.markers.filter(key__in=keys), pattern__is_broad=False)
    for key, pattern_id in evidence.order_by("pattern_id").values_list("marker__key", "pattern"):
        patterns[key].append(pattern_id)
    return patterns


def _readings(pulls: QuerySet[PullRequest]) -> dict[str, Reading]:
    readings = Reading.objects.filter(marker__comment__pull__in=pulls).annotate(key=F("marker__key"))
    return {reading.key: reading for reading in readings}


def _marked(pulls: QuerySet[PullRequest]) -> list[_Candidate]:
    columns = ("key", "number", "created_at", "text", "suggestion", "category", "severity", "is_tagged")
    rows = Marker.objects.filter(comment__pull__in=pulls).values_list(
        *columns, "comment__review_id", "comment__review_state", "is_refused"
    )
    return [_Candidate(*row) for row in rows]


def _unmarked(
    comments: QuerySet[Comment], reverted: set[int], policy: Policy, chosen_keys: Collection[str]
) -> Iterator[_Candidate]:
    """Comments without a marker that a person chose, or that are on a reverted PR and may tell what broke."""
    chosen_ids = {comment_of(key)[1] for key in chosen_keys}
    if not reverted and not chosen_ids:
        return
    without_markers = comments.filter(markers=None)
    rows = without_markers.values_list("pk", "number", "github_id")
    for ids in batched([pk for pk, number, github_id in rows if number in reverted or github_id in chosen_ids]):
        for comment in Comment.objects.filter(pk__in=ids):
            is_chosen = marker_key(comment.kind, comment.github_id, 0) in chosen_keys
            is_a_persons = policy.provider_of(comment.author) == HUMAN and not is_written_by_precedent(comment.body)
            is_lesson = (
                is_a_persons and comment.number in reverted and admit(clean(comment.body), is_weighty=True).title
            )
            if is_chosen or is_lesson:
                candidate = _candidate_from(comment)
                if is_chosen or candidate.category in policy.categories:
                    yield candidate


def _candidate_from(comment: Comment) -> _Candidate:
    found = read_person(comment.to_record())
    text = storable(found.text or clean(comment.body))
    return _Candidate(
        key=marker_key(comment.kind, comment.github_id, 0),
        number=comment.number,
        said_at=comment.created_at,
        text=text,
        suggestion=found.suggestion,
        category=likeliest_category(text),
        severity=found.severity,
        is_tagged=False,
        review_id=comment.review_id,
        review_state=comment.review_state,
    )


def _with_context(
    repository: Repository, admitted: list[_Candidate], policy: Policy, blocking: set[int]
) -> Iterator[LibraryFinding]:
    pulls = {
        each.number: each for each in repository.pulls.filter(number__in={candidate.number for candidate in admitted})
    }
    comments: dict[int, list[Comment]] = defaultdict(list)
    shown = Comment.objects.filter(pull__in=list(pulls.values()), is_pending=False, is_minimized=False)
    for comment in shown.order_by("created_at", "github_id"):
        comments[comment.number].append(comment)
    patterns = patterns_by_marker(repository, [candidate.key for candidate in admitted])
    for candidate in admitted:
        around, source = comments[candidate.number], comment_of(candidate.key)
        if found := next((each for each in around if (each.kind, each.github_id) == source), None):
            finding = _finding(candidate, found, around, pulls[candidate.number], policy)
            yield replace(
                finding, pattern_ids=tuple(patterns[candidate.key]), is_blocking=candidate.is_blocking(blocking)
            )


def _finding(
    candidate: _Candidate, comment: Comment, around: list[Comment], pull: PullRequest, policy: Policy
) -> LibraryFinding:
    others = [each.author for each in thread_of(comment, around) if policy.provider_of(each.author)]
    people = [each for each in (comment.author, *others) if each.login]
    paths = sorted({*pull.paths, *(each.path for each in around if each.path)})
    suggestion = mask_credentials((candidate.suggestion or "")[: 2 * LONGEST_TEXT])[:LONGEST_TEXT]
    text = mask_credentials(_OPENING_COMMIT.sub("", candidate.text[: 2 * LONGEST_TEXT]))[:LONGEST_TEXT] or suggestion
    return LibraryFinding(
        key=candidate.key,
        number=candidate.number,
        said_at=candidate.said_at,
        text=text,
        title=candidate.title or any_title(text),
        titled_by=candidate.titled_by,
        author=comment.author.handle,
        participants=tuple(dict.fromkeys(each.handle for each in people)),
        reviewers=tuple(dict.fromkeys(each.handle for each in people if not is_same_account(each, pull.author))),
        category=candidate.category,
        severity=candidate.severity,
        path=comment.path,
        line=comment.line,
        url=comment.url,
        suggestion=suggestion,
        pull_paths=() if comment.path else tuple(paths[:MOST_PULL_PATHS]),
        files_affected=max(pull.changed_files or 0, len(paths)),
        is_chosen=candidate.is_chosen,
        is_reverted=pull.is_reverted,
        is_trusted=policy.vouches_for(comment.to_record(), candidate.is_tagged),
    )
