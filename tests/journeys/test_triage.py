from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from feedback.collect.connect import connect
from feedback.detect import corrections
from feedback.models import Repository, Schedule, Tree
from promotions.models import Promotion
from promotions.states import State
from tests.builders import LEAD, LOGGER, TRANSLATE, advance, ask_on_github, asked, imported, promotion_of, send_now

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def repository():
    return imported(asked(TRANSLATE) + asked(LOGGER, first_number=11))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def follow(page, *keys):
    with page.expect_event("load"):  # Selecting a row also counts as a navigation.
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

    follow(page, "j", "k", "Enter")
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
    follow(page, "x", "j", "x", "s", "Enter")
    expect(page.get_by_text("Nothing waits for a decision")).to_be_visible()
    assert repository.promotions.filter(state=State.SNOOZED).count() == 2
    follow(page, "z")
    expect(page.locator("[data-row]")).to_have_count(2)


def test_a_key_pressed_on_a_row_carries_over_to_its_pattern_on_a_narrow_screen(page_as, member, repository):
    page = page_as(member(repository), viewport={"width": 700, "height": 900})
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
    page.get_by_role("button", name="Select all 3").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("Also approved in")).to_be_visible()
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


def test_what_was_typed_outlasts_whatever_else_happens(page_as, member, repository):
    first, _ = repository.patterns.ranked(by_recency=True)
    Tree.objects.create(repository=repository, paths=["AGENTS.md"], read_at=timezone.now())
    repository.files.create(path="AGENTS.md", text="- Be careful.\n")
    first.written_lines.create(path="AGENTS.md", line=1, text="Be careful.", conflicts=False)
    page = page_as(member(repository))
    page.goto("/inbox/")
    rule, note = page.get_by_label("Rule", exact=True), page.get_by_label("Note", exact=True)
    rule.fill("Half a thought")
    note.fill("Ask the team.")
    page.get_by_label("Select the comment").first.check()
    press(page, "Enter")
    with page.expect_navigation():
        page.get_by_role("button", name="Remove").click()
    assert repository.corrections.count() == 1
    expect(page.locator("#preview")).to_contain_text("Half a thought")
    page.get_by_label("Sharpen").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_label("Sharpen")).to_be_checked()
    expect(page.locator(".timeline")).to_contain_text("Ask the team.")
    expect(note).to_have_value("")
    page.goto(f"/inbox/approve/?pattern={first.pk}")
    expect(page.get_by_label("Rule 1")).to_have_value("Half a thought")


def test_a_key_means_the_row_under_the_cursor_even_while_it_loads(page_as, member, repository):
    first, second = repository.patterns.ranked(by_recency=True)
    page = page_as(member(repository))
    page.goto(f"/inbox/?repo=acme/app&selected={first.pk}")
    held = []
    page.route(f"**/inbox/?repo=acme/app&selected={second.pk}", lambda route: held.append(route), times=1)
    press(page, "r", "Escape")
    with page.expect_request(f"**/inbox/?repo=acme/app&selected={second.pk}"):
        press(page, "j", "r")
    page.keyboard.type("Says nothing.")
    expect(page.locator("[data-row] :checked")).to_have_count(0)
    held[0].continue_()
    expect(page.locator("#why")).to_have_value("Says nothing.")
    follow(page, "Enter")
    assert list(repository.promotions.values_list("pattern", "state")) == [(second.pk, State.REJECTED)]


def test_evidence_arrives_while_the_rule_is_being_typed(page_as, member):
    repository = imported(asked(LOGGER[:2]) + asked(TRANSLATE, first_number=11))
    pattern = corrections.start_from_markers(repository, (), LEAD, "Use `logger` instead of `print()`.")
    page = page_as(member(repository))
    page.goto(pattern.get_absolute_url())
    rule = page.get_by_label("Rule", exact=True)
    rule.fill("Still typing")
    advance(repository)
    expect(page.get_by_label("Select the comment")).to_have_count(2, timeout=20_000)
    expect(page.get_by_text("Looking through the history")).to_have_count(0)
    expect(rule).to_be_focused()
    expect(rule).to_have_value("Still typing")


@pytest.mark.slow
def test_fifteen_rules_go_from_the_inbox_to_one_merged_pull_request_by_keyboard(page_as, member, github):
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    remote.commit_files({"AGENTS.md": "# Notes\n\nRun the tests.\n"})
    ask_on_github(remote, [f"Please rename `{name}`." for name in "abcde"])
    repository = connect("acme/app", "standin")
    advance(repository)
    Repository.objects.update(approve_via="pull-request")
    repository.patterns.all().delete()
    subjects = "money dates paths retries locks caches fixtures imports errors flags queries emails logs tokens locales"
    for subject in subjects.split():
        corrections.start_from_markers(
            repository, list(repository.markers.all()), LEAD, f"Use our helper for {subject}."
        )
    unworded = list(repository.patterns.order_by("pk")[:5])
    repository.patterns.filter(pk__in=[each.pk for each in unworded]).update(rule="", quotation="Why not our helper?")
    Schedule.objects.update(due_at=None)  # Starting a pattern asks for a run, and no worker is here to make it.
    page = page_as(member(repository))
    page.goto("/inbox/")
    expect(page.locator("[data-row]")).to_have_count(15)

    # Each row is passed in turn, though `*` would tick them all. Typing sends no key events here.
    actions = []
    page.expose_function("count", actions.append)
    counting = "addEventListener('keydown', (event) => count(event.key))"
    page.add_init_script(counting)
    page.evaluate(f"() => {{ {counting} }}")
    follow(page, *"J" * 14, "a")
    for number in range(len(unworded)):
        expect(page.locator("[data-wording]:focus")).to_have_value("")
        page.keyboard.insert_text(f"Use our helper for step {number}.")
        press(page, "Enter")
    expect(page.get_by_role("button", name="Approve 15 rules")).to_be_focused()
    follow(page, "Enter")
    expect(page.get_by_text("Nothing waits for a decision")).to_be_visible()
    assert len(actions) == 21

    send_now(repository)
    remote.commit_files({"AGENTS.md": "# Notes\n\nRun the tests, and then the linter.\n"})
    advance(repository)
    (pull,) = remote.pulls[5:]
    remote.merge_pull(pull)
    advance(repository)
    assert Counter(repository.promotions.values_list("state", flat=True)) == {State.LANDED: 15}
    text = repository.files.get(path="AGENTS.md").text
    assert (text.count("Use our helper for"), "and then the linter" in text) == (15, True)
