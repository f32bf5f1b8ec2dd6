from feedback.models import ReadingState, Role
from tests.builders import TRANSLATE, advance, asked, imported
from tests.model_standin import ModelStandin, Status


def test_an_administrator_sees_what_would_be_sent_and_then_follows_the_reading(client, member, settings, db):
    repository = imported(asked(TRANSLATE))
    client.force_login(member(repository, Role.ADMINISTRATOR))
    url = f"/repositories/{repository.pk}/reading/"
    assert "PRECEDENT_MODEL_URL" in client.get(url).text
    assert "not set up here" in client.post(url, {"way": "endpoint"}, follow=True).text
    assert not ReadingState.objects.exists()

    with ModelStandin() as model:
        settings.MODEL_URL, settings.MODEL_NAME = model.url, "small"
        page = client.get(url)
        assert "Another user-visible string" in page.text
        assert page.context["estimate"].calls == 2
        model.script(Status(401))
        client.post(url, {"way": "endpoint"})
        advance(repository)
        assert "Check its key" in client.get(f"/repositories/{repository.pk}/").text
        client.post(url, {"way": "endpoint"})
        advance(repository)
    assert "7 of 7 review comments read" in client.get(f"{url}progress/").text
    pattern = client.get(repository.patterns.get().get_absolute_url()).text
    assert "Worded by small" in pattern
    assert "A model read this as" in pattern
    assert "nothing is sent to one" in client.post(url, {"way": "off"}, follow=True).text
