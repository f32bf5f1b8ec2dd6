"""The two things that Precedent writes without being asked each time. Both are off by default."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from feedback.actors import PRECEDENT
from feedback.models import Pattern, Repository
from feedback.records import CHANGES_REQUESTED, CommentKind
from feedback.text.tags import SOURCE_PR, format_tag
from promotions.decisions.obstacles import obstacle
from promotions.decisions.service import discuss
from promotions.models import Event, Write
from promotions.outbox import queue
from promotions.proposals.service import Proposer
from promotions.states import Move
from promotions.transitions import DecisionError

logger = logging.getLogger(__name__)


def propose_open_patterns(repository: Repository) -> None:
    connection = repository.connection
    # Half a history can show a pattern that the whole would not, or hide Loreli's discussion of it.
    if not repository.auto_propose or connection.is_incomplete or connection.progress_phrase:
        return
    if obstacle(repository, Write.Kind.DISCUSSION):
        return  # The repository's page says what to do about it.
    today = Event.objects.filter(
        promotion__repository=repository,
        move=Move.DISCUSS.name,
        actor=PRECEDENT.name,
        created_at__gt=timezone.now() - timedelta(days=1),
    )
    allowance = repository.auto_propose_per_day - today.count()
    untouched = Q(promotion=None) | Q(promotion__version=0)
    waiting = repository.patterns.current().filter(untouched, strength=Pattern.Strength.OPEN, is_dormant=False)
    # A broad pattern is proposed as Loreli does, with a place for people to write the rule.
    waiting = waiting.exclude(rule="", is_broad=False).exclude(kind=Pattern.Kind.TOOL)
    for pattern in waiting.ranked(by_recency=True):
        if allowance <= 0:
            break
        try:
            discuss(pattern, Proposer(pattern).default_choice(), PRECEDENT, version=0)
            allowance -= 1
        except DecisionError as error:
            logger.warning("%s: pattern %d was not proposed. %s", repository, pattern.pk, error)


def post_tags(repository: Repository) -> None:
    """Queues one tag for each new changes-requested review, from the surest marker in it."""
    if repository.post_markers_since is None:
        return
    done = set(repository.writes.filter(kind=Write.Kind.TAG).values_list("key", flat=True))
    reviews = repository.comments.filter(
        kind=CommentKind.REVIEW,
        review_state=CHANGES_REQUESTED,
        created_at__gte=repository.post_markers_since.replace(microsecond=0),
    )
    for review_id, number, pull_id in reviews.values_list("github_id", "number", "pull"):
        key = f"tag-{review_id}"
        if key in done:
            continue
        in_review = Q(comment__kind=CommentKind.REVIEW, comment__github_id=review_id) | Q(comment__review_id=review_id)
        on_pull = repository.markers.filter(comment__pull=pull_id, category__in=repository.configuration.categories)
        marker = on_pull.filter(in_review).order_by("-is_tagged", "-confidence", "key").first()
        if marker and not on_pull.filter(is_tagged=True, created_at__gte=marker.created_at).exists():
            tag = format_tag(marker.category, marker.confidence, marker.provider, SOURCE_PR, review_id=review_id)
            body = f"Precedent filed this review under **{marker.category}**.\n\n{tag}"
            with transaction.atomic():
                queue.enqueue(repository, Write.Kind.TAG, key, parent_number=number, body=body)
