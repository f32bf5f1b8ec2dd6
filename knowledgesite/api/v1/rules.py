from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field

from feedback import models
from feedback.schemas import one_of
from knowledgesite.api.v1.common import Id, Page, Paging, Scoped, find, paged, repositories_for
from knowledgesite.api.v1.patterns import Evidence, show_evidence
from promotions.impact.service import impact_of
from promotions.impact.statistics import Verdict
from promotions.models import Promotion
from promotions.states import GONE, IN_FORCE
from promotions.written import written_rules

router = Router(tags=["rules"])

RuleState = Annotated[str, one_of(*sorted(IN_FORCE | GONE))]


class Rate(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    count: int = Field(description="Reviewed PRs that drew the request.")
    total: int = Field(description="Reviewed PRs.")
    interval: tuple[float, float] = Field(description="The 95% interval of their share.")


class Impact(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    verdict: Verdict
    explanation: str
    before: Rate
    baseline: Rate = Field(description="`before`, less the requests that got the pattern noticed.")
    after: Rate
    pulls_needed: int | None = Field(description="For `too_early`: how many more reviewed PRs a verdict needs.")


class Rule(BaseModel):
    pattern: int
    repository: str
    url: str
    rule: str = Field(description="As it stands in the file.")
    category: str
    state: RuleState
    version: int
    path: str
    line: int | None
    scope: list[str]
    missing_paths: list[str] = Field(description="Paths that the rule names and the repository no longer has.")
    decided_by: str
    landed_at: datetime | None
    ended_at: datetime | None
    impact: Impact | None


class RuleFilters(Scoped):
    state: RuleState | None = Field(None, description="Without it, the rules in force.")
    verdict: Verdict | None = None


@router.get("/rules", response=Page[Rule])
def list_rules(request: HttpRequest, filters: Query[RuleFilters]) -> Page[Rule]:
    """The last to land first."""
    states = [filters.state] if filters.state else IN_FORCE
    rules = Promotion.objects.filter(repository__in=repositories_for(request, filters.repo), state__in=states)
    if filters.verdict:
        rules = rules.filter(verdict=filters.verdict)
    rows = rules.select_related("repository", "pattern").order_by("-landed_at", "pk")
    return paged(request, filters, rows, lambda rule: _show(request, rule))


class WrittenRule(BaseModel):
    id: int
    repository: str
    url: str
    rule: str = Field(description="As it stands in the file.")
    path: str
    line: int
    scope: list[str]
    pattern: int | None = Field(description="The pattern that makes the same request, if there is one.")
    written_at: datetime | None = Field(description="Where it is unknown, every PR counts as opened since.")
    asked_since: int = Field(description="Of `pulls_since`, those on which a reviewer asked for it.")
    pulls_since: int = Field(description="The reviewed PRs that were opened after it was written.")
    last_asked_at: datetime | None


@router.get("/written-rules", response=Page[WrittenRule])
def list_written_rules(request: HttpRequest, filters: Query[Scoped]) -> Page[WrittenRule]:
    """The rules that the instruction files have without Precedent, the most often asked for first."""
    rows = written_rules(repositories_for(request, filters.repo)).select_related("repository")
    return paged(request, filters, rows, lambda rule: _show_written(request, rule))


@router.get("/written-rules/{id}/evidence", response=Page[Evidence])
def list_written_rule_evidence(request: HttpRequest, id: Id, paging: Query[Paging]) -> Page[Evidence]:
    """The newest first, including those from before the rule was written."""
    evidence = find(request, models.WrittenRule.objects.all(), id, "written rule").evidence.select_related("comment")
    return paged(request, paging, evidence.order_by("-created_at", "key"), show_evidence)


def _show_written(request: HttpRequest, rule: models.WrittenRule) -> WrittenRule:
    return WrittenRule(
        id=rule.pk,
        repository=rule.repository.full_name,
        url=request.build_absolute_uri(rule.get_absolute_url()),
        rule=rule.text,
        path=rule.path,
        line=rule.line,
        scope=rule.scope,
        pattern=rule.pattern_id,
        written_at=rule.written_at,
        asked_since=rule.asked_since,
        pulls_since=rule.pulls_since,
        last_asked_at=rule.last_asked_at,
    )


def _show(request: HttpRequest, rule: Promotion) -> Rule:
    impact = impact_of(rule)
    return Rule(
        pattern=rule.pattern_id,
        repository=rule.repository.full_name,
        url=request.build_absolute_uri(rule.get_absolute_url()),
        rule=rule.landed_text or rule.rule,
        category=rule.pattern.category,
        state=rule.state,
        version=rule.version,
        path=rule.path,
        line=rule.landed_line,
        scope=rule.scope,
        missing_paths=rule.missing_paths,
        decided_by=rule.decided_by,
        landed_at=rule.landed_at,
        ended_at=rule.ended_at,
        impact=Impact.model_validate(impact) if impact else None,
    )
