import pytest

from feedback.records import Author, CommentKind
from knowledgesite.web import feedback
from tests.builders import LOGGER, TRANSLATE, asked, imported

pytestmark = pytest.mark.django_db

OTHER_REVIEWER = Author("other-reviewer", association="MEMBER")


@pytest.fixture
def repository(client, member, replayed):
    records = [
        *asked(TRANSLATE[:5]),
        *asked(LOGGER[:2], first_number=11, author=OTHER_REVIEWER, path="lib/log.py"),
        *asked(["Please add a test for the empty case."], first_number=21, kind=CommentKind.CONVERSATION),
        *asked(["LGTM", "Thanks!"], first_number=31),
    ]

    def build():
        imported(records, name="acme/hidden")
        return imported(records)

    repository = replayed(build)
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


@pytest.mark.parametrize("query", ["überschrift", "ÜBERSCHRIFT)", "u\u0308berschrift", "frobnicate_all"])
def test_search_reads_code_blocks_and_ignores_case_in_any_alphabet(client, member, query):
    body = "Please rename the heading (Überschrift).\n```python\n" + "frobnicate_all(items)\n" * 20 + "```"
    client.force_login(member(imported(asked([body, LOGGER[0]]))))
    assert [row.number for row in client.get("/feedback/", {"q": query}).context["page"]] == [1]


def test_a_long_suggestion_says_that_it_is_cut_and_can_be_read_whole(client, member):
    lines = "".join(f"step_{number}()\n" for number in range(11))
    client.force_login(member(imported(asked([f"Please call each step.\n```suggestion\n{lines}```"]))))
    cut, whole = client.get("/feedback/").text.split("Whole comment")
    assert ("… 3 more lines" in cut, "step_10" in cut, "step_10" in whole) == (True, False, True)


def test_the_switcher_keeps_the_filters_and_agrees_with_the_navigation(admin_client, repository):
    def switcher(address):
        return admin_client.get(address).text.split('class="menu switcher"')[1].split("</details>")[0]

    assert 'href="/?repo=acme/hidden&amp;period=all"' in switcher("/?period=all&repo=acme/app")
    assert 'href="/feedback/?q=tr"' in switcher("/feedback/?q=tr&page=2&repo=acme/app")
    address = repository.patterns.get().get_absolute_url()
    assert '"clip">All repositories<' in switcher(address)
    assert '"clip">acme/app<' in switcher(f"{address}?repo=acme/app")
