"""The few rules that a change is most likely to be asked about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from pydantic import BaseModel, Field

from feedback.classify.service import policy_for
from feedback.classify.trust import Policy
from feedback.models import Evidence, Marker, Repository
from feedback.text.cleaning import excerpt
from feedback.text.credentials import mask_credentials
from feedback.text.sameness import request_for
from promotions.guidance.diffs import changed_files
from promotions.guidance.reach import Reach, reach_of
from promotions.guidance.rules import rules_in_force
from promotions.written import written_rules

DEFAULT_LENGTH = 5
MOST_PATHS = 20
MOST_REQUESTS = 200  # Of one rule, the latest.
LATEST_FIRST = ("-created_at", "pk")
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
    requests: list[tuple[int, str, str]]  # The PR, path and hunk of each.
    markers: QuerySet[Marker]  # Fetched only for a rule that is shown.


def checklist_for(repository: Repository, diff: str, length: int = DEFAULT_LENGTH) -> Checklist:
    # Imported here, since scikit-learn would otherwise stay in the memory of every web process.
    from promotions.guidance.ranking import Candidate, Request, rank

    files, rules, policy = changed_files(diff), list(_rules(repository)), policy_for(repository)
    candidates = [Candidate(rule.text, rule.reach, [Request(*each) for each in rule.requests]) for rule in rules]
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
    requests = _latest_requests("evidence__pattern", promoted)
    for pk, rule in promoted.items():
        yield _Rule(pk, rule.text, rule.reach, requests[pk], Marker.objects.filter(evidence__pattern=pk))
    asked_for = written_rules([repository]).exclude(evidence=None).defer("gathered_keys")
    written = {each.pk: each for each in asked_for if each.pattern_id not in promoted}
    requests = _latest_requests("written_rules", written)
    for pk, each in written.items():
        reach = reach_of(each.scope, ((number, path) for number, path, _ in requests[pk]))
        yield _Rule(each.pattern_id, each.text, reach, requests[pk], each.evidence.all())


def _latest_requests(relation: str, ids: Iterable[int]) -> dict[int, list[tuple[int, str, str]]]:
    """Of each pattern or written rule. `relation` leads to it from a marker."""
    place = Window(RowNumber(), partition_by="owner", order_by=LATEST_FIRST)
    markers = Marker.objects.filter(**{f"{relation}__in": list(ids)}).annotate(owner=F(relation)).annotate(place=place)
    latest = markers.filter(place__lte=MOST_REQUESTS).order_by("place")
    requests = defaultdict(list)
    for owner, number, path, hunk in latest.values_list("owner", "number", "comment__path", "comment__diff_hunk"):
        requests[owner].append((number, path, hunk))
    return requests


def _example(rule: _Rule, policy: Policy) -> Example | None:
    """It goes into a prompt, so the words must be a trusted person's own, and must ask for what the rule says."""
    evidence = Evidence.objects.filter(pattern=rule.pattern_id)
    if evidence.filter(pattern__is_refused=True).exists():
        return None
    parts, closeness = dict(evidence.values_list("marker", "text")), dict(evidence.values_list("marker", "closeness"))
    on_pulls = rule.markers.exclude(comment__pull=None).filter(is_refused=False).select_related("comment")
    for marker in sorted(on_pulls.order_by(*LATEST_FIRST)[:MOST_REQUESTS], key=lambda each: -closeness.get(each.pk, 0)):
        # Only a pattern's evidence says which part of a long comment makes the request.
        part = parts[marker.pk] if marker.pk in parts else request_for(rule.text, marker.text, is_request=False)
        text = excerpt(mask_credentials(part or marker.text), LONGEST_EXAMPLE)
        if text and policy.vouches_for(marker.comment.to_record(), marker.is_tagged):
            return Example(text=text, pr=marker.number, url=marker.comment.url)
    return None
