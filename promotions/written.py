"""The rules that a repository's instruction files hold, apart from those that Precedent put there."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from feedback.models import Repository, WrittenRule
from promotions.models import Promotion
from promotions.states import IN_FORCE


def written_rules(repositories: Iterable[Repository]) -> QuerySet[WrittenRule]:
    """The most often asked for come first."""
    landed = Promotion.objects.filter(
        repository=OuterRef("repository"), state__in=IN_FORCE, landed_text__contains=OuterRef("text")
    )
    rules = WrittenRule.objects.filter(repository__in=[repository.pk for repository in repositories])
    return rules.exclude(Exists(landed)).order_by("-asked_since", "repository", "path", "line", "pk")
