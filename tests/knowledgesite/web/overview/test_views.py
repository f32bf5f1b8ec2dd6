import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from feedback.models import Connection, Repository
from knowledgesite.sample.service import add_sample
from promotions.guidance import checklist_for
from promotions.inbox import INBOX_VIEWS, patterns_in
from promotions.week.waiting import Task
from tests.builders import TRANSLATE, advance, asked, imported
from tests.rules import diff_of
from tests.weeks import History, busy_week

pytestmark = pytest.mark.django_db


def words(response):
    return " ".join(html.unescape(strip_tags(response.text.partition("<main")[2].replace("</dd>", " "))).split())


def test_a_rule_comes_with_the_pr_the_reviewers_words_and_the_agent(admin_client):
    busy_week()
    response = admin_client.get("/")
    assert (
        "Wrap strings in tr() 0. 2 PRs, 1 the week before AGENTS.md Please <b>wrap</b> it. "
        "PR #2 · maintainer · Change 2 PR by Codex"
    ) in words(response)
    assert "Use the logger 0. 1 PR, none the week before CLAUDE.md:3" in words(response)
    assert "Rules asked for again 2 of 2 1 the week before" in words(response)
    links = {html.unescape(link) for link in re.findall(r'href="([/?][^"]*)"', response.text.partition("<main")[2])}
    assert {admin_client.get(link if link[0] == "/" else f"/{link}").status_code for link in links} == {200}


def test_a_revert_counts_in_the_week_that_it_happened_and_leads_to_its_pr(admin_client):
    history = History()
    history.revert(merged=200, reverted=1)
    response = admin_client.get("/")
    assert "PRs reverted 1 none the week before" in words(response)
    (link,) = re.findall(r'id="revert-\d+"\s+href="([^"]+)"', response.text)
    assert [outcome.number for outcome, _ in admin_client.get(html.unescape(link)).context["pulls"]] == [1]


def test_what_is_not_known_is_not_shown_as_zero(admin_client):
    imported(asked(TRANSLATE)[len(TRANSLATE) :])
    page = words(admin_client.get("/"))
    assert "PRs reverted – Not known" in page
    assert "Rules asked for again – No rule is known" in page


def test_the_queries_do_not_grow_and_a_long_list_can_be_opened(admin_client):
    def read(address):
        with CaptureQueriesContext(connection) as queries:
            return admin_client.get(address), len(queries)

    busy_week()
    read("/")
    _, few = read("/")
    busy_week("acme/site", copies=9)
    (short, many), (whole, all_of_them) = read("/"), read("/?all=1")
    assert few == many == all_of_them
    assert [len(each.context["week"].rules.asked_again.shown) for each in (short, whole)] == [8, 20]
    assert "Show 12 more" in short.text


def test_an_import_that_ended_long_ago_shows_its_last_week_and_what_to_do(admin_client):
    repository = imported(asked(TRANSLATE, at=timezone.now() - timedelta(days=800)))
    repository.patterns.update(rule="Drop <script>alert(1)</script>", is_dormant=False)
    response = admin_client.get("/")
    for expected in ("7 review comments on 7 PRs", "This history ended 2 years ago", "Decide on 1 pattern"):
        assert expected in words(response)
    assert "Drop &lt;script&gt;" in response.text


def test_a_quiet_week_says_so_and_still_gives_work(admin_client):
    history = History()
    Connection.objects.create(repository=history.repository, synced_at=timezone.now())
    history.landed("Add a test.", asked=[30, 20], verdict="still_recurring")
    page = words(admin_client.get("/"))
    assert "A quiet week" in page
    assert "Reword or enforce 1 any maintainer Add a test." in page
    assert "history ended" not in page


def test_the_sample_shows_all_of_it_however_long_ago_it_was_loaded(admin_client):
    sample = add_sample()
    Repository.objects.update(created_at=timezone.now() - timedelta(days=40))
    advance(sample)
    week = admin_client.get("/").context["week"]
    assert {type(each.rule).__name__ for each in week.rules.asked_again.shown} == {"Promotion", "WrittenRule"}
    assert {quote.agent for each in week.rules.asked_again.shown for quote in each.pulls.shown} >= {
        "Claude Code",
        "Copilot",
    }
    assert {each.is_new for each in week.rising.shown} == {True, False}
    assert any(each.is_new and each.pattern.remembered_by for each in week.rising.shown)
    assert [bool(each.warning) for each in week.reverts.undone.shown] == [True]
    assert {queue.task for queue in week.queues} == set(Task)
    assert [name for name, view in INBOX_VIEWS.items() if not patterns_in([sample]).filter(view.condition)] == []
    assert "timezone.now()" in checklist_for(sample, diff_of({"shop/cart/views.py": "datetime.now()"})).checks[0].rule


def test_the_first_run_leads_an_administrator_to_add_a_repository(admin_client):
    assert admin_client.get("/").url == reverse("add_repository")


def test_someone_without_repositories_is_told_whom_to_ask(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("outsider"))
    assert "Ask an administrator" in client.get("/").text


def test_an_empty_repository_says_what_to_do(admin_client):
    Repository.objects.create(full_name="acme/app")
    for query in ("", "all=x&period=30", "wall=1"):
        assert "Write a rule" in admin_client.get(f"/?{query}").text
