from io import StringIO

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from knowledgesite.accounts.links import create_link
from knowledgesite.accounts.models import SignInLink, User
from knowledgesite.web.accounts.signing_in import CAME_BY_LINK_AT

ACCOUNT = {"username": "first", "password1": "a long password", "password2": "a long password"}
NEW_PASSWORD = {"new_password1": "another password", "new_password2": "another password"}


def test_the_first_link_creates_the_administrator_once(client, db):
    link = create_link()
    assert "Nobody has an account" in client.get("/accounts/sign-in/").text
    assert "too short" in client.post(link, ACCOUNT | {"password1": "tiny", "password2": "tiny"}).text
    assert client.post(link, ACCOUNT).url == "/"
    assert get_user(client).is_superuser
    assert Client().post(link, ACCOUNT | {"username": "second"}).status_code == 410
    assert User.objects.count() == 1


def test_the_first_link_is_void_once_there_is_an_administrator(client, owner):
    assert client.post(create_link(), ACCOUNT).status_code == 410


def test_a_preview_does_not_use_a_link_up(client, owner):
    link = create_link(owner)
    assert client.get(link).status_code == 200
    assert get_user(client).is_anonymous
    assert client.post(link).url == "/accounts/password/"
    assert get_user(client) == owner
    assert Client().post(link).status_code == 410


def test_the_token_is_not_stored_cached_or_passed_on(client, owner):
    link = create_link(owner)
    response = client.get(link)
    assert link.split("/")[-2] not in str(SignInLink.objects.values().get())
    assert response["Referrer-Policy"] == "strict-origin"
    assert "no-store" in response["Cache-Control"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda user: SignInLink.objects.update(expires_at=timezone.now()),
        lambda user: User.objects.update(is_active=False),
        create_link,
    ],
    ids=["expired", "deactivated", "replaced"],
)
def test_a_spoilt_link_signs_nobody_in(client, owner, spoil):
    link = create_link(owner)
    spoil(owner)
    assert client.post(link).status_code == 410
    assert get_user(client).is_anonymous


def test_after_a_link_the_password_can_be_set_once_without_the_old_one(client, owner):
    client.post(create_link(owner))
    assert client.post("/accounts/password/", NEW_PASSWORD).url == "/"
    assert get_user(client).check_password("another password")
    assert "old_password" in client.post("/accounts/password/", NEW_PASSWORD).context["form"].errors


def test_that_chance_runs_out(client, owner):
    client.post(create_link(owner))
    session = client.session
    session[CAME_BY_LINK_AT] -= 16 * 60
    session.save()
    assert "old_password" in client.post("/accounts/password/", NEW_PASSWORD).context["form"].errors


def test_a_new_password_ends_other_sessions_and_links(owner, client_of):
    here, elsewhere, link = client_of(owner), client_of(owner), create_link(owner)
    here.post("/accounts/password/", NEW_PASSWORD | {"old_password": "a long password"})
    assert get_user(here) == owner
    assert get_user(elsewhere).is_anonymous
    assert Client().get(link).status_code == 410


def test_login_link_prints_a_working_link_at_the_public_address(client, owner, settings):
    settings.PRECEDENT_URL = "http://testserver"
    call_command("login_link", "OWNER", stdout=(printed := StringIO()))
    assert printed.getvalue().startswith("http://testserver/accounts/link/")
    client.post(printed.getvalue().strip())
    assert get_user(client) == owner


@pytest.mark.parametrize("name", ["nobody", "former"])
def test_login_link_names_the_users_that_there_are(owner, name):
    User.objects.create_user("former", is_active=False)
    with pytest.raises(CommandError, match=r"There are: owner\.$"):
        call_command("login_link", name)
