"""The schema of a pattern, which the command line and the API share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from feedback import models
from feedback.schemas import Moment, one_of
from feedback.storage import batched
from promotions import models as promotion_models
from promotions.proposals.service import promotion_of
from promotions.states import State

Status = Annotated[str, one_of(*models.Pattern.Strength, *(state for state in State if state != State.UNDECIDED))]
Kind = Annotated[str, one_of(*models.Pattern.Kind)]
Wording = Annotated[str, one_of(*models.Pattern.Wording)]


class Promotion(BaseModel):
    target: str
    path: str
    via: str
    decided_by: str
    decided_at: Moment | None
    rejection_reason: str
    snoozed_until: Moment | None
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
    remembered_by: str = Field(description="Who stated it with `/remember`, if anyone did.")
    category: str
    kind: Kind = Field(description="The team's own convention, general practice, or a formatter's or linter's job.")
    status: Status
    version: int = Field(description="Send it with a decision, so as not to overwrite someone else's.")
    dormant: bool
    broad: bool
    refused: bool = Field(description="The team mostly refused the request, so `rule` says not to ask for it.")
    refused_count: int = Field(description="The PRs that refused it. `pr_count` has only these, or else none of them.")
    pr_count: int
    evidence_count: int
    providers: list[str]
    reviewers: list[str]
    first_asked_at: Moment | None
    last_asked_at: Moment | None
    promotion: Promotion | None = Field(description="Null while it is undecided.")


class Source(BaseModel):
    """The comment that a piece of evidence is in."""

    github_id: int
    kind: str
    pr: int = Field(description="The number of the pull request or discussion.")
    url: str
    response: Literal["taken_up", "refused"] | None = Field(description="Null where nothing shows either.")


def response_of(is_refused: bool, shown_by: object) -> Literal["taken_up", "refused"] | None:
    return "refused" if is_refused else "taken_up" if shown_by else None


def status_of(pattern: models.Pattern) -> str:
    """The promotion's state once someone has acted, and before that the pattern's strength."""
    promotion = promotion_of(pattern)
    return promotion.state if promotion and promotion.state != State.UNDECIDED else pattern.strength


def wording_of(pattern: models.Pattern) -> str:
    """What was decided on, once there is such a thing, and otherwise the draft or the quotation."""
    promotion = promotion_of(pattern)
    return promotion.rule if promotion and promotion.rule else str(pattern)


def wording_source(pattern: models.Pattern) -> str:
    """Where the words of `wording_of` come from."""
    promotion = promotion_of(pattern)
    is_reworded = promotion and promotion.target and promotion.rule not in ("", pattern.rule)
    return models.Pattern.Wording.PERSON if is_reworded else pattern.wording


def model_behind(pattern: models.Pattern) -> str:
    """The name of the model that wrote `wording_of`, if one did."""
    return pattern.worded_by_model if wording_of(pattern) == pattern.rule else ""


def describe_pattern(pattern: models.Pattern, url: str) -> Pattern:
    promotion = promotion_of(pattern) or promotion_models.Promotion()
    is_decided = promotion.state != State.UNDECIDED
    return Pattern(
        id=pattern.pk,
        repository=pattern.repository.full_name,
        fingerprint=pattern.fingerprint,
        url=url,
        rule=wording_of(pattern),
        wording=wording_source(pattern),
        remembered_by=pattern.remembered_by,
        category=pattern.category,
        kind=pattern.kind,
        status=status_of(pattern),
        version=promotion.version,
        dormant=pattern.is_dormant,
        broad=pattern.is_broad,
        refused=pattern.is_refused,
        refused_count=pattern.refused_count,
        pr_count=pattern.pr_count,
        evidence_count=pattern.evidence_count,
        providers=pattern.providers,
        reviewers=pattern.reviewers,
        first_asked_at=pattern.first_asked_at,
        last_asked_at=pattern.last_asked_at,
        promotion=Promotion.model_validate(promotion, from_attributes=True) if is_decided else None,
    )


def sources_of(pattern_ids: Iterable[int]) -> dict[int, list[Source]]:
    """The comments behind each pattern, each once, the most typical first."""
    found: dict[int, dict[tuple[str, int], Source]] = defaultdict(dict)
    for batch in batched(pattern_ids):
        rows = models.Evidence.objects.filter(pattern__in=batch).order_by("-closeness", "marker__key")
        columns = ("marker__number", "marker__comment__kind", "marker__comment__github_id", "marker__comment__url")
        values = rows.values_list("pattern", *columns, "marker__is_refused", "marker__response")
        for pattern_id, number, kind, github_id, url, is_refused, shown_by in values:
            source = Source(
                github_id=github_id, kind=kind, pr=number, url=url, response=response_of(is_refused, shown_by)
            )
            found[pattern_id].setdefault((kind, github_id), source)
    return defaultdict(list, {pattern_id: list(sources.values()) for pattern_id, sources in found.items()})
