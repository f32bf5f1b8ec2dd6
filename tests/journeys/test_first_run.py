"""The main job from start to finish, through a browser, real workers and the stand-in."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.builders import LOGGER, TRANSLATE, ask_on_github
from tests.installation import Installation

pytestmark = pytest.mark.slow

EDITED = "Wrap every user-visible string in `tr()`."
PATIENCE = 120_000


@pytest.fixture
def remote(github):
    remote = github.add_repository("acme/app", categories=["Loreli"])
    remote.grant("maintainer", "write")
    remote.commit_files({"AGENTS.md": "# Agents\n"})
    return remote


@pytest.fixture
def page(new_page, github, remote, tmp_path):
    """On the first page of a new installation."""
    with Installation(tmp_path, GITHUB_API_URL=github.url) as installation:
        link = installation.serve().wait_for(r"create the administrator:\n(\S+)\n")
        page = new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(link)
        page.get_by_label("Username").fill("lead")
        page.get_by_label("Password", exact=True).fill("a long password")
        page.get_by_label("Password again").fill("a long password")
        page.get_by_role("button", name="Create the account").click()
        yield page


def connect(page):
    page.get_by_role("link", name="Connect", exact=True).click()
    page.get_by_label("Repository").fill("acme/app")
    page.get_by_label("Token").fill("standin")
    page.get_by_role("button", name="Check and connect").click()
    page.locator("#review-patterns").click()


def go_to(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def open_row(page, words):
    page.locator("[data-row]").get_by_role("link", name=words).click()
    page.locator("#pattern-head", has_text=words).wait_for()
    page.wait_for_function("() => !document.querySelector('.htmx-request, .htmx-settling, [aria-busy]')")


def open_promotion(page, words):
    """Deciding leads on to the Inbox's next pattern, so the decided one is opened from the Promotions page."""
    go_to(page, "Promotions")
    page.get_by_role("heading", name="Promotions", exact=True).wait_for()
    open_row(page, words)


def sync_now(page):
    go_to(page, "Repositories")
    page.get_by_role("link", name="acme/app").click()
    page.get_by_role("button", name="Sync now").click()


def test_from_first_run_to_an_issue_and_from_a_discussion_to_an_issue(page, remote):
    ask_on_github(remote, TRANSLATE + LOGGER)
    connect(page)

    open_row(page, "tr()")
    page.get_by_label("Rule", exact=True).fill(EDITED)
    page.get_by_label("Target").select_option("reviewer")
    page.get_by_text("Issue", exact=True).click()
    expect(page.locator("#preview")).to_contain_text("**Target file**: `.loreli/review.md`", timeout=PATIENCE)
    previewed = page.locator("#preview pre").text_content()
    page.get_by_role("button", name="Approve").click()
    go_to(page, "Promotions")
    page.get_by_text("Issue open", exact=True).wait_for()
    assert [issue.body for issue in remote.issues] == [previewed]
    assert EDITED in previewed

    go_to(page, "Inbox")
    open_row(page, "logger")
    page.get_by_role("button", name="Discuss first").click()
    open_promotion(page, "logger")
    page.get_by_text("Being discussed in").wait_for()
    page.get_by_role("button", name="Approve").click()
    open_promotion(page, "logger")
    page.get_by_role("heading", name="Issue open").wait_for()
    (discussion,) = remote.discussions
    assert f"Promotion discussion: #{discussion.number}" in remote.issues[1].body


def test_from_an_approval_through_a_merge_to_a_verdict(page, remote):
    start = timezone.now() - timedelta(days=60)
    for index in range(40):
        pull = remote.add_pull(f"Change {index}", at=start + timedelta(days=index))
        body = TRANSLATE[index // 2 % 7] if index % 2 else "Looks good to me."
        remote.add_inline_comment(pull, body, path="src/app.py", at=pull.created_at)
    connect(page)
    open_row(page, "tr()")
    page.get_by_role("button", name="Open a pull request").click()
    open_promotion(page, "tr()")
    page.get_by_role("heading", name="PR open").wait_for()

    remote.merge_pull(remote.pulls[-1], "squash")
    for index in range(30):
        pull = remote.add_pull(f"Later {index}", at=timezone.now() + timedelta(hours=1 + index))
        remote.add_review(pull, "LGTM", state="APPROVED", at=pull.created_at)
    sync_now(page)
    go_to(page, "Promotions")
    page.locator(".chip", has_text="Landed").wait_for()
    sync_now(page)
    page.locator(".chip", has_text="Connected").wait_for()
    go_to(page, "Rules")
    expect(page.locator("[data-row]")).to_contain_text("Working")
    expect(page.locator("[data-row]")).to_contain_text("20 of 40, then 0 of 30 PRs")
