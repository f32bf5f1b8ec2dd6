from django.urls import reverse

from feedback.detect.corrections import set_pattern_rule
from feedback.models import ReadingState, Role
from feedback.reading.service import switch_on
from tests.builders import LEAD, TRANSLATE, advance, asked, imported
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


def read_by(model, settings):
    settings.MODEL_URL, settings.MODEL_NAME = model.url, "small"
    repository = imported(asked(TRANSLATE))
    switch_on(repository, LEAD, use_endpoint=True)
    advance(repository)
    return repository


def test_a_models_wording_is_marked_wherever_it_heads_a_pattern_until_a_person_rewords_it(client, member, settings, db):
    with ModelStandin() as model:
        repository = read_by(model, settings)
    client.force_login(member(repository, Role.ADMINISTRATOR))
    pattern = repository.patterns.get()
    inbox, approval = reverse("inbox"), f"{reverse('bulk_approve')}?pattern={pattern.pk}"
    pages = [inbox, approval, reverse("home"), pattern.get_absolute_url()]
    assert [page for page in pages if "worded by a model" not in client.get(page).text] == []
    set_pattern_rule(pattern, "Translate what users see.", LEAD)
    assert [page for page in pages if "Worded by small" in client.get(page).text] == []


def test_a_join_that_was_set_aside_can_be_asked_again(client, member, settings, db):
    with ModelStandin() as model:
        model.script(model.default, "No.", "No.", "No.")
        repository = read_by(model, settings)
    client.force_login(member(repository, Role.ADMINISTRATOR))
    page = client.get(reverse("reading", args=[repository.pk]))
    assert (page.context["progress"].unread, page.context["progress"].open_questions) == (0, 1)
    assert ">Read now</button>" in page.text
