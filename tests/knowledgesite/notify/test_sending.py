import threading

import pytest

from knowledgesite.notify import sending
from knowledgesite.notify.sending import ChannelError, send, service_of


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://hooks.slack.com/services/T0000000/B0000000/XXXXXXXXXXXXXXXX", "Slack"),
        (f"https://discord.com/api/webhooks/{'1' * 18}/{'x' * 64}", "Discord"),
        ("https://chat.googleapis.com/v1/spaces/AAAA/messages?key=abc&token=def", "Google Chat"),
        (
            "https://prod-1.westus.logic.azure.com:443/workflows/abc123/triggers/manual/paths/invoke?sig=abc",
            "Microsoft Teams",
        ),
        ("mailtos://USER:PASSWORD@smtp.example.com?from=precedent@example.com&to=team@example.com", "E-mail"),
        ("mmosts://chat.example.com/TOKEN", "Mattermost"),
        ("JSONS://example.com/PATH", "JSON webhook"),
    ],
)
def test_the_urls_that_the_page_suggests_are_recognised(url, name):
    assert service_of(url).name == name  # Only parsed: nothing is sent.


def test_apprise_knows_every_scheme_that_is_offered():
    from apprise.plugins import N_MGR

    assert [scheme for service in sending.SERVICES for scheme in service.schemes if scheme not in N_MGR] == []


@pytest.mark.parametrize(
    ("url", "words"),
    [
        *((f"{scheme}://", "these services only") for scheme in ("syslog", "dbus", "gnome", "macosx", "windows")),
        *((url, "not a URL") for url in ("file:///notes", "words", "json://", "json://[", "json://127.0.0.1/\r\nx")),
        ("slack://only-one-part", "Slack"),
        ("slack://T1/B1/X1?template=notes.json", "“template”"),
        ("slack://T1/B1/X1?image=no&%54emplate=notes.json", "“template”"),
        ("mailto://127.0.0.1?from=a@example.com&pgpkey=key.asc", "“pgp”"),
        ("ntfy://127.0.0.1/topic?attach=notes", "“attach”"),
        ("json://127.0.0.1?optional=yes", "“optional”"),
        *((f"json://127.0.0.1?{name}=DELETE", "“method”") for name in ("method", "METHOD", "%6dethod")),
        *((f"json://127.0.0.1?{sign}X-Role=admin", "cannot set headers") for sign in ("+", "%2B", "%20")),
        ("mailto://127.0.0.1?from=a@example.com&+Bcc=b@example.com", "cannot set headers"),
        ("json://127.0.0.1?rto=9999", "“rto”"),
    ],
)
def test_other_urls_are_refused(url, words):
    with pytest.raises(ChannelError, match=words):
        service_of(url)


def test_mail_arrives_as_plain_text(mail):
    send(mail.url, "A title", "Use <b>café</b>.")
    (message,) = mail.received
    assert (message["Subject"], message["To"]) == ("A title", "team@example.com")
    assert (message.get_content_type(), message.get_content().strip()) == ("text/plain", "Use <b>café</b>.")


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ({"AUTH": "535 hush-hush is wrong"}, "user name and password"),
        ({"RCPT": "550 no such mailbox"}, "code 550"),
        ({"DATA": "451 try later"}, "code 451"),
    ],
)
def test_a_mail_servers_refusal_is_explained(mail, replies, words):
    mail.replies |= replies
    with pytest.raises(ChannelError, match=words):
        send(mail.url, "A title", "Set a timeout.")


@pytest.mark.parametrize("status", [307, 404, 500])
def test_an_http_failure_is_explained_without_the_url(chat, log, status):
    chat.status = status
    with pytest.raises(ChannelError, match=f"HTTP status {status}"):
        send(chat.url, "A title", "Set a timeout.")
    assert len(chat.received) == 1
    assert "hush" not in log.getvalue()


def test_tls_to_a_server_without_it(mail):
    with pytest.raises(ChannelError, match="secure connection"):
        send(mail.url.replace("mailto:", "mailtos:"), "A title", "Words")


def test_a_server_that_is_down(chat):
    chat.shutdown()
    chat.server_close()
    for url in (chat.url, f"mailto://{chat.address}?from=robot@example.com"):
        with pytest.raises(ChannelError, match="refused the connection"):
            send(url, "A title", "Words")


def test_a_server_that_hangs(chat, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.1)
    released = threading.Event()
    chat.before_answering = released.wait
    with pytest.raises(ChannelError, match="did not answer"):
        send(chat.url, "A title", "Words")
    released.set()
