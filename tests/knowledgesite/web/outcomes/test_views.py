import csv
import html
import io
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from feedback.classify.service import classify_repository
from feedback.collect import store
from feedback.days import start_of
from feedback.models import Repository, Role
from feedback.outcomes.service import update_outcomes
from feedback.records import CommentKind, PullState
from tests.builders import comment, pull

pytestmark = pytest.mark.django_db
WEB = "https://github.example/acme/app"


def add(records, name="acme/app"):
    repository, _ = Repository.objects.get_or_create(full_name=name)
    store.save(repository, records)
    classify_repository(repository)
    update_outcomes(repository)
    return repository


@pytest.fixture
def repository(client, member):
    repository = add(
        [
            pull(1, title="Cache <b>prices</b>", url=f"{WEB}/pull/1", head_ref="codex/a", paths=("shop/a&b/x.py",)),
            comment(1, "Please add a test for the currency.", url=f"{WEB}/pull/1#r1"),
            pull(2, body="Reverts #1", url=f"{WEB}/pull/2", paths=("shop/a&b/x.py",)),
            pull(3, state=PullState.CLOSED, paths=("unknown/x.py",)),
            pull(40, head_ref="claude/b"),
            pull(41, body="Reverts a part of #40"),
            pull(50, state=PullState.OPEN, at=timezone.now() - timedelta(days=2)),
        ]
    )
    repository.markers.update(category="testing")
    update_outcomes(repository)
    client.force_login(member(repository, Role.VIEWER))
    return repository


def listed(client, query=""):
    return sorted(outcome.number for outcome, _ in client.get(f"/outcomes/{query}").context["pulls"])


def exported(client, address):
    response = client.get(address)
    assert response.streaming
    return b"".join(response.streaming_content).decode()


def test_a_revert_shows_its_pr_its_proof_and_what_reviewers_had_said(client, repository):
    text = client.get("/outcomes/?outcome=reverted").text
    for expected in (f'"{WEB}/pull/1"', f'"{WEB}/pull/2"', f'"{WEB}/pull/1#r1"', "Reverts #1", "test for the currency"):
        assert expected in text
    assert "Cache &lt;b&gt;prices" in text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", [1, 2, 3, 40, 41, 50]),
        ("?days=7", [50]),
        ("?outcome=merged_clean&repo=acme/app", [2, 40, 41]),
        ("?outcome=ended", [1, 2, 3, 40, 41]),
        ("?revert=partial", [40]),
        ("?agent=Codex", [1]),
        ("?agent=unknown", [2, 3, 41, 50]),
        ("?area=shop/a%26b", [1, 2]),
        ("?area=unknown", [3]),
        ("?category=testing", [1]),
        ("?category=none&since=2026-01-02&until=2026-01-03", [2]),
    ],
)
def test_the_page_and_both_exports_take_the_same_filters(client, repository, query, expected):
    assert listed(client, query) == expected
    assert [json.loads(line)["pr"] for line in exported(client, f"/outcomes.jsonl{query}").splitlines()] == expected
    assert [
        int(row["pr"]) for row in csv.DictReader(io.StringIO(exported(client, f"/outcomes.csv{query}")))
    ] == expected


@pytest.mark.parametrize("query", ["?periods=table", "?category=testing", "?since=2026-01-03&periods=table"])
def test_every_count_links_to_that_many_prs(client, repository, query):
    counts = set(
        re.findall(r'<a [^>]*href="(\?[^"#]*)[^"]*">(\d+)(?: PRs?)?</a>', client.get(f"/outcomes/{query}").text)
    )
    assert len(counts) > 8
    for address, count in counts:
        lines = exported(client, f"/outcomes.jsonl{html.unescape(address)}").splitlines()
        assert len(lines) == int(count), address


@pytest.mark.parametrize(("zone", "day"), [("Pacific/Auckland", "2026-03-11"), ("America/Los_Angeles", "2026-03-10")])
def test_a_day_is_that_of_the_installations_time_zone(client, repository, settings, zone, day):
    settings.TIME_ZONE = zone
    repository.outcomes.filter(number=2).update(dated_at=datetime(2026, 3, 10, 23, tzinfo=UTC))
    repository.outcomes.filter(number=3).update(dated_at=datetime(2026, 3, 11, 1, tzinfo=UTC))
    query = f"?since={day}&until={day}"
    assert listed(client, query) == [2, 3]
    assert [row.mix.total for row in client.get(f"/outcomes/{query}").context["by_period"]] == [2]


def test_thirty_days_are_whole_days_that_end_with_today(client, repository, settings):
    settings.TIME_ZONE = "Pacific/Auckland"
    start = start_of(timezone.localdate() - timedelta(days=29))
    repository.outcomes.filter(number=2).update(dated_at=start)
    repository.outcomes.filter(number=3).update(dated_at=start - timedelta(seconds=1))
    assert listed(client, "?days=30") == [2, 50]


def test_the_figures(client, repository):
    response = client.get("/outcomes/")
    assert response.context["mix"].mean_reward == pytest.approx(2 / 5)
    by_agent = [(row.label, row.mix.total, row.mix.mean_reward) for row in response.context["by_agent"]]
    assert by_agent == [("Claude Code", 1, 1), ("Codex", 1, -1), ("Unknown", 4, pytest.approx(2 / 3))]
    assert "contributor" not in response.text + exported(client, "/outcomes.csv")


def test_an_import_without_reviews_says_so(client, repository):
    assert "cannot be told apart" in client.get("/outcomes/").text
    add([comment(2, "", kind=CommentKind.REVIEW, review_state="APPROVED")])
    assert "cannot be told apart" not in client.get("/outcomes/").text


@pytest.mark.parametrize("has_reviewed_neighbour", [False, True])
def test_without_reviews_no_figure_tells_the_kinds_of_merge_apart(admin_client, repository, has_reviewed_neighbour):
    if has_reviewed_neighbour:
        add([pull(1), comment(1, "No.", kind=CommentKind.REVIEW, review_state="CHANGES_REQUESTED")], "acme/site")
        alone = admin_client.get("/outcomes/?repo=acme/site").context["mix"]
        assert alone.cells[:2] == [("merged_clean", 0), ("merged_with_changes", 1)]
    response = admin_client.get("/outcomes/?periods=table")
    context, merged = response.context, 3 + has_reviewed_neighbour
    assert context["mix"].cells[0] == ("merged", merged)
    assert context["column_labels"] == ["Merged", "Closed", "Reverted", "Open"]
    tables = [context[f"by_{name}"] for name in ("agent", "area", "category", "period")]
    assert {len(row.mix.cells) for table in tables for row in table} == {4}
    assert ("Not known" in response.text, "Merged clean" in response.text) == (True, False)
    assert len(listed(admin_client, "?outcome=merged")) == merged


def test_a_revert_in_the_period_is_told_though_its_pr_is_older(client, repository):
    repository.outcomes.filter(number=1).update(reverted_at=timezone.now() - timedelta(days=1))
    assert "1 earlier PR was reverted in this period" in client.get("/outcomes/?days=30").text
    for query in ("", "days=30&agent=Jules", "days=36500"):
        assert "earlier PR" not in client.get(f"/outcomes/?{query}").text


@pytest.mark.parametrize("query", ["days=x", "days=99999999999", "outcome=won", "since=0001-01-01", "agent=nobody"])
def test_a_bad_filter_is_named_on_the_page_and_refused_by_an_export(client, repository, query):
    assert "is not applied" in client.get(f"/outcomes/?{query}").text
    refusal = client.get(f"/outcomes.csv?{query}")
    assert refusal.status_code == 400
    assert query.partition("=")[0] in refusal.text


def test_empty_states(client, repository):
    assert "No PRs match" in client.get("/outcomes/?agent=Jules").text
    assert "No PR ended this way" in client.get("/outcomes/?revert=restored").text
    repository.pulls.all().delete()
    assert "No outcomes yet" in client.get("/outcomes/").text


@pytest.mark.parametrize("address", ["/outcomes/", "/outcomes.csv", "/outcomes.jsonl"])
def test_only_visible_repositories_are_shown(client, repository, address):
    add([pull(77, title="Hidden plans")], "acme/hidden")
    assert b"Hidden plans" not in client.get(address).getvalue()
    assert client.get(f"{address}?repo=acme/hidden").status_code == 404
    client.logout()
    assert client.get(address).status_code == 302


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        *((title, f"'{title}") for title in ("=1+1", "+1", "-1+1", "@SUM(1)", " =1", "\uff1d1")),
        ("\t=1", "'\t'=1"),
        ("Fix;=1+1", "Fix;'=1+1"),
        ('Say "a-b", twice', 'Say "a-b", twice'),
    ],
)
def test_no_cell_can_run_as_a_formula(client, repository, title, cell):
    add([pull(60, title=title, paths=("=a/b.py",)), pull(61, body="Reverts #60")])
    *_, row = csv.DictReader(io.StringIO(exported(client, "/outcomes.csv?outcome=reverted"), newline=""))
    assert (row["title"], row["area"], row["reward"]) == (cell, "'=a", "-1.0")


def test_the_number_of_queries_does_not_grow(client, repository):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get("/outcomes/")
        return len(captured)

    add([pull(300), pull(301, body="Reverts #300")])
    before = queries()
    add([pull(number, body=f"Reverts #{number - 1}" * (number % 2)) for number in range(302, 360)])
    assert queries() == before
