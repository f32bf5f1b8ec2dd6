"""The few rules that a change is most likely to be asked about."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from feedback.classify.service import policy_for
from feedback.classify.trust import Policy
from feedback.models import Evidence, Marker, Repository
from feedback.text.cleaning import excerpt
from feedback.text.credentials import mask_credentials
from promotions.guidance.diffs import changed_files
from promotions.guidance.reach import Reach, reach_of
from promotions.guidance.rules import rules_in_force
from promotions.written import written_rules

DEFAULT_LENGTH = 5
MOST_PATHS = 20
MOST_REQUESTS = 200  # Of one rule, the latest.
LONGEST_EXAMPLE = 300


class Example(BaseModel):
    text: str = Field(description="What a reviewer with write access wrote.")
    pr: int
    url: str


class Check(BaseModel):
    id: int | None = Field(description="The pattern's. A rule that the repository wrote by hand may have none.")
    rule: str
    paths: list[str] = Field(description=f"The changed files that it concerns, likeliest first; at most {MOST_PATHS}.")
    path_count: int
    example: Example | None


class Checklist(BaseModel):
    repository: str
    file_count: int = Field(description="Of the files that the diff changes.")
    rule_count: int = Field(description="Of the rules in force that it was compared with.")
    checks: list[Check] = Field(description="The likeliest to be asked for comes first.")


@dataclass(frozen=True)
class _Rule:
    pattern_id: int | None
    text: str
    reach: Reach
    markers: list[Marker]


def checklist_for(repository: Repository, diff: str, length: int = DEFAULT_LENGTH) -> Checklist:
    # Imported here, since scikit-learn would otherwise stay in the memory of every web process.
    from promotions.guidance.ranking import Candidate, Request, rank

    files, rules, policy = changed_files(diff), list(_rules(repository)), policy_for(repository)
    candidates = [
        Candidate(rule.text, rule.reach, [Request(m.number, m.comment.path, m.comment.diff_hunk) for m in rule.markers])
        for rule in rules
    ]
    checks = []
    for found in rank(candidates, files)[:length]:
        rule = rules[found.index]
        checks.append(
            Check(
                id=rule.pattern_id,
                rule=rule.text,
                paths=found.paths[:MOST_PATHS],
                path_count=len(found.paths),
                example=_example(rule, policy),
            )
        )
    return Checklist(repository=repository.full_name, file_count=len(files), rule_count=len(rules), checks=checks)


def _rules(repository: Repository) -> Iterator[_Rule]:
    """Those that were promoted, and those written by hand that reviewers have had to ask for."""
    promoted = {each.promotion.pattern_id: each for each in rules_in_force(repository)}
    for pattern_id, rule in promoted.items():
        yield _Rule(pattern_id, rule.text, rule.reach, _latest(Marker.objects.filter(evidence__pattern=pattern_id)))
    for written in written_rules([repository]).exclude(evidence=None):
        if written.pattern_id not in promoted:
            markers = _latest(written.evidence.all())
            reach = reach_of(written.scope, ((each.number, each.comment.path) for each in markers))
            yield _Rule(written.pattern_id, written.text, reach, markers)


def _latest(markers: QuerySet[Marker]) -> list[Marker]:
    return list(markers.select_related("comment").order_by("-created_at", "pk")[:MOST_REQUESTS])


def _example(rule: _Rule, policy: Policy) -> Example | None:
    """It goes into a prompt, so the words must be a trusted person's own, and must ask for what the rule says."""
    evidence = Evidence.objects.filter(pattern=rule.pattern_id)
    if evidence.filter(pattern__is_refused=True).exists():
        return None
    parts, closeness = dict(evidence.values_list("marker", "text")), dict(evidence.values_list("marker", "closeness"))
    for marker in sorted(rule.markers, key=lambda each: -closeness.get(each.pk, 0)):
        text = excerpt(mask_credentials(parts.get(marker.pk) or marker.text), LONGEST_EXAMPLE)
        if text and not marker.is_refused and policy.vouches_for(marker.comment.to_record(), marker.is_tagged):
            return Example(text=text, pr=marker.number, url=marker.comment.url)
    return None
