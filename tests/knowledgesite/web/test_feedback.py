import pytest

from feedback.records import Author, CommentKind
from knowledgesite.web import feedback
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


def test_each_filter_pages_through_its_rows_newest_first(client, repository, monkeypatch):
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
