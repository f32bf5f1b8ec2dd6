import pytest
from django.db import connection

from feedback.models import Comment
from feedback.records import Author, CommentKind
from knowledgesite.web import feedback
from knowledgesite.web.common import paging
from tests.builders import LOGGER, TRANSLATE, asked, imported

pytestmark = pytest.mark.django_db

OTHER_REVIEWER = Author("other-reviewer", association="MEMBER")


@pytest.fixture
def repository(client, member):
    records = [
        *asked(TRANSLATE[:5]),
        *asked(LOGGER[:2], first_number=11, author=OTHER_REVIEWER, path="lib/log.py"),
        *asked(["Please add a test for the empty case."], first_number=21, kind=CommentKind.CONVERSATION),
        *asked(["LGTM", "Thanks!"], first_number=31),
    ]
    imported(records, name="acme/hidden")
    repository = imported(records)
    client.force_login(member(repository))
    return repository


def test_a_date_out_of_range_shows_its_error(client, repository):
    page = client.get("/feedback/", {"until": "0026-01-31"})
    assert list(page.context["form"].errors) == ["until"]
    assert str(page.context["form"].errors["until"][0]) in page.text


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("> Can we drop this?\r\n\r\nDone, **thanks**", "Done, thanks"),
        ("<!-- report -->[LGTM](https://example.org/report)", "LGTM"),
        ("> <b>LGTM</b>", "&gt; &lt;b&gt;LGTM&lt;/b&gt;"),
    ],
)
def test_a_comment_passed_over_shows_its_authors_own_words(client, member, body, shown):
    client.force_login(member(imported(asked([body]))))
    assert f'<p class="quote">{shown}</p>' in client.get("/feedback/?view=passed-over").text


@pytest.mark.parametrize("few_matches", [2, paging.FEW_MATCHES])
def test_each_filter_pages_through_its_rows_newest_first(client, repository, monkeypatch, few_matches):
    monkeypatch.setattr(paging, "FEW_MATCHES", few_matches)
    monkeypatch.setattr(feedback, "PER_PAGE", 3)
    expected = {
        "": [21, 12, 11, 5, 4, 3, 2, 1],
        "q=LOGGER+print": [12, 11],
        "q=zebra": [],
        "author=@Other-Reviewer": [12, 11],
        "path=src/": [5, 4, 3, 2, 1],
        f"kind={CommentKind.CONVERSATION}": [21],
        "pattern=no": [21, 12, 11],
        "number=4": [4],
        "since=2026-01-05&until=2026-01-12": [11, 5, 4],
        "view=passed-over": [32, 31],
        "view=passed-over&q=lgtm": [31],
        "view=passed-over&path=src/": [32, 31],
        "view=passed-over&author=other-reviewer": [],
        "path=src/&q=a&pattern=yes&kind=inline": [5, 4, 3, 2, 1],
    }
    for query, numbers in expected.items():
        first = client.get(f"/feedback/?{query}").context["page"]
        later = [
            client.get(f"/feedback/?{query}&page={each}").context["page"] for each in first.paginator.page_range[1:]
        ]
        rows = [row for page in (first, *later) for row in page]
        assert ([row.number for row in rows], first.paginator.count) == (numbers, len(numbers)), query
        assert {row.repository for row in rows} <= {repository}


@pytest.mark.parametrize(
    ("query", "most", "found", "place", "numbers"),
    [
        ("path=src/", 4, "More than 4 found", "1–2 of more than 4", [5, 4]),
        ("path=src/&page=2", 4, "More than 4 found", "3–4 of more than 4", [3, 2]),
        ("path=src/&page=3", 4, "5 found", "5–5 of 5", [1]),
        ("path=src/", 5, "5 found", "1–2 of 5", [5, 4]),
        ("q=e", 2, "More than 2 found", "1–2 of more than 2", [21, 12]),
        ("q=e&page=2", 2, "8 found", "3–4 of 8", [11, 5]),
        (f"q=e&page={10**30}", 2, "8 found", "7–8 of 8", [2, 1]),
        ("pattern=yes", 2, "5 found", "1–2 of 5", [5, 4]),
    ],
)
def test_a_search_stops_counting_and_still_reaches_every_row(
    client, repository, monkeypatch, query, most, found, place, numbers
):
    monkeypatch.setattr(paging, "FEW_MATCHES", 1)
    monkeypatch.setattr(feedback, "PER_PAGE", 2)
    monkeypatch.setattr(feedback, "MOST_COUNTED", most)
    page = client.get(f"/feedback/?{query}")
    assert [row.number for row in page.context["page"]] == numbers
    assert f">{found}<" in page.text
    assert f">{place}<" in page.text
    assert ('rel="next"' in page.text) == (1 not in numbers)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has these indexes")
@pytest.mark.parametrize(
    ("lookup", "index"), [("author_login__iexact", "comments_by_author"), ("path__startswith", "comments_by_path")]
)
def test_the_reviewer_and_path_filters_have_an_index(lookup, index):
    """No model declares them, so a migration that rebuilds the table would drop them unnoticed."""
    assert f"INDEX {index}" in Comment.objects.filter(**{lookup: "Some_Name"}).explain()
