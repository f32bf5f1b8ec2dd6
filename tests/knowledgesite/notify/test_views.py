import re

import pytest

from feedback.models import AuditEvent, Role
from knowledgesite import tasks
from knowledgesite.notify.models import Channel, Notice


@pytest.fixture
def address(client, repository, member):
    client.force_login(member(repository, Role.ADMINISTRATOR))
    return f"/repositories/{repository.pk}/notifications/"


def test_a_channel_from_adding_to_removal_never_shows_its_url(client, address, chat):
    pages = [client.post(address, {"name": "Team", "url": chat.url, "kinds": ["patterns", "digest"]}, follow=True)]
    channel, stored = Channel.objects.get(), str(Channel.objects.values())
    assert "Next digest" in pages[0].text
    pages.append(client.post(f"/channels/{channel.pk}/change/", {"kinds": ["patterns", "test"]}, follow=True))
    assert [notice.kind for notice in Notice.objects.all()] == ["patterns"]
    pages.append(client.post(f"/channels/{channel.pk}/remove/", follow=True))
    assert "No channels yet" in pages[-1].text

    events = AuditEvent.objects.filter(action__endswith="notification channel")
    assert events.count() == 3
    assert "hush" not in "".join([stored, str(events.values()), *(page.text for page in pages)])


def test_a_stale_form_does_not_revert_a_colleagues_save(client, address, chat):
    page = client.post(address, {"name": "Team", "url": chat.url, "kinds": ["patterns", "digest"]}, follow=True)
    seen, change = (
        re.search(r'name="seen" value="(.*?)"', page.text)[1],
        f"/channels/{Channel.objects.get().pk}/change/",
    )
    client.post(change, {"kinds": ["digest"], "seen": seen})
    assert "Nothing was saved" in client.post(change, {"kinds": ["patterns"], "seen": seen}, follow=True).text
    assert [notice.kind for notice in Notice.objects.all()] == ["digest"]


@pytest.mark.parametrize(
    ("name", "url", "words"),
    [
        ("Team", "syslog://hush", "these services only"),
        ("", "json://127.0.0.1/hush", "required"),
        ("Team", "json://127.0.0.1/hush\0", "Null characters"),
        ("json://127.0.0.1", "json://127.0.0.1/hush", "Put the URL in the field below"),
    ],
)
def test_a_refused_form_says_why_and_does_not_repeat_the_url(client, address, name, url, words):
    page = client.post(address, {"name": name, "url": url}).text
    assert (words in page, "hush" in page, Channel.objects.count()) == (True, False, 0)


def test_a_test_is_sent_in_the_background_and_its_result_shown(client, address, repository, add_channel, chat):
    channel = add_channel(chat.url)
    chat.status = 404
    for _ in range(2):
        assert "Sending a test" in client.post(f"/channels/{channel.pk}/test/", follow=True).text
    assert chat.received == []
    tasks.send_notices()
    status = client.get(f"/channels/{channel.pk}/status/").text
    assert ("HTTP status 404" in status, "hx-get" in status, len(chat.received)) == (True, False, 1)
    assert "Notifications failing" in client.get(repository.get_absolute_url()).text

    chat.status = 200
    client.post(f"/channels/{channel.pk}/test/")
    tasks.send_notices()
    assert "Last sent" in client.get(address).text
    assert "Notifications failing" not in client.get(repository.get_absolute_url()).text


def test_only_administrators_manage_channels(client, address, repository, add_channel, chat, member, django_user_model):
    channel = add_channel(chat.url, "digest")
    for user, status in ((member(repository), 403), (django_user_model.objects.create_user("outsider"), 404)):
        client.force_login(user)
        responses = [client.get(address), client.post(address, {"name": "Mine", "url": chat.url})]
        responses += [client.post(f"/channels/{channel.pk}/{action}/") for action in ("change", "test", "remove")]
        responses.append(client.get(f"/channels/{channel.pk}/status/"))
        assert {response.status_code for response in responses} == {status}
    assert [notice.kind for notice in Channel.objects.get().notices.all()] == ["digest"]
