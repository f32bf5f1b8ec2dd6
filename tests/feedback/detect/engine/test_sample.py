"""A floor under the quality of detection that needs no data from outside: the sample's planted requests."""

from collections import defaultdict
from datetime import UTC, datetime
from statistics import fmean

import pytest

from feedback.classify.markers import Conversation, Policy, find_markers_in
from feedback.detect.engine import detect
from feedback.records import CommentRecord, PullRecord
from knowledgesite.sample.history import build_history


@pytest.fixture(scope="module")
def found():
    """The comments of each detected group, best first, and those of each planted request."""
    sample = build_history(datetime(2026, 3, 14, tzinfo=UTC))
    comments = defaultdict(list)
    for record in sample.records:
        if isinstance(record, CommentRecord):
            comments[record.number].append(record)
    pulls = [record for record in sample.records if isinstance(record, PullRecord)]
    markers = find_markers_in(
        [Conversation(each.number, each.author, comments[each.number]) for each in pulls], Policy()
    )
    ids = {marker.record.key: marker.github_id for marker in markers}
    groups = [{ids[member.key] for member in group.members} for group in detect([m.record for m in markers]).groups]
    planted = [set(each) & set(ids.values()) for each in sample.comment_ids.values()]
    return groups, [each for each in planted if len(each) >= 3]


def is_made_of(group, request):
    return len(group & request) >= 0.75 * len(group)


def test_the_first_twenty_groups_are_planted_requests(found):
    groups, planted = found
    assert sum(any(is_made_of(group, request) for request in planted) for group in groups[:20]) >= 18


def test_the_planted_requests_are_found_with_most_of_their_comments(found):
    groups, planted = found
    shares = [
        max((len(group & request) / len(request) for group in groups if is_made_of(group, request)), default=0)
        for request in planted
    ]
    assert sum(share > 0 for share in shares) >= 0.9 * len(planted)
    assert fmean(shares) >= 0.8
