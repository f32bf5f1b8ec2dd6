"""What reviewers had said on PRs that were later reverted."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from feedback.models import Marker


def said_before_revert(pull_ids: Collection[int], most: int) -> dict[int | None, list[Marker]]:
    """The clearest requests on each PR, oldest first, by the PR's id."""
    place = Window(RowNumber(), partition_by="comment__pull", order_by=["is_reply", "-confidence", "created_at", "key"])
    markers = Marker.objects.filter(
        comment__pull__in=pull_ids, created_at__lte=F("comment__pull__outcome__reverted_at")
    )
    markers = markers.exclude(text="").annotate(place=place).filter(place__lte=most)
    said: dict[int | None, list[Marker]] = defaultdict(list)
    for marker in markers.select_related("comment").order_by("created_at"):
        said[marker.comment.pull_id].append(marker)
    return said
