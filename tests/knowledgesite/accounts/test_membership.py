from datetime import timedelta
from importlib import import_module

import pytest
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.auth import get_user
from django.db import connection
from django.db.models import F
from django.test import Client

from feedback.collect.credentials import encrypt
from feedback.models import AuditEvent, Connection, Membership, Role
from knowledgesite import tasks
from knowledgesite.accounts import membership
from knowledgesite.accounts.invitations import invite
from knowledgesite.accounts.links import create_link
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens import service as tokens
from tests.knowledgesite.accounts.test_github import through_github


@pytest.fixture
def person(client, oauth, app, settings):
    """Has signed in through GitHub and made a token. The installation's own token may see the members."""
    settings.GITHUB_TOKEN, oauth.readers["installation"] = "installation", True
    through_github(client)
    user = get_user(client)
    Membership.objects.create(repository=app, user=user, role=Role.ADMINISTRATOR)
    user.program = Client(headers={"Authorization": f"Bearer {tokens.issue(user, 'CI', can_write=True)}"})
    return user


def wait(**duration):
    passed = timedelta(**duration)
    User.objects.update(
        access_ends_at=F("access_ends_at") - passed, membership_checked_at=F("membership_checked_at") - passed
    )
    tasks.check_memberships()


def token_works(person):
    return {200: True, 401: False}[person.program.get("/api/v1/repositories").status_code]


def test_someone_who_has_left_loses_everything_within_a_day(client, oauth, person, app):
    invitation = invite(person, "their other account", Role.ADMINISTRATOR, [app])
    oauth.memberships = {}
    wait(hours=6)

    refused = person.program.post("/api/v1/patterns/1/decisions", {"action": "approve"}, "application/json")
    assert (refused.status_code, "Sign in with GitHub" in refused.json()["detail"]) == (401, True)
    assert "has ended" in client.post("/tokens/", {"name": "Another"}, follow=True).text
    assert (get_user(client).is_anonymous, person.api_tokens.count()) == (True, 1)
    assert Client().get(invitation, follow=True).status_code == 410
    assert through_github(client).status_code == 403
    wait(hours=6)
    assert AuditEvent.objects.get(action__contains="left the organisation").detail == "contributor"


def test_a_member_keeps_access_without_signing_in_even_after_a_rename(oauth, person):
    oauth.profile["login"] = "renamed"
    for _ in range(3):
        wait(days=10)
        assert token_works(person)
    assert not membership.due_checks().exists()


def test_whoever_takes_the_login_of_a_deleted_account_keeps_nothing_alive(oauth, person):
    oauth.profile["id"] = 8
    wait(hours=6)
    assert not token_works(person)


def test_a_connected_repositorys_token_can_ask(oauth, person, app):
    oauth.readers |= {"installation": False, "stored": True}
    Connection.objects.create(repository=app, encrypted_token=encrypt("stored"))
    wait(days=20)
    assert token_works(person)


def test_a_github_app_can_ask(oauth, person, settings, private_key):
    settings.GITHUB_TOKEN, settings.GITHUB_APP_ID, settings.GITHUB_APP_PRIVATE_KEY = "", "7", private_key
    oauth.readers, oauth.app_tokens = {"of-acme": True, "of-labs": True}, {"acme": "of-acme"}
    wait(days=20)
    assert token_works(person)

    oauth.memberships = {}
    wait(hours=6)
    assert token_works(person)  # They may be in the organisation that the App is not installed on.
    oauth.app_tokens["acme-labs"] = "of-labs"
    wait(hours=6)
    assert not token_works(person)


@pytest.mark.parametrize("obstacle", ["no token", "not allowed", "an outage"])
def test_where_github_cannot_be_asked_access_lapses_until_the_next_sign_in(client, oauth, person, settings, obstacle):
    settings.GITHUB_TOKEN = "" if obstacle == "no token" else "installation"
    oauth.readers["installation"] = obstacle != "not allowed"
    if obstacle == "an outage":
        oauth.memberships = {"acme": 500}
    wait(days=13)
    assert token_works(person)
    wait(days=1)
    assert (token_works(person), client.get("/tokens/").status_code) == (False, 302)

    oauth.memberships = {"acme": {"state": "active", "role": "member"}}
    through_github(client)
    assert (token_works(person), client.get("/tokens/").status_code) == (True, 200)


def test_a_password_does_not_outlast_the_membership_but_a_link_lets_one_back_in(
    client, oauth, owner, client_of, settings
):
    settings.GITHUB_TOKEN, oauth.readers["installation"] = "installation", True
    through_github(client_of(owner), connect="")
    oauth.memberships = {}
    wait(hours=6)
    assert "has ended" in client.post("/accounts/sign-in/", {"username": "owner", "password": "a long password"}).text
    assert get_user(client).is_anonymous

    client.post(create_link(owner))
    client.post("/accounts/github/disconnect/")
    wait(days=30)
    assert client.get("/tokens/").status_code == 200


def test_nothing_lapses_once_sign_in_with_github_is_off(person, settings):
    settings.GITHUB_OAUTH_CLIENT_ID = ""
    wait(days=30)
    assert token_works(person)


def test_the_tick_wakes_the_check_only_when_one_is_due(person, monkeypatch):
    woken = []
    monkeypatch.setattr(tasks.scheduling, "wake", woken.append)
    tasks.tick()
    User.objects.update(membership_checked_at=None)
    tasks.tick()
    assert woken == ["precedent.check_memberships"]


def test_an_upgrade_counts_from_the_last_sign_in_through_github(person, owner):
    User.objects.update(access_ends_at=None)
    migration = import_module("knowledgesite.accounts.migrations.0003_access_and_submissions")
    migration.count_from_the_last_sign_in(apps, connection.schema_editor())
    ends = dict(User.objects.values_list("username", "access_ends_at"))
    assert ends == {"owner": None, "contributor": SocialAccount.objects.get().last_login + timedelta(days=14)}
