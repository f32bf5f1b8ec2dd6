import pytest
from playwright.sync_api import expect

from tests.library import with_library

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_library_is_searched_while_typing(page_as, member):
    page = page_as(member(with_library()))
    page.goto("/library/")
    rows, box = page.locator("[data-row]"), page.get_by_placeholder("Search by meaning or by words")
    expect(rows).to_have_count(3)

    box.press_sequentially("resume")

    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("Résumé uploads")
    expect(box).to_be_focused()
    assert "q=resume" in page.url
