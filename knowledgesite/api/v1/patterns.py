from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from feedback import models
from knowledgesite.api.v1.common import Category, Id, Page, Paging, Scoped, find, one_of, paged, repositories_for
from promotions import models as promotion_models
from promotions.inbox import UNDECIDED, with_words
from promotions.listing import status_of, wording_of, wording_source
from promotions.proposals.service import promotion_of
from promotions.states import State

router = Router(tags=["patterns"])

Status = Annotated[str, one_of(*models.Pattern.Strength, *(state for state in State if state != State.UNDECIDED))]
Kind = Annotated[str, one_of(*models.Pattern.Kind)]
Wording = Annotated[str, one_of(*models.Pattern.Wording)]


class Promotion(BaseModel):
    target: str
    path: str
    via: str
    decided_by: str
    decided_at: datetime | None
    rejection_reason: str
    snoozed_until: datetime | None
    discussion_url: str
    item_url: str = Field(description="The issue or pull request, once it has been created on GitHub.")
    attention: str = Field(description="Why something done on GitHub was not applied.")


class Pattern(BaseModel):
    id: int
    repository: str
    fingerprint: str
    url: str
    rule: str = Field(description="The wording that was decided on, or else the draft or a quotation.")
    wording: Wording = Field(description="Where `rule` comes from. To approve a `quoted` pattern, send a rule.")
    category: str
    kind: Kind = Field(description="The team's own convention, general practice, or a formatter's or linter's job.")
    status: Status
    version: int = Field(description="Send it with a decision, so as not to overwrite someone else's.")
    dormant: bool
    broad: bool
    pr_count: int
    evidence_count: int
    providers: list[str]
    reviewers: list[str]
    first_asked_at: datetime | None
    last_asked_at: datetime | None
    promotion: Promotion | None = Field(description="Null while it is undecided.")


class Evidence(BaseModel):
    github_id: int
    kind: str
    pr: int = Field(description="The number of the pull request or discussion.")
    url: str
    author: str
    provider: str
    path: str
    text: str
    suggestion: str | None
    created_at: datetime


class PatternFilters(Scoped):
    status: Status | None = None
    category: Category | None = None
    kind: Kind | None = None
    dormant: bool | None = None
    q: str = Field("", max_length=500, description="Words that the rule must contain.")


@router.get("/patterns", response=Page[Pattern])
def list_patterns(request: HttpRequest, filters: Query[PatternFilters]) -> Page[Pattern]:
    """In rank order, with emerging patterns last."""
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
    return paged(request, paging, rows, _show_evidence)


def find_pattern(request: HttpRequest, pk: int) -> models.Pattern:
    pattern = find(request, models.Pattern.objects.select_related("repository", "promotion"), pk, "pattern")
    if pattern.merged_into_id:
        raise HttpError(410, f"Pattern {pk} has been merged into pattern {pattern.merged_into_id}.")
    return pattern


def show_pattern(request: HttpRequest, pattern: models.Pattern) -> Pattern:
    promotion = promotion_of(pattern) or promotion_models.Promotion()
    is_decided = promotion.state != State.UNDECIDED
    return Pattern(
        id=pattern.pk,
        repository=pattern.repository.full_name,
        fingerprint=pattern.fingerprint,
        url=request.build_absolute_uri(pattern.get_absolute_url()),
        rule=wording_of(pattern),
        wording=wording_source(pattern),
        category=pattern.category,
        kind=pattern.kind,
        status=status_of(pattern),
        version=promotion.version,
        dormant=pattern.is_dormant,
        broad=pattern.is_broad,
        pr_count=pattern.pr_count,
        evidence_count=pattern.evidence_count,
        providers=pattern.providers,
        reviewers=pattern.reviewers,
        first_asked_at=pattern.first_asked_at,
        last_asked_at=pattern.last_asked_at,
        promotion=Promotion.model_validate(promotion, from_attributes=True) if is_decided else None,
    )


def _show_evidence(piece: models.Evidence) -> Evidence:
    marker, comment = piece.marker, piece.marker.comment
    return Evidence(
        github_id=comment.github_id,
        kind=comment.kind,
        pr=marker.number,
        url=comment.url,
        author=comment.author_login,
        provider=marker.provider,
        path=comment.path,
        text=piece.text or marker.text,
        suggestion=marker.suggestion,
        created_at=marker.created_at,
    )
