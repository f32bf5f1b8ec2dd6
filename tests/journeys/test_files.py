import pytest
from playwright.sync_api import expect

from tests.builders import TRANSLATE, asked, imported
from tests.knowledgesite.web.files.test_files import OWN, RULES, approve, outline

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_file_is_arranged_from_the_keyboard(page_as, admin_user):
    approve(imported(asked(TRANSLATE[:1])))
    page = page_as(admin_user)
    page.goto("/promotions/")
    page.get_by_role("link", name="See the files").click()
    page.get_by_label("Rule", exact=True).last.fill("Migrate both ways.")
    for _ in range(2):
        with page.expect_navigation():
            page.keyboard.press("Alt+ArrowUp")
        expect(page.locator(":focus")).to_have_value("Migrate both ways.")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("Code")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    shown = "\n".join(page.locator(".file-text ins").all_text_contents())
    assert outline(shown) == [OWN, "Code", "Migrate both ways.", *RULES[:2]]
