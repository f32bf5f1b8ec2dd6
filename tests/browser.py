"""Fixtures for tests in a real Chromium."""

import os
import shutil

import pytest
from django.conf import settings
from django.test import Client

from tests.requirements import missing

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("CHROMIUM") or next(filter(None, found), None)


@pytest.fixture(scope="module")
def browser():
    """For a module only: Playwright's event loop would make Django refuse queries in the tests after it."""
    from playwright.sync_api import sync_playwright

    if not chromium_path():
        missing("Chromium is not on PATH, and CHROMIUM does not name it")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        launched = playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Opens pages, each in a context of its own. A script error or a policy violation fails the test."""
    contexts, problems = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 1000}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda note: "Content Security Policy" in note.text and problems.append(note.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page_as(live_server, new_page):
    """Opens a page on the live server, signed in as a user."""

    def open_page(user, **options):
        client = Client()
        client.force_login(user)
        page = new_page(base_url=live_server.url, **options)
        session = client.cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        return page

    return open_page
