"""The undecided patterns that are new or rising.

Both go by when reviewers asked. `Pattern.opened_at` would make all of an imported history new.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from feedback.detect.standing import EMERGING_FROM, required_count
from feedback.models import Evidence, Pattern, Repository
from promotions.inbox import INBOX_VIEWS, UNDECIDED, patterns_in
from promotions.listing import wording_of
from promotions.week.period import Listing, Period
from promotions.week.requests import MENTION_COLUMNS, Mention, Quote, asking, one_for_each_pull, quotes_of

LEAST_PULLS_TO_RISE = 2  # One PR after none is what any pattern does now and then.


@dataclass(frozen=True)
class Rising:
    pattern: Pattern
    is_new: bool  # It became a pattern, reached the threshold, or was first given to `/remember`.
    pulls: int
    pulls_before: int
    quote: Quote | None

    @property
    def heading(self) -> str:
        return wording_of(self.pattern)


def rising_in(
    repositories: Sequence[Repository], period: Period, most: int, skipped: Collection[int]
) -> Listing[Rising]:
    is_live = INBOX_VIEWS["open"].condition | INBOX_VIEWS["emerging"].condition | INBOX_VIEWS["tool"].condition
    active = patterns_in(repositories).filter(is_live, UNDECIDED, is_refused=False, last_asked_at__gt=period.start)
    first_requests = _first_requests(repositories, period)
    thresholds = {each.pk: each.configuration.threshold for each in repositories}
    found = []
    stated = Evidence.objects.filter(
        pattern=OuterRef("pk"), marker__is_remembered=True, marker__created_at__lte=period.start
    )
    ranked = active.exclude(pk__in=skipped).ranked().annotate(was_stated=Exists(stated))
    rows = ranked.values_list("pk", "repository", "providers", "strength", "pr_count", "was_stated")
    for pk, repository_id, providers, strength, pr_count, was_stated in rows:
        pulls = one_for_each_pull(first_requests[pk])
        this_week = [each for each in pulls if each.at > period.start]
        before = len(pulls) - len(this_week)
        is_open = strength == Pattern.Strength.OPEN
        needed = required_count(thresholds[repository_id], providers) if is_open else EMERGING_FROM
        is_new = not was_stated and pr_count - len(this_week) < needed
        if this_week and (is_new or len(this_week) >= max(LEAST_PULLS_TO_RISE, before + 1)):
            found.append((pk, is_new, this_week, before))
    first = sorted(found, key=lambda row: row[3] - len(row[2]))[:most]  # The steepest, and then in rank order.
    patterns = Pattern.objects.select_related("repository", "promotion").in_bulk([pk for pk, *_ in first])
    quotes = quotes_of([this_week[0] for _, _, this_week, _ in first])
    shown = [
        Rising(patterns[pk], is_new, len(this_week), before, quotes.get(this_week[0]))
        for pk, is_new, this_week, before in first
        if pk in patterns  # Detection may have regrouped it meanwhile.
    ]
    return Listing(shown, len(found))


def _first_requests(repositories: Sequence[Repository], period: Period) -> dict[int, list[Mention]]:
    """Both weeks' requests by pattern, on the PRs that had not drawn the same one earlier."""
    earlier = Evidence.objects.filter(
        pattern=OuterRef("pattern"),
        marker__repository=OuterRef("marker__repository"),
        marker__number=OuterRef("marker__number"),
        marker__created_at__lte=period.before.start,
    )
    evidence = Evidence.objects.filter(
        period.or_before_holds("marker__created_at"), marker__repository__in=repositories
    )
    rows = asking(evidence).exclude(Exists(earlier))
    found = defaultdict(list)
    for pk, *mention in rows.values_list("pattern", *MENTION_COLUMNS, "text"):
        found[pk].append(Mention(*mention))
    return found
