"""The rules that a repository's instruction files hold, apart from those that Precedent put there."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from feedback.models import Repository, WrittenRule
from promotions.models import Promotion
from promotions.rulefiles.locate import sentence_spans
from promotions.states import IN_FORCE


def written_rules(repositories: Iterable[Repository]) -> QuerySet[WrittenRule]:
    """The most often asked for come first."""
    ids = [repository.pk for repository in repositories]
    landed: dict[int, set[str]] = defaultdict(set)
    in_force = Promotion.objects.filter(repository__in=ids, state__in=IN_FORCE)
    for repository_id, text in in_force.values_list("repository", "landed_text"):
        landed[repository_id].update(text[start:end] for start, end in sentence_spans(text))
    is_ours = Q(*(Q(repository=pk, text__in=texts) for pk, texts in landed.items()), _connector=Q.OR)
    rules = WrittenRule.objects.filter(repository__in=ids).exclude(is_ours)
    return rules.order_by("-asked_since", "repository", "path", "line", "pk")
