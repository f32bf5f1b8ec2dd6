from datetime import datetime

from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import Field

from feedback import models
from feedback.detect.successors import successor_of
from knowledgesite.api.v1.common import Category, Id, Page, Paging, Scoped, find, paged, repositories_for
from knowledgesite.web.common.access import visible
from promotions.inbox import UNDECIDED, with_words
from promotions.listing import Kind, Pattern, Source, Status, describe_pattern, response_of

router = Router(tags=["patterns"])


class Evidence(Source):
    author: str
    provider: str
    path: str
    text: str
    suggestion: str | None
    reply: str | None = Field(description="The reply that took it up or refused it.")
    created_at: datetime


class PatternFilters(Scoped):
    status: Status | None = None
    category: Category | None = None
    kind: Kind | None = None
    dormant: bool | None = None
    q: str = Field("", max_length=500, description="Words that the rule must contain.")


@router.get("/patterns", response=Page[Pattern])
def list_patterns(request: HttpRequest, filters: Query[PatternFilters]) -> Page[Pattern]:
    """Lists patterns in rank order, with emerging ones last."""
    patterns = models.Pattern.objects.current().filter(repository__in=repositories_for(request, filters.repo))
    if filters.status in models.Pattern.Strength.values:
        patterns = patterns.filter(UNDECIDED, strength=filters.status)
    elif filters.status:
        patterns = patterns.filter(promotion__state=filters.status)
    if filters.category:
        patterns = patterns.filter(category=filters.category)
    if filters.kind:
        patterns = patterns.filter(kind=filters.kind)
    if filters.dormant is not None:
        patterns = patterns.filter(is_dormant=filters.dormant)
    rows = with_words(patterns, filters.q).ranked().prefetch_related("repository", "promotion")
    return paged(request, filters, rows, lambda pattern: show_pattern(request, pattern))


@router.get("/patterns/{id}", response=Pattern)
def get_pattern(request: HttpRequest, id: Id) -> Pattern:
    return show_pattern(request, find_pattern(request, id))


@router.get("/patterns/{id}/evidence", response=Page[Evidence])
def list_evidence(request: HttpRequest, id: Id, paging: Query[Paging]) -> Page[Evidence]:
    """The most typical first."""
    evidence = find_pattern(request, id).evidence.select_related("marker__comment")
    rows = evidence.defer("marker__comment__body", "marker__comment__diff_hunk").order_by("-closeness", "marker__key")
    return paged(request, paging, rows, lambda piece: show_evidence(piece.marker, piece.text))


def find_pattern(request: HttpRequest, pk: int) -> models.Pattern:
    former = visible(request, models.FormerPattern.objects.filter(pk=pk).exclude(repository__patterns=pk)).first()
    if former and (successor := successor_of(former)):
        raise HttpError(410, f"Pattern {pk} has become part of pattern {successor.pk}.")
    pattern = find(request, models.Pattern.objects.select_related("repository", "promotion"), pk, "pattern")
    if pattern.merged_into_id:
        raise HttpError(410, f"Pattern {pk} has been merged into pattern {pattern.merged_into_id}.")
    return pattern


def show_pattern(request: HttpRequest, pattern: models.Pattern) -> Pattern:
    return describe_pattern(pattern, request.build_absolute_uri(pattern.get_absolute_url()))


def show_evidence(marker: models.Marker, asking_part: str = "") -> Evidence:
    comment = marker.comment
    return Evidence(
        github_id=comment.github_id,
        kind=comment.kind,
        pr=marker.number,
        url=comment.url,
        author=comment.author_login,
        provider=marker.provider,
        path=comment.path,
        text=asking_part or marker.text,
        suggestion=marker.suggestion,
        response=response_of(marker.is_refused, marker.response),
        reply=(marker.response or {}).get("text"),
        created_at=marker.created_at,
    )
