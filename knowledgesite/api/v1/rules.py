from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field

from feedback.schemas import one_of
from knowledgesite.api.v1.common import Page, Scoped, paged, repositories_for
from promotions.impact.service import impact_of
from promotions.impact.statistics import Verdict
from promotions.models import Promotion
from promotions.states import GONE, IN_FORCE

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
