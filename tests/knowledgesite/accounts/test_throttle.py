from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth import get_user
from django.db import connection
from django.db.models import F
from django.test import Client

from knowledgesite.accounts.models import PasswordAttempt
from knowledgesite.accounts.throttle import PER_ACCOUNT, PER_ADDRESS, PER_CLIENT, WINDOW, client_address

RIGHT = "a long password"
SIGNED_IN, WRONG, THROTTLED = 302, 200, 429


def attempt(password, username="owner", address="192.0.2.1", client=None, **more):
    form = {"username": username, "password": password}
    return (client or Client()).post("/accounts/sign-in/", form, REMOTE_ADDR=address, **more).status_code


def test_signing_in_and_out(client, owner):
    assert attempt(RIGHT, "Owner", client=client) == SIGNED_IN
    client.get("/accounts/sign-out/")
    assert get_user(client) == owner
    client.post("/accounts/sign-out/")
    assert get_user(client).is_anonymous


@pytest.mark.parametrize("elsewhere", ["https://example.com/", "//example.com", "/\\example.com", "home", "/\nx"])
def test_next_is_only_ever_a_path_here(client, owner, elsewhere):
    form = {"username": "owner", "password": RIGHT}
    assert client.post("/accounts/sign-in/", form | {"next": "/rules/?q=1"}).url == "/rules/?q=1"
    assert client.post("/accounts/sign-in/", form | {"next": elsewhere}).url == "/"


@pytest.mark.parametrize("username", ["owner", "nobody"])
def test_guessing_stops_whether_or_not_the_account_exists(owner, username):
    assert [attempt("guess", username) for _ in range(PER_CLIENT)] == [WRONG] * PER_CLIENT
    assert attempt(RIGHT, username.upper()) == THROTTLED


def test_refused_attempts_do_not_prolong_the_wait(client, owner):
    for _ in range(PER_CLIENT):
        attempt("guess", address="127.0.0.1")
    PasswordAttempt.objects.update(created_at=F("created_at") - WINDOW * 0.9)
    for _ in range(PER_CLIENT):
        assert "again in 2 minutes" in client.post("/accounts/sign-in/", {"username": "owner", "password": "x"}).text
    PasswordAttempt.objects.update(created_at=F("created_at") - WINDOW * 0.1)
    assert attempt(RIGHT, address="127.0.0.1") == SIGNED_IN
    assert not PasswordAttempt.objects.exists()


def test_one_stranger_locks_out_only_themselves(owner):
    for _ in range(PER_ACCOUNT + 1):
        attempt("guess")
    assert attempt(RIGHT, address="192.0.2.2") == SIGNED_IN


def test_many_addresses_are_stopped_but_a_known_browser_is_not(client, owner, member, app):
    member(app)
    attempt(RIGHT, client=client)
    attempt(RIGHT, "maintainer", client=(colleague := Client()))
    for number in range(PER_ACCOUNT):
        attempt("guess", address=f"198.51.100.{number}")
    assert attempt(RIGHT) == THROTTLED
    assert attempt(RIGHT, client=colleague) == THROTTLED
    assert attempt(RIGHT, client=client) == SIGNED_IN


def test_a_known_browser_has_a_limit_too(client, owner):
    attempt(RIGHT, client=client)
    assert [attempt("guess", client=client) for _ in range(PER_CLIENT + 1)][-2:] == [WRONG, THROTTLED]


def test_one_address_cannot_try_many_accounts_even_with_a_good_one_between(owner):
    for number in range(PER_ADDRESS - 1):
        attempt("guess", f"user{number}")
    assert [attempt(RIGHT), attempt("guess", "last"), attempt("guess", "next")] == [SIGNED_IN, WRONG, THROTTLED]


def test_parallel_guesses_get_no_more(transactional_db, owner):
    def guess(_):
        try:
            return attempt("guess")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        statuses = list(threads.map(guess, range(16)))
    assert statuses.count(WRONG) <= PER_CLIENT
    assert statuses.count(THROTTLED) >= 16 - PER_CLIENT


def test_the_old_password_cannot_be_guessed_from_an_open_session(owner, client_of):
    client = client_of(owner)
    pages = [client.post("/accounts/password/", {"old_password": "guess"}).text for _ in range(PER_CLIENT + 1)]
    assert ["Too many" in page for page in pages[-2:]] == [False, True]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "198.51.100.1", "192.0.2.9"),
        (1, "", "192.0.2.9"),
        (1, "198.51.100.1", "198.51.100.1"),
        (1, "203.0.113.66, 198.51.100.1", "198.51.100.1"),
        (2, "203.0.113.66, 198.51.100.1, 192.0.2.8", "198.51.100.1"),
        (2, "198.51.100.1", "198.51.100.1"),
        (1, "198.51.100.1:51234", "198.51.100.1"),
        (1, "::ffff:198.51.100.1", "198.51.100.1"),
        (1, "2001:db8:0:1::5", "2001:db8:0:1::/64"),
        (1, "[2001:db8:0:1::6]:443", "2001:db8:0:1::/64"),
        (1, "nonsense", "unknown"),
    ],
)
def test_client_address(rf, settings, proxies, forwarded, expected):
    settings.PROXY_COUNT = proxies
    assert client_address(rf.get("/", REMOTE_ADDR="192.0.2.9", HTTP_X_FORWARDED_FOR=forwarded)) == expected
