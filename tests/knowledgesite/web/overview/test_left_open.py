"""The Overview in a browser whose clock the test moves on."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from feedback.models import Connection, Heartbeat, Pattern, Repository
from tests.weeks import busy_week

expect.set_options(timeout=20_000)

SCREENS = [(800, 600), (1024, 768), (1139, 640), (1920, 1080), (3840, 2160), (768, 1024), (800, 1280), (1080, 1920)]
# A row is either whole in its panel, or wrapped out of sight to the right. The first is always whole.
MISFITS = """() => {
  const { scrollWidth, scrollHeight } = document.documentElement;
  const found = scrollWidth > innerWidth || scrollHeight > innerHeight ? ["it scrolls"] : [];
  if (parseFloat(getComputedStyle(document.body).fontSize) < 11) found.push("its text is too small");
  for (const panel of document.querySelectorAll(".panel")) {
    const box = panel.getBoundingClientRect();
    if (box.bottom > innerHeight || box.right > innerWidth) found.push(`${panel.className} is off the screen`);
    panel.querySelectorAll("li").forEach((row, index) => {
      const { left, bottom } = row.getBoundingClientRect();
      if (left < box.right - 2 ? bottom > box.bottom : index === 0) found.push(`${panel.className} cuts a row`);
    });
  }
  return found;
}"""


def opened(page_as, user, address, **options):
    page = page_as(user, **options)
    page.clock.install()
    page.goto(address)
    return page


def test_a_refresh_keeps_the_focus_and_an_alarm_comes_even_while_text_is_selected(page_as, viewer):
    page = opened(page_as, viewer, "/")
    page.focus("#queue-1")
    scrolled = page.evaluate("scrollY")
    Pattern.objects.update(is_dormant=True)
    page.clock.run_for(31_000)
    expect(page.locator("#rising-count")).to_have_text("0")
    expect(page.locator("#navigation .counter")).to_have_count(0)
    expect(page.locator("#queue-1")).to_be_focused()
    assert page.evaluate("scrollY") == scrolled

    page.locator("#waiting-title").select_text()
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    page.clock.run_for(31_000)
    expect(page.get_by_role("alert")).to_contain_text("Background work has stalled")
    assert page.evaluate("getSelection().toString()") == "What waits for whom"


def test_the_wall_says_when_it_loses_the_server(page_as, viewer):
    Connection.objects.update(synced_at=timezone.now() - timedelta(hours=5))
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    page = opened(page_as, viewer, "/?wall=1", viewport={"width": 1920, "height": 1080})
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.get_by_role("alert")).to_have_count(2)

    lost = page.locator("#unreachable")
    for fail, cause in ((lambda route: route.abort(), "is down"), (lambda route: route.fulfill(status=502), "502")):
        page.route("**/*", fail)
        page.clock.run_for(11_000)
        expect(lost).to_contain_text(cause)
        expect(lost).to_be_in_viewport()
        page.unroute("**/*")
        page.clock.run_for(31_000)
        expect(lost).to_be_hidden()
    expect(page.locator("#waiting-title")).to_be_visible()


def test_the_wall_fits_every_screen_in_a_busy_week_and_a_quiet_one(page_as, admin_user):
    busy_week(copies=4)
    Connection.objects.create(repository=Repository.objects.get(), synced_at=timezone.now() - timedelta(hours=5))
    page = page_as(admin_user)
    for panels in (4, 1):
        page.goto("/?wall=1")
        expect(page.locator(".panel")).to_have_count(panels)
        expect(page.get_by_role("alert")).to_have_count(1)
        for width, height in SCREENS:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(MISFITS) == [], (width, height)
        Repository.objects.get().pulls.all().delete()
