"""Which patterns wait for a decision, and in what order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, Subquery

from feedback.models import Comment, Pattern, PullRequest, Repository, Twin
from feedback.models.patterns import PatternQuerySet
from feedback.storage import has_words
from promotions.models import Write
from promotions.states import GONE, IN_FORCE, STALLED, UNDER_WAY, State

UNDECIDED = Q(promotion=None) | Q(promotion__state=State.UNDECIDED)
_EMPTIED = Q(evidence_count=0, typed_rule="")
_LIVE = UNDECIDED & Q(is_dormant=False) & ~_EMPTIED
_FOR_A_TOOL = Q(kind=Pattern.Kind.TOOL)
_NEEDS_CONFIRMATION = Q(promotion__state=State.DISCUSSING, promotion__attention__gt="")
_HAS_FAILED_WRITE = Exists(Write.objects.filter(promotion=OuterRef("pk"), status=Write.Status.FAILED))
NEEDS_ATTENTION = Q(state__in=STALLED) | Q(attention__gt="") | Q(_HAS_FAILED_WRITE)  # Selects promotions.
_UNDECIDED_ELSEWHERE = ("Also in", "info")
_ELSEWHERE: dict[str, tuple[str, str]] = {
    State.DISCUSSING: ("Being discussed in", "info"),
    State.SNOOZED: ("Snoozed in", "plain"),
    State.REJECTED: ("Rejected in", "bad"),
    **dict.fromkeys(UNDER_WAY | STALLED, ("Approved in", "good")),
    **dict.fromkeys(IN_FORCE, ("A rule in", "done")),
    **dict.fromkeys(GONE, ("No longer a rule in", "warn")),
}


@dataclass(frozen=True)
class InboxView:
    label: str
    condition: Q
    explanation: str


INBOX_VIEWS = {
    "open": InboxView(
        "Open",
        (_LIVE & ~_FOR_A_TOOL & Q(strength=Pattern.Strength.OPEN)) | _NEEDS_CONFIRMATION,
        "Asked for often enough to be a rule, or stated as one with /remember.",
    ),
    "emerging": InboxView(
        "Emerging",
        _LIVE & ~_FOR_A_TOOL & Q(strength=Pattern.Strength.EMERGING, is_refused=False),
        "Recurring, but not yet at the threshold.",
    ),
    "refused": InboxView(
        "Do not ask",
        _LIVE & ~_FOR_A_TOOL & Q(is_refused=True),
        "Reviewers keep asking for these, and the team keeps refusing. A rule in the reviewer's prompt can stop that.",
    ),
    "tool": InboxView(
        "For a tool",
        _LIVE & _FOR_A_TOOL,
        "A formatter or a linter would see to these more reliably than a written rule.",
    ),
    "snoozed": InboxView("Snoozed", Q(promotion__state=State.SNOOZED), "These come back by themselves."),
    "dormant": InboxView(
        "Dormant",
        UNDECIDED & Q(is_dormant=True),
        "Silent for a year, or superseded by an opposite request. Promoting a dead convention does harm.",
    ),
    "rejected": InboxView(
        "Rejected", Q(promotion__state=State.REJECTED), "These do not come back, however often they are asked for."
    ),
}


@dataclass(frozen=True)
class Activity:
    reviewed_pulls: int
    latest: datetime | None


@dataclass(frozen=True)
class Elsewhere:
    """The other repositories in which a request has come equally far."""

    label: str
    tone: str
    repositories: list[Repository]

    @property
    def is_undecided(self) -> bool:
        return self.label == _UNDECIDED_ELSEWHERE[0]


def patterns_in(repositories: Iterable[Repository]) -> PatternQuerySet:
    return Pattern.objects.current().filter(repository__in=[repository.pk for repository in repositories])


def with_words(patterns: PatternQuerySet, query: str) -> PatternQuerySet:
    """Each word must be in the draft, the quotation or the wording that was decided on."""
    return patterns.filter(has_words(query, "rule", "quotation", "promotion__rule"))


def folded(patterns: PatternQuerySet) -> PatternQuerySet:
    """Shows a request that is open in several repositories once, by the twin that ranks highest."""
    is_open = _LIVE & ~_FOR_A_TOOL & Q(strength=Pattern.Strength.OPEN)
    ranks_higher = Q(score__gt=OuterRef("score")) | Q(score=OuterRef("score"), pk__lt=OuterRef("pk"))
    # Twins grow with the square of the repositories, and `Exists` stops at the first.
    better_twins = patterns.filter(is_open, ranks_higher, twins__other=OuterRef("pk"))
    return patterns.exclude(is_open & Exists(better_twins))


def open_count(repositories: Sequence[Repository]) -> int:
    """The length of the Inbox's open list, which every page shows."""
    patterns = patterns_in(repositories)
    listed = folded(patterns) if len(repositories) > 1 else patterns
    return listed.filter(INBOX_VIEWS["open"].condition).count()


def twins_elsewhere(patterns: Iterable[Pattern], visible: Iterable[Repository]) -> dict[int, list[Elsewhere]]:
    """Where else each pattern's request is made and what became of it there, by the pattern's id."""
    by_id = {repository.pk: repository for repository in visible}
    found: dict[int, dict[tuple[str, str], list[Repository]]] = {pattern.pk: {} for pattern in patterns}
    twins = Twin.objects.filter(pattern__in=list(found), other__repository__in=list(by_id), other__merged_into=None)
    for pk, repository_id, state in twins.values_list("pattern", "other__repository", "other__promotion__state"):
        found[pk].setdefault(_ELSEWHERE.get(state, _UNDECIDED_ELSEWHERE), []).append(by_id[repository_id])
    return {pk: [Elsewhere(*key, groups[key]) for key in sorted(groups)] for pk, groups in found.items()}


def view_counts(patterns: PatternQuerySet) -> dict[str, int]:
    return patterns.aggregate(**{key: Count("pk", filter=view.condition) for key, view in INBOX_VIEWS.items()})


def activity_of(repository_ids: Iterable[int]) -> dict[int, Activity]:
    """The denominator of "9 of 212 PRs", and the date that trends run up to."""
    reviewed = PullRequest.objects.filter(repository=OuterRef("pk"), is_reviewed=True).order_by().values("repository")
    latest = Comment.objects.filter(repository=OuterRef("pk")).order_by("-created_at").values("created_at")[:1]
    rows = Repository.objects.filter(pk__in=set(repository_ids)).annotate(
        reviewed=Subquery(reviewed.annotate(total=Count("pk")).values("total")), latest=Subquery(latest)
    )
    return {pk: Activity(total or 0, moment) for pk, total, moment in rows.values_list("pk", "reviewed", "latest")}
