"""The rules that reviewers had to ask for again, whether Precedent put them in a file or found them there."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q

from feedback.models import Evidence, Repository, WrittenRule
from promotions.models import Promotion
from promotions.states import IN_FORCE
from promotions.week.period import Listing, Period
from promotions.week.requests import MENTION_COLUMNS, Mention, Quote, asking, one_for_each_pull, quotes_of
from promotions.written import written_rules

QUOTES_FOR_A_RULE = 3


@dataclass(frozen=True)
class AskedAgain:
    rule: Promotion | WrittenRule
    pulls: Listing[Quote]
    pulls_before: int

    @property
    def text(self) -> str:
        return text_of(self.rule)


@dataclass(frozen=True)
class Rules:
    asked_again: Listing[AskedAgain]
    asked_again_before: int
    in_force: int
    pattern_ids: set[int]  # The patterns that make the same requests as the rules that were asked for again.


def text_of(rule: Promotion | WrittenRule) -> str:
    """As it stands in its file, in Markdown."""
    return rule.text if isinstance(rule, WrittenRule) else rule.landed_text or str(rule)


def rules_in(repositories: Sequence[Repository], period: Period, most: int) -> Rules:
    landed = Promotion.objects.filter(repository__in=repositories, state__in=IN_FORCE)
    written = written_rules(repositories)
    mentions = _mentions(repositories, period)
    rules: list[Promotion | WrittenRule] = [
        *landed.filter(pk__in=mentions[Promotion]).select_related("repository", "pattern").defer("impact"),
        *written.filter(pk__in=mentions[WrittenRule]).select_related("repository").defer("gathered_keys"),
    ]
    counted = []
    for rule in {request_of(rule): rule for rule in reversed(rules)}.values():  # The first of each.
        its_own = mentions[type(rule)][rule.pk]
        this_week = one_for_each_pull(each for each in its_own if each.at > period.start)
        counted.append((rule, this_week, len({each.number for each in its_own if each.at <= period.start})))
    asked = sorted((row for row in counted if row[1]), key=lambda row: (len(row[1]), row[1][0].at), reverse=True)
    quotes = quotes_of([each for _, pulls, _ in asked[:most] for each in pulls[:QUOTES_FOR_A_RULE]])
    shown = [
        AskedAgain(
            rule, Listing([quotes[each] for each in pulls[:QUOTES_FOR_A_RULE] if each in quotes], len(pulls)), before
        )
        for rule, pulls, before in asked[:most]
    ]
    return Rules(
        asked_again=Listing(shown, len(asked)),
        asked_again_before=sum(before > 0 for _, _, before in counted),
        in_force=landed.count() + written.count(),
        pattern_ids={rule.pattern_id for rule, _, _ in asked if rule.pattern_id},
    )


def request_of(rule: Promotion | WrittenRule) -> object:
    """A key that rules share if they make one request, as when AGENTS.md and CLAUDE.md say the same."""
    return rule.pattern_id or (rule.repository_id, text_of(rule))


def _mentions(repositories: Sequence[Repository], period: Period) -> dict[type, dict[int, list[Mention]]]:
    """Both weeks' requests by the rule's model and id, on PRs whose authors could have read the rule."""
    recent = period.or_before_holds("marker__created_at") & Q(marker__repository__in=repositories)
    of_landed = Evidence.objects.filter(
        recent,
        pattern__promotion__state__in=IN_FORCE,
        marker__comment__pull__created_at__gt=F("pattern__promotion__landed_at"),
    )
    of_written = WrittenRule.evidence.through.objects.filter(
        recent,
        Q(writtenrule__written_at=None) | Q(marker__comment__pull__created_at__gt=F("writtenrule__written_at")),
        marker__comment__pull__isnull=False,
    )
    found: dict[type, dict[int, list[Mention]]] = {Promotion: defaultdict(list), WrittenRule: defaultdict(list)}
    for pk, *mention in asking(of_landed).values_list("pattern__promotion", *MENTION_COLUMNS, "text"):
        found[Promotion][pk].append(Mention(*mention))
    for pk, *mention in of_written.values_list("writtenrule", *MENTION_COLUMNS):
        found[WrittenRule][pk].append(Mention(*mention))
    return found
