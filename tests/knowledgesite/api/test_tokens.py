import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from feedback.models import AuditEvent
from knowledgesite.accounts.tokens.models import Token


@pytest.fixture
def user(django_user_model, client):
    user = django_user_model.objects.create_user("maintainer")
    client.force_login(user)
    return user


def status_with(authorization):
    return Client().get("/api/v1/repositories", headers={"Authorization": authorization}).status_code


def test_a_token_is_shown_once_stored_hashed_and_works_until_revoked(client, user):
    created = client.post("/tokens/", {"name": "<b>CI</b>"})
    secret = re.search(r"precedent_[0-9a-f]{48}", created.text)[0]
    assert "no-store" in created["Cache-Control"]
    assert status_with(f"Bearer {secret}") == 200

    page = client.get("/tokens/").text
    assert "Last used" in page
    assert "&lt;b&gt;CI" in page
    assert secret[-12:] not in f"{page}{Token.objects.values()}{AuditEvent.objects.values()}{client.session.items()}"

    client.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert status_with(f"Bearer {secret}") == 401
    actions = AuditEvent.objects.filter(action__contains="token").order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["created an API token", "revoked an API token"]


def test_reloading_the_page_makes_no_second_token(client, user):
    client.post("/tokens/", {"name": "CI", "can_write": "on"})
    assert "You have a token of this name" in client.post("/tokens/", {"name": "CI"}).text
    assert Token.objects.get().can_write


def test_only_its_owner_or_a_superuser_sees_and_revokes_a_token(client, user, caller, django_user_model):
    caller(django_user_model.objects.create_user("contributor"))
    address = f"/tokens/{Token.objects.get().pk}/revoke/"
    assert address not in client.get("/tokens/").text
    assert client.post(address).status_code == 404
    django_user_model.objects.filter(pk=user.pk).update(is_superuser=True)
    assert address in client.get("/tokens/").text
    client.post(address)
    assert not Token.objects.exists()


def test_a_session_does_not_open_the_api_nor_a_token_the_pages(client, user, caller):
    refused = client.get("/api/v1/repositories")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    assert "/tokens/" in refused.json()["detail"]
    assert caller(user).client.get("/tokens/").status_code == 302


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Bearer é\0", "Basic {}", "{}", "Bearer {}x"])
def test_anything_but_the_token_is_refused(user, caller, header):
    assert status_with(header.format(caller(user).secret)) == 401


def test_a_token_stops_with_its_user(user, caller):
    api = caller(user)
    user.is_active = False
    user.save()
    assert api.get("repositories").status_code == 401


def test_last_use_is_written_at_most_once_a_minute(user, caller):
    api = caller(user)
    for age, is_written in ((30, False), (90, True)):
        earlier = timezone.now() - timedelta(seconds=age)
        Token.objects.update(last_used_at=earlier)
        api.get("repositories")
        assert (Token.objects.get().last_used_at > earlier) == is_written
