from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone

from feedback.models import AuditEvent, Connection, Repository, Role
from feedback.scheduling import due
from tests.builders import advance

TOKEN = "a-pasted-token"


@pytest.fixture
def acme(github):
    github.add_user("robot", token=TOKEN)
    remotes = {name: github.add_repository(f"acme/{name}") for name in ("app", "docs", "site")}
    for remote in remotes.values():
        remote.grant("robot", "write")
    return remotes


def list_them(client, **changes):
    fields = {"owner": "acme", "token": TOKEN, "depth": "90"} | changes
    return client.post(reverse("add_organisation"), fields, follow=True)


def tick(client, *names):
    return client.post(reverse("choose_repositories", args=["acme"]), {"name": names}, follow=True)


def connected():
    return set(Connection.objects.values_list("repository__full_name", flat=True))


def test_the_ticked_ones_are_connected_without_asking_github_and_then_synced(admin_client, github, acme):
    acme["app"].add_pull("Add a parser")
    assert all(f'value="acme/{name}"' in list_them(admin_client).text for name in acme)
    github.requests.clear()
    assert "Connected 2 repositories" in tick(admin_client, "acme/app", "acme/site", "acme/app").text
    assert (connected(), github.requests, due().count()) == ({"acme/app", "acme/site"}, [], 2)
    assert AuditEvent.objects.filter(action="connected a repository").count() == 2

    repository = Repository.objects.get(full_name="acme/app")
    advance(repository)
    connection = Connection.objects.get(repository=repository)
    assert (connection.login, connection.is_incomplete, repository.pulls.count()) == ("robot", False, 1)
    assert abs(timezone.now() - timedelta(days=90) - connection.since) < timedelta(hours=1)


def test_the_token_reaches_neither_the_browser_nor_the_database_in_clear(admin_client, acme):
    responses = [list_them(admin_client, owner="not a name"), list_them(admin_client), tick(admin_client)]
    assert TOKEN not in str(Session.objects.get().get_decoded())
    responses.append(tick(admin_client, "acme/app"))
    stored = Connection.objects.get().encrypted_token
    sent = "".join(f"{each.text}{each.headers}{each.redirect_chain}" for each in responses) + str(admin_client.cookies)
    assert (TOKEN in sent, stored in sent, TOKEN in stored) == (False, False, False)
    assert stored not in str(Session.objects.get().get_decoded())


def test_one_that_cannot_be_added_is_named_and_stops_no_other(admin_client, acme):
    list_them(admin_client)
    earlier = Connection.objects.create(
        repository=Repository.objects.create(full_name="ACME/app"), encrypted_token="old"
    )
    text = tick(admin_client, "acme/app", "other/thing", "acme/site").text
    assert "acme/app was left out. A repository of that name is already here." in text
    assert "other/thing was left out. It is not in the list of acme." in text
    earlier.refresh_from_db()
    assert (connected(), earlier.encrypted_token) == ({"ACME/app", "acme/site"}, "old")


def test_one_that_fails_its_first_sync_is_named_on_the_overview(admin_client, github, acme):
    list_them(admin_client)
    tick(admin_client, "acme/app", "acme/site")
    github.faults.status(403, operation="Overview")
    for repository in Repository.objects.all():
        advance(repository)
    assert "acme/app</a> has stalled" in admin_client.get("/").text
    assert not Connection.objects.get(repository__full_name="acme/site").is_incomplete


def test_the_environments_token_is_used_and_not_stored(admin_client, acme, settings):
    settings.GITHUB_TOKEN = TOKEN
    list_them(admin_client, token="")
    tick(admin_client, "acme/app")
    assert Connection.objects.get().encrypted_token == ""


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"owner": "acme/app"}, "is not the name of an organisation"),
        ({"owner": "nobody"}, "no organisation or user called nobody"),
        ({"token": "wrong"}, "token"),
    ],
)
def test_a_list_that_cannot_be_had_says_why(admin_client, acme, changes, cause):
    assert cause in str(list_them(admin_client, **changes).context["form"].errors)


def test_ticking_nothing_or_from_a_forgotten_list_connects_nothing(admin_client, acme):
    assert "no longer kept" in tick(admin_client, "acme/app").text
    list_them(admin_client)
    assert "Tick at least one" in tick(admin_client).text
    assert connected() == set()


def test_only_a_superuser_may(client, db, member, github):
    client.force_login(member(Repository.objects.create(full_name="acme/old"), Role.ADMINISTRATOR))
    assert (list_them(client).status_code, tick(client, "acme/app").status_code, github.requests) == (403, 403, [])
