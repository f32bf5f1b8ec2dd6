from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from promotions.models import Promotion
from promotions.states import State
from tests.builders import LOGGER, TRANSLATE, asked, imported, promotion_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def repository():
    return imported(asked(TRANSLATE) + asked(LOGGER, first_number=11))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def follow(page, *keys):
    with page.expect_navigation():
        press(page, *keys)


def test_the_inbox_is_cleared_by_keyboard_alone(page_as, member, repository):
    first, second = repository.patterns.ranked()
    page = page_as(member(repository))
    page.goto("/inbox/")

    press(page, "?")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "Escape", "/")
    page.keyboard.type("logger")
    expect(page.locator("[data-row]")).to_have_count(1)
    page.go_back()
    expect(page.locator("[data-row]")).to_have_count(2)
    page.wait_for_load_state()

    follow(page, "j", "j", "k", "Enter")
    follow(page, "j")
    follow(page, "k")
    assert page.url.endswith(first.get_absolute_url())
    press(page, "r")
    page.keyboard.type("A matter of taste.")
    follow(page, "Enter")
    assert page.url.endswith(second.get_absolute_url())
    assert promotion_of(first).rejection_reason == "A matter of taste."

    follow(page, "s", "Enter")
    assert promotion_of(second).state == State.SNOOZED
    press(page, "e", "Control+a")
    page.keyboard.type("Say it with keys.")
    follow(page, "Escape", "a", "Enter")
    assert (promotion_of(second).state, promotion_of(second).rule) == (State.APPROVED, "Say it with keys.")


def test_the_live_preview_never_decides_or_downloads(page_as, member, repository):
    pattern = repository.patterns.ranked().first()
    page = page_as(member(repository))
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url.split("/")[-2]))
    page.clock.install()
    page.goto(f"/patterns/{pattern.pk}/")
    page.clock.pause_at(datetime.now(UTC) + timedelta(minutes=1))  # The preview's delay now ends only when told to.

    def expect_preview(text):
        page.clock.run_for(300)
        expect(page.locator("#preview")).to_contain_text(text)

    press(page, "e", "Control+a")
    page.keyboard.type("Half a rule")
    press(page, "Escape", "a")
    expect(page.get_by_role("button", name="Approve")).to_be_focused()
    expect_preview("Half a rule")
    assert (posts, repository.promotions.count()) == (["preview"], 0)

    page.get_by_label("Rule", exact=True).fill("A whole rule.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download patch").dblclick()
    expect_preview("A whole rule.")
    assert "+- A whole rule." in download.value.path().read_text()
    assert posts == ["preview", "patch", "preview"]

    page.get_by_label("Rule", exact=True).fill("The final rule.")
    with page.expect_navigation():
        page.get_by_role("button", name="Approve").evaluate("button => { button.click(); button.click() }")
    assert [each for each in posts if each != "preview"] == ["patch", "approve"]
    assert (promotion_of(pattern).rule, repository.writes.count()) == ("The final rule.", 1)


def test_rows_are_snoozed_in_bulk_by_keyboard(page_as, member, repository):
    page = page_as(member(repository))
    page.goto("/inbox/")
    follow(page, "j", "x", "j", "x", "s", "Enter")
    expect(page.get_by_text("Nothing waits for a decision")).to_be_visible()
    assert repository.promotions.filter(state=State.SNOOZED).count() == 2


def test_a_key_pressed_on_a_row_carries_over_to_its_pattern(page_as, member, repository):
    page = page_as(member(repository))
    page.goto("/feedback/")
    press(page, "j", "j")
    expect(page.locator("[data-row]").nth(1).locator(":focus")).to_have_count(1)
    page.goto("/inbox/")
    follow(page, "j", "a")
    expect(page.get_by_role("button", name="Approve")).to_be_focused()
    assert not repository.promotions.exists()
    follow(page, "Enter")
    assert repository.promotions.get().state == State.APPROVED


def test_one_request_is_decided_in_every_repository_at_once(page_as, admin_user, repository):
    for name in ("one", "two", "three"):
        imported(asked(TRANSLATE[:5]) + asked(LOGGER[:5], first_number=11), name=f"acme/{name}")
    page = page_as(admin_user)
    page.goto("/inbox/")
    follow(page, "j", "Enter")
    page.get_by_role("button", name="Select all 3").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Also approved in")).to_be_visible()
    follow(page, "j")
    press(page, "r")
    page.keyboard.type("No.")
    follow(page, "Tab", "Space", "Enter")
    assert Counter(Promotion.objects.values_list("state", flat=True)) == {State.APPROVED: 4, State.REJECTED: 4}


def test_of_two_maintainers_the_second_is_told_and_overwrites_nothing(page_as, member, repository):
    pattern = repository.patterns.ranked().first()
    one, other = (page_as(member(repository, username=name)) for name in ("backend-lead", "frontend-lead"))
    for page in (one, other):
        page.goto(pattern.get_absolute_url())
    one.get_by_role("button", name="Approve").click()
    expect(one.get_by_role("heading", name="Approved")).to_be_visible()
    other.locator("summary", has_text="Reject").click()
    other.get_by_label("Why not?").fill("No.")
    other.get_by_role("button", name="Reject it").click()
    expect(other.get_by_role("alert").filter(has_text="Nothing was changed")).to_contain_text(
        "backend-lead approved it"
    )
    assert (promotion_of(pattern).state, repository.writes.count()) == (State.APPROVED, 1)


def test_a_pattern_is_approved_without_javascript(page_as, member, repository):
    pattern = repository.patterns.ranked().first()
    page = page_as(member(repository), java_script_enabled=False)
    page.goto(pattern.get_absolute_url())
    page.get_by_label("Rule", exact=True).fill("Typed without scripts.")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.locator("#preview")).to_contain_text("Typed without scripts.")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("The text to copy")).to_be_visible()


def test_typed_wording_outlasts_a_correction(page_as, member, repository):
    page = page_as(member(repository))
    page.goto(repository.patterns.ranked().first().get_absolute_url())
    page.get_by_label("Rule", exact=True).fill("Half a thought")
    page.get_by_label("Select the comment").first.check()
    with page.expect_navigation():
        page.get_by_role("button", name="Remove").click()
    expect(page.locator("#preview")).to_contain_text("Half a thought")
