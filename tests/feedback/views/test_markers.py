from tests.builders import TRANSLATE, asked, imported


def test_a_date_out_of_range_shows_its_error(db, client, member):
    client.force_login(member(imported(asked(TRANSLATE[:1]))))
    page = client.get("/feedback/", {"until": "0026-01-31"})
    assert list(page.context["form"].errors) == ["until"]
    assert str(page.context["form"].errors["until"][0]) in page.text
