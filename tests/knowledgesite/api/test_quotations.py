"""A pattern whose evidence bears no wording out, and one that is a tool's job, wherever people meet them."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from feedback.models import Repository, Role
from promotions.models import Write
from tests.builders import advance, ask_on_github

QUESTION = "Is the ledger & `<b>` locked during the `nightly_export`?"
RULE = "Lock the ledger during the nightly export."


@pytest.fixture
def quoted(remote, repository):
    ask_on_github(remote, [QUESTION] * 5)
    advance(repository)
    return repository.patterns.get(wording="quoted")


@pytest.fixture
def browser(client, member, repository):
    client.force_login(member(repository, Role.MAINTAINER, "lead"))
    return client


def listed(repository):
    output = StringIO()
    call_command("patterns", repository.full_name, "--json", stdout=output)
    return {row["id"]: row for row in json.loads(output.getvalue())}


def test_it_is_shown_as_a_quotation_with_the_shared_words_marked(browser, quoted):
    for page in (reverse("inbox") + "?q=ledger", quoted.get_absolute_url()):
        html = browser.get(page).text
        assert "<q>Is the <mark>ledger</mark> &amp; <code>&lt;b&gt;</code> <mark>locked</mark>" in html
    assert "Write the rule to see what will be sent." in html
    assert "&amp;#x27;" not in html


def test_nothing_approves_it_until_a_person_has_worded_it(api, browser, quoted, repository):
    row = listed(repository)[quoted.pk]
    assert (row["wording"], row["rule"]) == ("quoted", quoted.quotation)
    for action in ("approve", "discuss"):
        refusal = api.decide(quoted, action)
        assert (refusal.status_code, "only a quotation" in refusal.text) == (422, True)
    for action in ("approve", "discuss", "pull-request", "patch"):
        page = browser.post(
            reverse("decide", args=[quoted.pk, action]), {"target": "agents", "version": 0}, follow=True
        )
        assert "only a quotation" in page.text
    with pytest.raises(CommandError, match="--rule"):
        call_command("promote", quoted.pk, "--target", "agents")
    assert not Write.objects.exists()
    decided = api.decide(quoted, "approve", rule=RULE).json()
    assert (decided["status"], decided["wording"], decided["rule"]) == ("approved", "person", RULE)


def test_neither_a_quotation_nor_a_tools_job_is_proposed_automatically(remote, repository, quoted):
    ask_on_github(remote, ["Please remove the trailing whitespace."] * 5)
    Repository.objects.update(auto_propose=True, auto_propose_per_day=5)
    repository.refresh_from_db()
    advance(repository)
    assert repository.patterns.count() == 3
    [discussion] = remote.discussions
    assert "tr()" in discussion.title


def test_the_inbox_folds_a_tools_job_away_until_a_person_changes_its_kind(api, browser, pattern):
    def tabs():
        counts = browser.get(reverse("inbox")).context["counts"]
        return counts["open"], counts["tool"], [row["id"] for row in api.items("patterns", kind="tool")]

    browser.post(reverse("correct", args=[pattern.pk]), {"action": "kind", "kind": "tool"})
    assert tabs() == (0, 1, [pattern.pk])
    browser.post(reverse("correct", args=[pattern.pk]), {"action": "kind", "kind": "own"})
    assert tabs() == (1, 0, [])
