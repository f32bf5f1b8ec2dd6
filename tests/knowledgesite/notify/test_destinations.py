"""Only servers on loopback are ever connected to. Other addresses are judged or resolved by a stub, and never used."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured

from feedback.collect.credentials import encrypt
from knowledgesite import environment, tasks
from knowledgesite.notify import channels
from knowledgesite.notify.destinations import is_public, public_only
from knowledgesite.notify.models import Channel
from knowledgesite.notify.sending import ChannelError, send

PUBLIC = "93.184.216.34"


@pytest.fixture(autouse=True)
def names(monkeypatch, settings, _loopback_is_allowed):
    """Replaces the resolver. A name leads to loopback unless it is given other addresses here."""
    settings.NOTIFY_HOSTS, names = [], {}

    def resolve(host, port, *args, **kwargs):
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, port)) for each in names.get(host, ["127.0.0.1"])]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


def port_of(server):
    return server.server_address[1]


@pytest.mark.parametrize(
    "url",
    [
        "json://127.0.0.1:{chat}/x",
        "json://chat.test:{chat}/x",
        "mmost://chat.test:{chat}/token",
        "gotify://chat.test:{chat}/token",
        "ntfy://chat.test:{chat}/topic?mode=private",
        "apprise://chat.test:{chat}/token",
        "mailto://mail.test:{mail}?from=robot@example.com",
        "mailto://example.com:{mail}?smtp=mail.test&from=robot@example.com",
    ],
)
def test_by_default_no_service_reaches_an_internal_host(chat, mail, url):
    with pytest.raises(ChannelError, match="PRECEDENT_NOTIFY_HOSTS"):
        send(url.format(chat=port_of(chat), mail=port_of(mail)), "A title", "Words")
    assert chat.received == mail.received == []


def test_only_the_named_host_and_port_are_allowed(chat, mail, settings):
    settings.NOTIFY_HOSTS = [("chat.test", port_of(chat))]
    send(f"json://Chat.test:{port_of(chat)}/x", "A title", "Words")
    for url in (chat.url, f"mailto://chat.test:{port_of(mail)}?from=robot@example.com"):
        with pytest.raises(ChannelError, match="not at a public address"):
            send(url, "A title", "Words")
    assert (len(chat.received), mail.received) == (1, [])


def test_each_resolution_is_checked_anew(names):
    names["chat.test"] = [PUBLIC]
    with public_only():
        assert socket.getaddrinfo("chat.test", 443)[0][-1] == (PUBLIC, 443)
        for later in (["127.0.0.1"], [PUBLIC, "127.0.0.1"]):
            names["chat.test"] = later
            with pytest.raises(PermissionError):
                socket.getaddrinfo("chat.test", 443)


def test_a_redirect_from_an_allowed_host_is_checked_too(chat, settings):
    settings.NOTIFY_HOSTS = [("chat.test", None)]
    chat.status, chat.location = 307, f"http://{chat.address}/moved"
    with public_only() as guard, pytest.raises(requests.ConnectionError):
        requests.post(f"http://chat.test:{port_of(chat)}/", json={}, timeout=10)
    assert (guard.has_refused, len(chat.received)) == (True, 1)


def test_the_rest_of_the_process_is_not_held_back():
    with public_only(), ThreadPoolExecutor() as other_thread:
        assert other_thread.submit(socket.getaddrinfo, "database.test", 5432).result()
    assert socket.getaddrinfo("database.test", 5432)


@pytest.mark.parametrize(("options", "words"), [("", "PRECEDENT_NOTIFY_HOSTS"), ("?method=DELETE", "“method”")])
def test_a_stored_channel_is_checked_when_sending_and_shows_why(add_channel, chat, options, words):
    channel = add_channel(chat.url)
    Channel.objects.update(encrypted_url=encrypt(chat.url + options))
    channels.request_test(channel)
    tasks.send_notices()
    assert words in Channel.objects.get().error
    assert chat.received == []


def test_which_addresses_are_public():
    public = [PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]
    internal = ["127.0.0.1", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1"]
    internal += ["224.0.0.1", "::", "::1", "fd00::1", "fe80::1", "fec0::1", "ff0e::1"]
    internal += ["::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::10.0.0.1", "2002:7f00:1::"]
    assert [address for address in public + internal if is_public(address)] == public


def test_the_setting_lists_hosts_with_or_without_ports(monkeypatch):
    monkeypatch.setenv("HOSTS", "Chat.Internal., 10.0.0.5:25 [fd00::1]:80")
    assert environment.hosts("HOSTS") == [("chat.internal", None), ("10.0.0.5", 25), ("fd00::1", 80)]
    for wrong in ("https://chat.internal", "*.internal", "10.0.0.0/8"):
        monkeypatch.setenv("HOSTS", wrong)
        with pytest.raises(ImproperlyConfigured, match="must list hosts"):
            environment.hosts("HOSTS")
