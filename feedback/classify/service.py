"""Keeps a repository's markers in step with its comments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q

from feedback.classify.boilerplate import PostedComment, learn_boilerplate
from feedback.classify.markers import Conversation, FoundMarker, Policy, find_markers_in
from feedback.classify.responses import Response
from feedback.classify.trust import HUMAN, is_same_account
from feedback.digests import digest_of
from feedback.markers import marker_key
from feedback.models import Comment, DetectionState, Discussion, Marker, PullRequest, Reading, Repository
from feedback.records import Author, CommentKind
from feedback.storage import batched, storable
from feedback.text.cleaning import clean, excerpt
from feedback.text.suggestions import commented_code, read_suggestion
from feedback.text.tags import SOURCE_PLAN, SOURCE_PR, UNKNOWN_PROVIDER, is_written_by_precedent

VERSION = 4  # Raise it with any change that could alter a stored marker, and all are derived again.
CONVERSATIONS_PER_BATCH = 300
COMMENTS_LEARNED_FROM_AT_ONCE = 3000
LATEST_COMMENTS_COMPARED = 500  # With those that have just arrived, to see whether a line of theirs repeats.
LONGEST_REPLY = 300


def policy_for(repository: Repository) -> Policy:
    answers = dict(repository.accesses.filter(is_withheld=False).values_list("handle", "can_write"))
    writers = frozenset(handle for handle, can_write in answers.items() if can_write)
    return Policy(
        own_login=repository.connection.login if repository.is_connected else "",
        writers=writers if repository.is_connected else None,
        non_writers=frozenset(answers) - writers,
        trusted_logins=frozenset(repository.trusted_logins),
        review_bots=frozenset(repository.review_bots),
        categories=repository.configuration.categories,
        discussion_category=repository.discussion_category,
    )


def classify_repository(repository: Repository) -> None:
    """Classifies the PRs and discussions that changed, or all of them when the settings or the classifier did."""
    _start_over_if_outdated(repository, policy_for(repository))
    boilerplate = _learn_boilerplate(repository, policy_for(repository))
    corrections = dict(repository.category_corrections.values_list("marker_key", "category"))
    models: list[type[PullRequest | Discussion]] = [PullRequest, Discussion]
    for model in models:
        waiting = model.objects.filter(repository=repository, is_classified=False)
        for ids in batched(list(waiting.values_list("pk", flat=True)), CONVERSATIONS_PER_BATCH):
            while not _classify_batch(repository, model, ids, corrections, boilerplate):
                pass


def uncounted_bots(repository: Repository) -> list[tuple[str, int]]:
    """The bots that comment on other people's code and are not listed, each with its number of comments."""
    policy = policy_for(repository)
    could_be_bot = Q(author_is_bot=True) | Q(author_login__iendswith="bot")
    opening = repository.comments.filter(could_be_bot, kind=CommentKind.INLINE, reply_to_id=None)
    rows = opening.exclude(author_login=F("pull__author_login")).values_list("author_login", "author_is_bot")
    counts = [(Author(login, is_bot), total) for login, is_bot, total in rows.annotate(total=Count("pk"))]
    return sorted((author.handle, total) for author, total in counts if policy.provider_of(author) is None)


def _learn_boilerplate(repository: Repository, policy: Policy) -> frozenset[str]:
    """Adds what the comments that await classifying show. A new line has the whole history classified again."""
    state = DetectionState.objects.filter(repository=repository)
    known = frozenset(state.values_list("boilerplate", flat=True).get())
    pulls, discussions = (rows.filter(is_classified=False) for rows in (repository.pulls, repository.discussions))
    if not (pulls.exists() or discussions.exists()):
        return known
    latest = repository.comments.order_by("-created_at").values("pk")[:LATEST_COMMENTS_COMPARED]
    wanted = Comment.objects.filter(Q(pull__in=pulls) | Q(discussion__in=discussions) | Q(pk__in=latest))
    rows = wanted.filter(reply_to_id=None).exclude(body="").order_by("-created_at", "github_id")
    columns = rows.values_list("number", "author_login", "author_is_bot", "body")
    samples = (
        PostedComment(number, login, body, provider != HUMAN)
        for number, login, is_bot, body in columns.iterator()
        if (provider := policy.provider_of(Author(login, is_bot)))
    )
    learned = known.union(*map(learn_boilerplate, batched(samples, COMMENTS_LEARNED_FROM_AT_ONCE)))
    if learned != known:
        with transaction.atomic():
            state.update(boilerplate=sorted(learned))
            _classify_all_again(repository)
    return learned


def _classify_all_again(repository: Repository) -> None:
    repository.pulls.update(is_classified=False)
    repository.discussions.update(is_classified=False)
    repository.mark_changed()


@transaction.atomic
def _start_over_if_outdated(repository: Repository, policy: Policy) -> None:
    digest = digest_of(
        VERSION,
        policy.own_login,
        policy.writers is None,  # A change in one person's access marks only the conversations that it bears on.
        [sorted(names) for names in (policy.trusted_logins, policy.review_bots, policy.categories)],
        policy.discussion_category,
    )
    DetectionState.objects.get_or_create(repository=repository, defaults={"classified_with": ""})
    if (
        DetectionState.objects.filter(repository=repository)
        .exclude(classified_with=digest)
        .update(classified_with=digest, boilerplate=[])
    ):
        _classify_all_again(repository)


def _classify_batch(
    repository: Repository,
    model: type[PullRequest | Discussion],
    ids: Sequence[int],
    corrections: dict[str, str],
    boilerplate: frozenset[str],
) -> bool:
    """Stores the markers of some conversations. False if the history changed meanwhile, as a re-read can make it."""
    revisions = Repository.objects.filter(pk=repository.pk).values_list("revision", flat=True)
    revision, policy = revisions.first(), replace(policy_for(repository), boilerplate=boilerplate)
    relation = "pull" if model is PullRequest else "discussion"
    comments: dict[int, list[Comment]] = defaultdict(list)
    for comment in Comment.objects.filter(**{f"{relation}__in": ids}):
        comments[comment.number].append(comment)
    conversations = [
        Conversation(
            number=parent.number,
            author=parent.author,
            comments=[comment.to_record() for comment in comments[parent.number]],
            is_discussion=isinstance(parent, Discussion),
            body=parent.body,
            category=parent.category if isinstance(parent, Discussion) else "",
        )
        for parent in model.objects.filter(pk__in=ids)
    ]
    by_id = {(comment.kind, comment.github_id): comment for thread in comments.values() for comment in thread}
    wanted = {
        found.record.key: _columns(found, by_id[found.kind, found.github_id].pk, corrections)
        for found in find_markers_in(conversations, policy)
    }
    for comment in by_id.values():
        key = marker_key(comment.kind, comment.github_id, 0)
        if key in corrections and key not in wanted and not comment.is_minimized:
            wanted[key] = marker_by_hand(comment, corrections[key], policy)
    with transaction.atomic():
        if revisions.select_for_update(no_key=True).first() != revision:
            return False
        _replace_markers(repository, list(Marker.objects.filter(**{f"comment__{relation}__in": ids})), wanted)
        model.objects.filter(pk__in=ids).update(is_classified=True)
        if model is PullRequest:
            repository.mark_changed(c.number for c in conversations)
            with_markers = {columns["number"] for columns in wanted.values()}
            reviewed = [c.number for c in conversations if c.number in with_markers or _was_reviewed(c, policy)]
            PullRequest.objects.filter(pk__in=ids).update(is_reviewed=False)
            PullRequest.objects.filter(pk__in=ids, number__in=reviewed).update(is_reviewed=True)
    return True


def _was_reviewed(conversation: Conversation, policy: Policy) -> bool:
    return not is_written_by_precedent(conversation.body) and any(
        policy.provider_of(comment.author)
        and not is_same_account(comment.author, conversation.author)
        and not is_written_by_precedent(comment.body)
        for comment in conversation.comments
    )


def _columns(found: FoundMarker, comment_id: int, corrections: dict[str, str]) -> dict[str, Any]:
    remark = found.record
    return {
        "comment_id": comment_id,
        "number": remark.number,
        "text": storable(remark.text),
        "code": storable(remark.code),
        "suggestion": None if remark.suggestion is None else storable(remark.suggestion),
        "category": corrections.get(remark.key, remark.category),
        "confidence": 1.0 if remark.key in corrections else round(remark.confidence, 3),
        "severity": remark.severity,
        "provider": storable(found.provider)[:100],
        "source": found.source,
        "is_tagged": found.is_tagged,
        "is_remembered": found.is_remembered,
        "is_reply": remark.is_reply,
        "created_at": remark.created_at,
        "is_refused": bool(found.response and found.response.is_refused),
        "response": _shown(found.response) if found.response else None,
    }


def _shown(response: Response) -> dict[str, str]:
    shown = {"sign": response.sign.value}
    if reply := response.reply:
        text = excerpt(clean(reply.body), LONGEST_REPLY)
        shown |= {"author": reply.author.handle, "text": storable(text), "url": reply.url}
    return shown


def marker_by_hand(comment: Comment, category: str, policy: Policy) -> dict[str, Any]:
    """The columns of a marker for a comment that the classifier passed over and a person counts as feedback."""
    return {
        "comment_id": comment.pk,
        "number": comment.number,
        "text": storable(clean(comment.body)),
        "code": commented_code(comment.diff_hunk, comment.line, comment.start_line),
        "suggestion": read_suggestion(comment.body),
        "category": category,
        "confidence": 1.0,
        "provider": policy.provider_of(comment.author) or UNKNOWN_PROVIDER,
        "source": SOURCE_PLAN if comment.kind == CommentKind.DISCUSSION else SOURCE_PR,
        "is_reply": comment.reply_to_id is not None,
        "created_at": comment.created_at,
    }


def _replace_markers(repository: Repository, stored: list[Marker], wanted: dict[str, dict[str, Any]]) -> None:
    for gone in batched(marker.pk for marker in stored if marker.key not in wanted):
        Marker.objects.filter(pk__in=gone).delete()
    for marker in stored:
        changes = {name: value for name, value in wanted.get(marker.key, {}).items() if getattr(marker, name) != value}
        if changes.keys() - {"response"}:  # Detection needs to know only whether it was refused.
            changes["is_placed"] = False
        if changes:
            Marker.objects.filter(pk=marker.pk).update(**changes)
        if changes.keys() & {"text", "code", "suggestion"}:
            Reading.objects.filter(marker=marker).delete()
            marker.evidence.update(reading="")
    known = {marker.key for marker in stored}
    Marker.objects.bulk_create(
        Marker(repository=repository, key=key, **columns) for key, columns in wanted.items() if key not in known
    )
