from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import pytest
from django.contrib.auth import get_user
from django.core.exceptions import ValidationError
from django.db import connection

from feedback.actors import COMMAND_LINE
from feedback.models import AuditEvent, Role
from knowledgesite.accounts import access
from knowledgesite.accounts.invitations import invite
from knowledgesite.accounts.links import create_link
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens import service as tokens


def events():
    return list(AuditEvent.objects.order_by("pk").values_list("action", "detail"))


def test_an_administrator_adds_changes_and_removes_a_member(client_of, member, app, vault):
    client, colleague = client_of(member(app, Role.ADMINISTRATOR)), member(vault, username="colleague")
    page = f"/accounts/members/{app.pk}/"
    assert "colleague</strong>" not in client.get(page).text
    client.post(page, {"user": "Colleague", "role": Role.VIEWER})
    assert app.allows(colleague, Role.VIEWER)
    assert not app.allows(colleague, Role.MAINTAINER)
    client.post(f"{page}{colleague.pk}/", {"role": Role.MAINTAINER})
    assert app.allows(colleague, Role.MAINTAINER)
    client.post(f"{page}{colleague.pk}/", {"remove": "confirmed"})
    assert "no longer a member" in client.post(f"{page}{colleague.pk}/", {"role": Role.VIEWER}, follow=True).text
    assert colleague.memberships.get().repository == vault
    assert events() == [
        ("added a member", "colleague as viewer"),
        ("changed a role", "colleague: from viewer to maintainer"),
        ("removed a member", "colleague"),
    ]


@pytest.mark.parametrize(
    ("name", "role", "reason"),
    [("nobody", 1, "No active account"), ("maintainer", 1, "a member already"), ("owner", 4, "valid choice")],
)
def test_a_refused_member_is_explained(client_of, owner, member, app, name, role, reason):
    member(app)
    assert reason in client_of(owner).post(f"/accounts/members/{app.pk}/", {"user": name, "role": role}).text
    assert app.memberships.get().role == Role.MAINTAINER


def test_a_stale_form_does_not_give_back_a_role_that_was_taken_away(client_of, owner, member, app):
    client, colleague, page = client_of(owner), member(app, Role.ADMINISTRATOR), f"/accounts/members/{app.pk}/"
    assert f'name="seen" value="{Role.ADMINISTRATOR}"' in client.get(page).text
    for role in (Role.VIEWER, Role.ADMINISTRATOR):
        response = client.post(f"{page}{colleague.pk}/", {"role": role, "seen": Role.ADMINISTRATOR}, follow=True)
    assert "someone has changed the role" in response.text
    assert app.memberships.get(user=colleague).role == Role.VIEWER


def test_removing_a_member_or_yourself_asks_first(client_of, member, app):
    user, colleague = member(app, Role.ADMINISTRATOR), member(app, Role.VIEWER)
    for person, name in ((colleague, "viewer"), (user, "yourself")):
        asked = client_of(user).post(f"/accounts/members/{app.pk}/{person.pk}/", {"remove": "", "role": Role.VIEWER})
        assert f"Remove {name} from acme/app?" in asked.text
    assert set(app.memberships.values_list("role", flat=True)) == {Role.ADMINISTRATOR, Role.VIEWER}


def test_an_administrator_who_steps_down_lands_on_a_page_that_they_may_see(client_of, member, app):
    user = member(app, Role.ADMINISTRATOR)
    response = client_of(user).post(f"/accounts/members/{app.pk}/{user.pk}/", {"remove": "confirmed"}, follow=True)
    assert (response.status_code, response.redirect_chain) == (200, [("/repositories/", 302)])


def test_deactivating_ends_sessions_links_and_tokens_for_good(client, client_of, owner, member, app):
    user = member(app, Role.ADMINISTRATOR)
    session, links = client_of(user), [create_link(user), invite(user, "a colleague", Role.VIEWER, [app])]
    token = tokens.issue(user, "script", can_write=True)
    manager, password = client_of(owner), {"username": user.username, "password": "a long password"}
    manager.post(f"/accounts/users/{user.pk}/", {"change": "deactivate"})
    assert client.post("/accounts/sign-in/", password).status_code == 200
    manager.post(f"/accounts/users/{user.pk}/", {"change": "reactivate"})
    assert get_user(session).is_anonymous
    assert tokens.use(token) is None
    assert [client.get(link).status_code for link in links] == [410, 410]
    assert client.post("/accounts/sign-in/", password).status_code == 302


@pytest.mark.parametrize("change", ["deactivate", "remove_administrator"])
def test_the_last_administrator_stays(client_of, owner, member, app, change):
    User.objects.create_superuser("former", is_active=False)
    client = client_of(owner)
    assert "last administrator" in client.post(f"/accounts/users/{owner.pk}/", {"change": change}, follow=True).text
    client.post(f"/accounts/users/{member(app).pk}/", {"change": "make_administrator"})
    client.post(f"/accounts/users/{owner.pk}/", {"change": change})
    assert User.objects.get(is_superuser=True, is_active=True).username == "maintainer"


def test_two_administrators_cannot_remove_each_other_at_once(transactional_db, owner):
    both, together = [owner, User.objects.create_superuser("second")], Barrier(2)

    def remove(user):
        connection.ensure_connection()
        together.wait()
        with suppress(ValidationError):
            access.remove_administrator(COMMAND_LINE, user)
        connection.close()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(remove, both))
    assert User.objects.filter(is_superuser=True).count() == 1


def test_the_installations_administrator_makes_a_sign_in_link(client, client_of, owner, member, app):
    user = member(app)
    client.post(client_of(owner).post(f"/accounts/users/{user.pk}/link/").context["address"])
    assert get_user(client) == user
    assert events()[0] == ("created a sign-in link", "maintainer")


def test_users_are_listed_and_searched(client_of, owner, member, app):
    member(app), member(app, Role.VIEWER)
    response = client_of(owner).get("/accounts/users/?q=VIEW")
    assert [user.username for user in response.context["page"]] == ["viewer"]
    assert "acme/app</a> viewer" in response.text


@pytest.mark.parametrize("page", ["users", "members/{}", "invitations", "audit-log"])
def test_queries_do_not_grow_with_the_team(client_of, owner, member, app, page, django_assert_max_num_queries):
    client = client_of(owner)

    def queries_with_more(names):
        for name in names:
            member(app, username=name)
            invite(owner, name, Role.VIEWER, [app])
        with django_assert_max_num_queries(20) as captured:
            assert client.get(f"/accounts/{page.format(app.pk)}/").status_code == 200
        return len(captured)

    assert queries_with_more("a") == queries_with_more("bcdef")
