"""The pages without JavaScript, as plain requests."""

import re

import pytest
from django.urls import reverse

from feedback.models import Pattern, Role
from promotions.decisions import service, triage
from promotions.models import Promotion, Write
from promotions.states import State
from tests.builders import CHOICE, LEAD, LOGGER, RULE, TRANSLATE, asked, imported, promotion_of

pytestmark = pytest.mark.django_db

FORM = {"rule": RULE, "target": "agents", "version": 0}


@pytest.fixture
def repository(client, member, replayed):
    repository = replayed(lambda: imported(asked(TRANSLATE[:6]) + asked(LOGGER[:5], first_number=11)))
    client.force_login(member(repository))
    return repository


@pytest.fixture
def pattern(repository):
    return repository.patterns.ranked().first()


def act(client, pattern, action, **data):
    return client.post(reverse("decide", args=[pattern.pk, action]), data, follow=True)


def listed(client, **query):
    return [pattern for pattern, *_ in client.get(reverse("inbox"), query).context["rows"]]


def test_the_inbox_filters_and_shows_denominators(client, repository):
    assert listed(client) == list(repository.patterns.ranked())
    assert [pattern.pr_count for pattern in listed(client, q="LOGGER")] == [5]
    assert listed(client, view="dormant") == listed(client, owner="me") == []
    assert "of 11 PRs" in client.get(reverse("inbox")).text


def test_the_navigation_counts_the_whole_inbox_whatever_the_page_shows(client, repository):
    first, second = repository.patterns.ranked()
    queries = ("", "?q=logger", "?category=security", "?owner=me", "?view=emerging", "?sort=recent")
    pages = [path + query for path in (reverse("inbox"), second.get_absolute_url()) for query in queries]

    def counters():
        navigation = (
            client.get(each).text.split('id="navigation"')[1].split("</nav>")[0] for each in [*pages, "/", "/rules/"]
        )
        return {"".join(re.findall(r'class="counter">(.*?)<', text)) for text in navigation}

    assert counters() == {"2"}
    service.reject(first, "No.", LEAD)
    assert counters() == {"1"}
    service.reject(second, "No.", LEAD)
    assert counters() == {""}


@pytest.mark.parametrize(
    ("address", "section"),
    [
        ("/overview/feedback/", "/"),
        ("/patterns/new/", "/inbox/"),
        ("/library/guidance/", "/library/"),
        ("/repositories/{pk}/notifications/", "/repositories/"),
        ("/accounts/members/{pk}/", "/repositories/"),
    ],
)
def test_the_navigation_marks_the_section_that_a_page_belongs_to(admin_client, repository, address, section):
    navigation = admin_client.get(address.format(pk=repository.pk)).text.split('id="navigation"')[1].split("</nav>")[0]
    assert re.findall(r'href="([^"]*)" aria-current="page"', navigation) == [section]


def test_similar_comments_come_alone_when_a_patterns_page_asks_for_them(client, pattern):
    address = reverse("related", args=[pattern.pk])
    fragment = client.get(address, headers={"HX-Request": "true", "HX-Target": "related"}).text
    assert fragment.startswith('<div id="related">')
    assert Pattern.objects.exclude(pk=pattern.pk).get().get_absolute_url() in fragment
    assert 'id="navigation"' in client.get(address).text


def test_approving_without_a_connection_gives_the_text_to_copy(client, pattern):
    page = act(client, pattern, "approve", **FORM).text
    assert "Nothing has been sent, because acme/app is not connected" in page
    assert "**Target file**: `AGENTS.md`" in page
    assert (promotion_of(pattern).decided_by, Write.objects.get().status) == ("maintainer", "waiting")


@pytest.mark.parametrize(
    ("action", "data", "error"),
    [
        ("approve", FORM | {"rule": "  "}, "The rule is empty"),
        ("approve", FORM | {"assignee": "two people"}, "Give one GitHub login"),
        ("approve", FORM | {"target": "custom", "custom_path": "x.py"}, "Markdown"),
        ("reject", {"why": " "}, "give a reason"),
        ("snooze", {"days": "-1"}, "valid choice"),
        ("retire", {"via": "issue"}, "Nothing was changed"),
    ],
)
def test_a_bad_form_says_why_and_decides_nothing(client, pattern, action, data, error):
    response = act(client, pattern, action, **data)
    assert (response.status_code, Promotion.objects.count()) == (400, 0)
    assert error in response.text


def test_a_stale_form_overwrites_nothing_and_keeps_what_was_typed(client, pattern):
    service.discuss(pattern, CHOICE, LEAD)
    response = act(client, pattern, "approve", **FORM | {"rule": "My careful wording."})
    assert "lead put it up for discussion" in response.text
    assert "My careful wording.</textarea>" in response.text
    assert promotion_of(pattern).state == State.DISCUSSING


def test_a_decision_leads_to_the_next_pattern(client, repository):
    first, second = repository.patterns.ranked()
    response = act(client, first, "reject", why="No.")
    assert response.context["pattern"] == second
    assert f'<a href="{first.get_absolute_url()}">View</a>' in response.text


def test_bulk_decisions_skip_what_a_colleague_decided(client, repository):
    first, second = repository.patterns.ranked()
    service.discuss(first, CHOICE, LEAD)
    response = client.post(reverse("bulk"), {"pattern": [first.pk, second.pk], "why": "No."}, follow=True)
    assert [promotion_of(each).state for each in (first, second)] == [State.DISCUSSING, State.REJECTED]
    assert f"Rejected “{second}”" in [str(each) for each in response.context["messages"]]
    assert "lead put it up for discussion" in response.text


def test_assignment_and_notes_leave_it_undecided(client, member, repository, pattern):
    me = repository.memberships.get().user
    act(client, pattern, "assign", owner=me.pk)
    page = act(client, pattern, "note", note="<b>Ask</b> the team.").text
    assert "&lt;b&gt;Ask&lt;/b&gt; the team." in page
    assert (listed(client, owner="me"), promotion_of(pattern).version) == ([pattern], 0)
    assert "is not a maintainer" in act(client, pattern, "assign", owner=member(repository, Role.VIEWER).pk).text


def test_a_stale_assignment_overwrites_nothing(client, member, repository, pattern):
    me, colleague = repository.memberships.get().user, member(repository, username="colleague")
    assert 'name="seen" value="0"' in client.get(pattern.get_absolute_url()).text
    triage.assign(pattern, colleague, LEAD)
    refused = act(client, pattern, "assign", owner=me.pk, seen=0)
    assert "It has meanwhile been assigned to colleague" in refused.text
    assert f'name="seen" value="{colleague.pk}"' in refused.text
    assert promotion_of(pattern).owner == colleague
    act(client, pattern, "assign", owner=me.pk, seen=colleague.pk)
    assert promotion_of(pattern).owner == me


def test_the_patch_is_a_download(client, pattern):
    response = act(client, pattern, "patch", **FORM)
    assert response["Content-Disposition"].startswith("attachment")
    assert response.text.startswith("diff --git a/AGENTS.md b/AGENTS.md\nnew file mode")


def test_corrections_from_the_page(client, repository, pattern):
    address = reverse("correct", args=[pattern.pk])
    markers = list(pattern.evidence.values_list("marker", flat=True))
    new = client.post(address, {"action": "split", "marker": markers[:2]}, follow=True).context["pattern"]
    assert new.pr_count == 2
    assert new in client.get(reverse("related", args=[pattern.pk])).context["others"]
    client.post(address, {"action": "merge", "other": new.pk})
    assert client.get(new.get_absolute_url())["Location"] == pattern.get_absolute_url()
    assert "Select at least one" in client.post(address, {"action": "remove"}, follow=True).text


def test_text_from_github_stays_text(client, member):
    payload = '<img src="http://127.0.0.1:9/x" onerror=alert(1)><script>alert(1)</script>'
    records = asked(
        [f"{body} `{payload}` {payload}" for body in TRANSLATE[:5]], path=payload, diff_hunk=f"@@\n+{payload}"
    )
    repository = imported(records)
    client.force_login(member(repository))
    for address in (reverse("inbox"), reverse("feedback"), repository.patterns.get().get_absolute_url()):
        page = client.get(address).text
        assert "tr()" in page
        assert "<script>alert" not in page
        assert '<img src="http' not in page


@pytest.mark.parametrize("is_private", [True, False])
def test_one_request_in_two_repositories_shows_once_and_is_approved_in_both(admin_client, is_private):
    secret = "In project Nightjar, " + TRANSLATE[0]
    source = imported(asked([secret, *TRANSLATE[1:6]]), name="acme/source", is_private=is_private).patterns.get()
    twin = imported(asked(TRANSLATE[2:]), name="acme/public", is_private=False).patterns.get()
    assert len(listed(admin_client)) == 1
    assert listed(admin_client, repo="acme/public") == [twin]
    assert "Also in acme/source" in admin_client.get(reverse("inbox"), {"repo": "acme/public"}).text
    act(
        admin_client, source, "approve", **FORM | {"rule": "Call `tr()`.", "reason": "Nightjar ships.", "twin": twin.pk}
    )
    assert "Nightjar" in source.repository.writes.get().body
    assert ("Nightjar" in twin.repository.writes.get().body) is not is_private
    assert "In project Nightjar" not in twin.repository.writes.get().body
    assert promotion_of(twin).rule == (twin.rule if is_private else "Call `tr()`.")


def test_a_twin_in_a_hidden_repository_neither_shows_nor_hides(client, repository):
    hidden = imported(asked(TRANSLATE), name="acme/hidden").patterns.get()
    own = Pattern.objects.get(twins__other=hidden)
    assert own in listed(client)
    assert "acme/hidden" not in client.get(reverse("inbox")).text + client.get(own.get_absolute_url()).text
    act(client, own, "approve", **FORM | {"twin": hidden.pk})
    assert not hidden.repository.promotions.exists()


def test_the_feedback_page_searches_and_filters(client, repository):
    def found(**query):
        return sorted(row.number for row in client.get(reverse("feedback"), query).context["page"])

    assert found(q="PRINT library") == [15]
    assert found(since="2026-01-04", until="2026-01-05", pattern="yes", author="@Maintainer") == [3, 4]
    assert found(path="docs/") == found(pattern="no") == []
    assert "is not applied" in client.get(reverse("feedback"), {"number": "abc"}).text
