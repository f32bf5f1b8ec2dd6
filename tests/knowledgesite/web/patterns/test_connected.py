"""What the pages say about writing to a connected repository."""

import re

import pytest
from django.urls import reverse

from knowledgesite.web.patterns.decisions import ACTIONS
from promotions.decisions import service
from promotions.models import Promotion, Write
from promotions.proposals.choice import Choice
from promotions.states import State
from tests.builders import CHOICE, EARLIER, LEAD, RULE, TRANSLATE, advance, ask_on_github, promotion_of, send_now

FORM = {"rule": RULE, "target": "agents", "version": 0}


@pytest.fixture
def remote(db, github):
    remote = github.add_repository("acme/app", categories=["General", "Ideas"])
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:5], at=EARLIER)
    return remote


@pytest.fixture
def pattern(client, member, remote, synced):
    repository = synced(remote)
    client.force_login(member(repository))
    return repository.patterns.get()


def page_of(client, pattern):
    return client.get(reverse("pattern", args=[pattern.pk])).text


def act(client, pattern, action, **data):
    return client.post(reverse("decide", args=[pattern.pk, action]), FORM | data)


def disabled_buttons(text):
    return re.findall(r"<button[^>]*\sdisabled[^>]*>\s*(.*?)\s*</button>", text)


def test_no_background_request_can_decide(client, pattern):
    addresses = [reverse("decide", args=[pattern.pk, action]) for action in ACTIONS] + [reverse("bulk")]
    answers = {client.post(each, FORM, headers={"HX-Request": "true"}).text for each in addresses}
    assert (answers, Promotion.objects.count()) == ({"A background request cannot change anything."}, 0)
    assert "tr()" in client.post(reverse("preview", args=[pattern.pk]), FORM, headers={"HX-Request": "true"}).text


def test_the_existing_categories_are_offered_when_ours_is_missing(client, remote, pattern):
    assert re.findall(r'name="category"\s+value="(\w+)"\s+formnovalidate', page_of(client, pattern)) == [
        "General",
        "Ideas",
    ]
    for category in ("", "Invented"):
        refusal = act(client, pattern, "discuss", category=category)
        assert (refusal.status_code, "no discussion category called" in refusal.text) == (400, True)
    act(client, pattern, "discuss", category="Ideas")
    send_now(pattern.repository)
    (discussion,) = remote.discussions
    assert discussion.category.name == "Ideas"
    remote.comment_on_discussion(discussion, "/approve")
    advance(pattern.repository)
    assert (len(remote.issues), pattern.repository.discussion_category) == (1, "Loreli")


@pytest.mark.parametrize(
    ("change", "action", "buttons", "cause"),
    [
        ({"has_issues": False}, "approve", ["Approve"], "Issues are switched off"),
        ({"has_discussions": False}, "discuss", ["Discuss first"], "Discussions are switched off"),
        ({"is_archived": True}, "pull-request", ["Approve", "Discuss first", "Open a pull request"], "is archived"),
    ],
)
def test_an_impossible_write_is_refused_before_the_click(client, remote, pattern, change, action, buttons, cause):
    for name, value in change.items():
        setattr(remote, name, value)
    advance(pattern.repository)
    text = page_of(client, pattern)
    assert (disabled_buttons(text), text.count(cause)) == (buttons, 1)
    assert (act(client, pattern, action).status_code, Write.objects.count()) == (400, 0)


def test_a_failed_write_shows_in_the_navigation(client, remote, pattern):
    def navigation():
        return client.get(reverse("rules")).text.split('id="navigation"')[1].split("</nav>")[0]

    service.approve(pattern, CHOICE, LEAD)
    assert "failed" not in navigation()
    remote.has_issues = False
    send_now(pattern.repository)
    assert re.search(r"Promotions[^/]*1 failed", navigation())
    service.undo(pattern, LEAD)
    assert "failed" not in navigation()


def test_a_reworded_line_is_pointed_at_on_the_page(client, remote, pattern):
    service.approve(pattern, CHOICE, LEAD, "pull-request")
    send_now(pattern.repository)
    remote.merge_pull(remote.pulls[-1])
    remote.commit_files({"AGENTS.md": "- Be brief.\n- Pass visible strings to `tr()`.\n"})
    advance(pattern.repository)
    key = re.search(r'<option value="(\w+)">\s*Pass visible strings', page_of(client, pattern))[1]
    act(client, pattern, "point", line=key, version=promotion_of(pattern).version)
    assert (promotion_of(pattern).state, promotion_of(pattern).landed_line) == (State.LANDED, 2)


def test_a_patch_leaves_a_closed_issue_an_issue(client, pattern):
    service.approve(pattern, CHOICE, LEAD)
    send_now(pattern.repository)
    Promotion.objects.update(state=State.ISSUE_CLOSED)
    assert "diff --git" in act(client, pattern, "patch", version=promotion_of(pattern).version).text
    assert promotion_of(pattern).via == "issue"


def test_a_rule_reads_without_its_escapes_and_waits_for_no_verdict_once_it_has_ended(client, remote, pattern):
    service.approve(pattern, Choice("Name the file <os>.txt, as `\\<` says.", "agents"), LEAD, "pull-request")
    send_now(pattern.repository)
    remote.merge_pull(remote.pulls[-1])
    advance(pattern.repository)
    for text in (page_of(client, pattern), client.get("/rules/").text):
        assert "Name the file &lt;os&gt;.txt, as <code>\\&lt;</code> says." in text
        assert ">Too early</span>" in text
    remote.commit_files({"AGENTS.md": "- Be brief.\n"})
    advance(pattern.repository)
    for text in (page_of(client, pattern), client.get("/rules/?view=ended").text):
        assert (">No verdict</span>" in text, ">Too early</span>" in text, "more PRs" in text) == (True, False, False)
