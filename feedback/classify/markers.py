"""Finds the markers in the comments of a PR or discussion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from feedback.classify import Classification
from feedback.classify.candidates import Candidate, read_candidates, read_person, without_repeats
from feedback.classify.context import classify_candidates
from feedback.classify.remembered import read_remembered
from feedback.classify.responses import Response, response_to
from feedback.classify.trust import Policy, is_same_account
from feedback.markers import MarkerRecord, marker_key
from feedback.records import CHANGES_REQUESTED, Author, CommentKind, CommentRecord
from feedback.text.cleaning import clean
from feedback.text.findings import Finding
from feedback.text.remember import without_commands
from feedback.text.suggestions import commented_code, read_suggestion
from feedback.text.tags import SOURCE_PLAN, SOURCE_PR, FeedbackTag, is_written_by_precedent, parse_tags, read_tags

__all__ = ["Conversation", "FoundMarker", "Policy", "find_markers", "find_markers_in"]


@dataclass(frozen=True, slots=True)
class Conversation:
    number: int
    author: Author  # Empty when the PR itself is unknown.
    comments: Sequence[CommentRecord]
    is_discussion: bool = False
    body: str = ""
    category: str = ""  # Of a discussion.

    @property
    def source(self) -> str:
        return SOURCE_PLAN if self.is_discussion else SOURCE_PR


@dataclass(frozen=True, slots=True)
class FoundMarker:
    record: MarkerRecord
    kind: CommentKind
    github_id: int
    position: int  # Of the finding or tag in its comment.
    provider: str
    source: str
    is_tagged: bool
    response: Response | None = None
    is_remembered: bool = False


def find_markers(conversation: Conversation, policy: Policy) -> list[FoundMarker]:
    return find_markers_in([conversation], policy)


def find_markers_in(conversations: Iterable[Conversation], policy: Policy) -> list[FoundMarker]:
    """The markers of them all, oldest first, classified in one batch."""
    markers: list[FoundMarker] = []
    candidates: list[Candidate] = []
    remembered: list[Candidate] = []
    sources: list[str] = []
    responses: dict[tuple[CommentKind, int], Response] = {}
    for conversation in conversations:
        if read_tags(conversation.body, "promotion") or is_written_by_precedent(conversation.body):
            continue
        comments = []
        for comment in sorted(filter(_is_readable, conversation.comments), key=_in_time):
            stated = read_remembered(comment, policy)
            remembered += stated
            comments.append(replace(comment, body=without_commands(comment.body)) if stated else comment)
        tagged, untagged = _split_tagged(comments, conversation.source, policy)
        answered = _responses(comments, conversation, policy)
        responses |= answered
        # A refusal repeats the words of what it refuses, and would pass for one more request for it.
        refusals = {response.reply for response in answered.values() if response.is_refused}
        found = [each for each in _candidates(untagged, conversation, policy) if each.comment not in refusals]
        markers += tagged
        candidates += found
        sources += [conversation.source] * len(found)
    markers += map(_classified, candidates, classify_candidates(candidates), sources)
    allowed = [
        replace(marker, response=responses.get((marker.kind, marker.github_id)))
        for marker in markers
        if marker.record.category in policy.categories
    ]
    # A rule that someone states counts in any category, and no reply refuses it.
    for candidate, classification in zip(remembered, classify_candidates(remembered), strict=True):
        allowed.append(replace(_classified(candidate, classification, SOURCE_PR), is_remembered=True))
    return sorted(allowed, key=lambda each: (each.record.created_at, each.kind, each.github_id, each.position))


def _classified(candidate: Candidate, classification: Classification, source: str) -> FoundMarker:
    comment, position = candidate.comment, candidate.position
    record = _record(comment, position, candidate.finding, classification)
    return FoundMarker(record, comment.kind, comment.github_id, position, candidate.provider, source, False)


def _responses(
    comments: Sequence[CommentRecord], conversation: Conversation, policy: Policy
) -> dict[tuple[CommentKind, int], Response]:
    threads: dict[int | None, list[CommentRecord]] = defaultdict(list)
    for comment in comments:
        if comment.kind is CommentKind.INLINE:
            threads[comment.reply_to_id].append(comment)
    return {
        (request.kind, request.github_id): response
        for request in threads[None]
        if (response := response_to(request, threads[request.github_id], conversation.author, policy))
    }


def _is_readable(comment: CommentRecord) -> bool:
    return not (comment.is_pending or comment.is_minimized or is_written_by_precedent(comment.body))


def _in_time(comment: CommentRecord) -> tuple[object, ...]:
    # GitHub's times are whole seconds, and a tag is often posted within the second of its review.
    return comment.created_at, comment.kind is CommentKind.CONVERSATION, comment.kind, comment.github_id


def _split_tagged(
    comments: Sequence[CommentRecord], source: str, policy: Policy
) -> tuple[list[FoundMarker], list[CommentRecord]]:
    """The markers that believed tags make, and the comments that no tag speaks for."""
    markers: list[FoundMarker] = []
    spoken_for = set()
    for index, comment in enumerate(comments):
        tags = parse_tags(comment.body) if policy.believes(comment) else []
        if tags:
            worded = comment if _has_words(comment) else _review_followed(comment, comments[:index])
            markers += _tagged_markers(comment, tags, worded, source, policy)
            spoken_for |= {comment, worded}
    return markers, [comment for comment in comments if not spoken_for or comment not in spoken_for]


def _has_words(comment: CommentRecord) -> bool:
    return bool(clean(comment.body)) or read_suggestion(comment.body) is not None


def _review_followed(tag_comment: CommentRecord, earlier: Sequence[CommentRecord]) -> CommentRecord:
    """The latest review, by the tag's author if there is one. Where there are no reviews, that author's last words."""
    own = [comment for comment in earlier if is_same_account(comment.author, tag_comment.author)]
    for comments in (own, earlier):
        for review in reversed(comments):
            if review.kind is not CommentKind.REVIEW:
                continue
            if _has_words(review):
                return review
            if review.review_state == CHANGES_REQUESTED:  # All that it says is in its inline comments.
                return next((comment for comment in earlier if comment.review_id == review.github_id), tag_comment)
    return next(filter(_has_words, reversed(own)), tag_comment)


def _tagged_markers(
    comment: CommentRecord, tags: Sequence[FeedbackTag], worded: CommentRecord, source: str, policy: Policy
) -> Iterator[FoundMarker]:
    finding = read_person(worded, policy.boilerplate)
    if not finding.text:  # The tag vouches that it is feedback, however much it sounds like chatter.
        finding = Finding(clean(worded.body), finding.severity, finding.suggestion)
    seen = set()
    for position, tag in enumerate(tags):
        if (tag.category, tag.provider) in seen:
            continue
        seen.add((tag.category, tag.provider))
        record = _record(comment, position, finding, Classification(tag.category, tag.confidence))
        yield FoundMarker(record, comment.kind, comment.github_id, position, tag.provider, tag.source or source, True)


def _candidates(comments: Sequence[CommentRecord], conversation: Conversation, policy: Policy) -> list[Candidate]:
    if conversation.is_discussion and conversation.category.casefold() != policy.discussion_category.casefold():
        return []
    candidates = []
    for comment in _by_reviewers(comments, conversation):
        if provider := policy.provider_of(comment.author):
            candidates += read_candidates(comment, provider, policy.boilerplate)
    return without_repeats(candidates)


def _by_reviewers(comments: Sequence[CommentRecord], conversation: Conversation) -> list[CommentRecord]:
    if conversation.author.login:
        return [comment for comment in comments if not is_same_account(comment.author, conversation.author)]
    # With the author unknown, someone who only ever answers in other people's threads is taken to be the author.
    openers = {each.author.handle for each in comments if each.kind is CommentKind.INLINE and each.reply_to_id is None}
    return [comment for comment in comments if comment.reply_to_id is None or comment.author.handle in openers]


def _record(comment: CommentRecord, position: int, finding: Finding, classification: Classification) -> MarkerRecord:
    code = commented_code(comment.diff_hunk, comment.line, comment.start_line) if finding.code is None else finding.code
    return MarkerRecord(
        key=marker_key(comment.kind, comment.github_id, position),
        number=comment.number,
        text=finding.text,
        created_at=comment.created_at,
        kind=comment.kind,
        author=comment.author.handle,
        category=classification.category,
        confidence=classification.confidence,
        severity=finding.severity,
        path=finding.path or comment.path,
        code=code,
        suggestion=finding.suggestion,
        is_reply=comment.reply_to_id is not None,
    )
