import pytest
from django.db import transaction

from benchmarks.pages import fill_database, query_counts
from feedback.models import Comment, Evidence, Marker, Repository
from knowledgesite.web.common.navigation import PAGES


def counts_with(comments, repositories):
    with transaction.atomic():
        fill_database(comments, repositories)
        counts = query_counts()
        transaction.set_rollback(True)
    return counts


@pytest.mark.slow
def test_no_pages_query_count_grows_with_the_data(db):
    # Any less, and some lists are empty and skip their queries.
    small, large = counts_with(12_000, repositories=3), counts_with(36_000, repositories=6)
    assert small.keys() == large.keys() >= {"/", "/rules/ (one repository)", "/patterns/<landed>/"}
    assert len(small) > 2 * len(PAGES)
    assert {name: (small[name], count) for name, count in large.items() if count > small[name]} == {}


def test_the_database_is_filled_to_size_and_only_when_empty(db):
    fill_database(500, repositories=3)
    counts = [model.objects.count() for model in (Repository, Comment, Marker, Evidence)]
    assert counts == [3, 500, pytest.approx(300, abs=3), pytest.approx(100, abs=3)]
    with pytest.raises(RuntimeError, match="already holds"):
        fill_database(500)
