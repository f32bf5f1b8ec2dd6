"""The Overview in a browser whose clock the test moves on."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from feedback.models import Connection, Heartbeat, Pattern

expect.set_options(timeout=20_000)


def opened(page_as, user, address, **options):
    page = page_as(user, **options)
    page.clock.install()
    page.goto(address)
    return page


def test_a_refresh_keeps_the_focus_and_an_alarm_comes_even_while_text_is_selected(page_as, viewer):
    page = opened(page_as, viewer, "/")
    page.focus("#category-testing")
    scrolled = page.evaluate("scrollY")
    Pattern.objects.update(is_dormant=True)
    page.clock.run_for(31_000)
    expect(page.locator("#waiting")).to_have_text("0")
    expect(page.locator("#navigation .counter")).to_have_count(0)
    expect(page.locator("#category-testing")).to_be_focused()
    assert page.evaluate("scrollY") == scrolled

    page.locator("#funnel-title").select_text()
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    page.clock.run_for(31_000)
    expect(page.get_by_role("alert")).to_contain_text("Background work has stalled")
    assert page.evaluate("getSelection().toString()") == "From pattern to rule"


def test_the_wall_fits_its_screen_and_says_when_it_loses_the_server(page_as, viewer):
    Connection.objects.update(synced_at=timezone.now() - timedelta(hours=5))
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    page = opened(page_as, viewer, "/?wall=1", viewport={"width": 1920, "height": 1080})
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.get_by_role("alert")).to_have_count(2)
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        1920,
        1080,
    ]

    lost = page.locator("#unreachable")
    for fail, cause in ((lambda route: route.abort(), "is down"), (lambda route: route.fulfill(status=502), "502")):
        page.route("**/*", fail)
        page.clock.run_for(11_000)
        expect(lost).to_contain_text(cause)
        expect(lost).to_be_in_viewport()
        page.unroute("**/*")
        page.clock.run_for(31_000)
        expect(lost).to_be_hidden()
    expect(page.locator("#waiting")).to_be_visible()
