from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.auth import get_user
from django.test import Client

from feedback.models import Role
from knowledgesite.accounts.invitations import invite
from knowledgesite.accounts.membership import web_address
from knowledgesite.accounts.models import User


def authorize(client, **form):
    """Returns the address to which GitHub sends the browser back."""
    address = client.post("/accounts/github/", form).context["address"]
    return requests.get(address, allow_redirects=False, timeout=30).headers["Location"]


def through_github(client, **form):
    return client.get(authorize(client, **form))


def test_it_is_off_until_it_is_set_up(client, owner):
    assert "GitHub" not in client.get("/accounts/sign-in/").text
    assert client.post("/accounts/github/").status_code == 404
    assert client.get("/accounts/github/callback/?code=1&state=2").status_code == 404


def test_a_member_gets_an_account_that_sees_nothing_yet(client, oauth, app):
    assert through_github(client, next="/rules/").url == "/rules/"
    user = get_user(client)
    assert (user.username, user.is_superuser, user.has_usable_password()) == ("contributor", False, False)
    assert client.get(app.get_absolute_url()).status_code == 404
    assert not SocialToken.objects.exists()


def test_the_account_follows_the_id_and_not_the_login(client, oauth):
    through_github(client)
    first = get_user(client)
    oauth.profile["login"] = "renamed"
    through_github(renamed := Client())
    oauth.profile |= {"id": 8, "login": "contributor"}
    through_github(namesake := Client())
    assert get_user(renamed) == first
    assert get_user(namesake).username == "contributor-github"


def test_the_same_id_on_another_server_is_another_person(client, oauth, owner):
    SocialAccount.objects.create(user=owner, provider="github.com", uid="7")
    through_github(client)
    assert get_user(client).username == "contributor"


def test_a_local_account_of_the_same_name_and_email_is_not_taken_over(client, oauth, owner):
    User.objects.filter(pk=owner.pk).update(email=oauth.profile["email"])
    oauth.profile["login"] = "Owner"
    through_github(client)
    assert (get_user(client).username, get_user(client).is_superuser) == ("Owner-github", False)


@pytest.mark.parametrize(
    ("membership", "status", "reason"),
    [
        (404, 403, "not an active member"),
        ({"state": "pending", "role": "member"}, 403, "not an active member"),
        ({"state": "active", "role": "billing_manager"}, 403, "not an active member"),
        (403, 403, "has to approve this app"),
        (500, 502, "could not confirm"),
    ],
)
@pytest.mark.parametrize("has_account", [False, True])
def test_membership_is_checked_at_each_sign_in(client, oauth, membership, status, reason, has_account):
    if has_account:
        through_github(Client())
    oauth.memberships = {"acme": membership, "elsewhere": {"state": "active", "role": "admin"}}
    response = through_github(client)
    assert response.status_code == status
    assert reason in response.text
    assert get_user(client).is_anonymous
    assert User.objects.filter(username="contributor").exists() == has_account


def test_one_organisation_that_does_not_answer_keeps_out_nobody_from_another(client, oauth):
    oauth.memberships["acme-labs"] = 403
    through_github(client)
    assert get_user(client).is_authenticated


def test_a_deactivated_user_is_refused(client, oauth):
    through_github(Client())
    User.objects.filter(username="contributor").update(is_active=False)
    assert "deactivated" in through_github(client).text
    assert get_user(client).is_anonymous


def test_no_password_can_be_set_that_would_outlast_the_membership(client, oauth):
    through_github(client)
    client.post("/accounts/password/", {"new_password1": "another password", "new_password2": "another password"})
    client.post("/accounts/github/disconnect/")
    assert not get_user(client).has_usable_password()
    assert SocialAccount.objects.exists()


def test_a_callback_works_once_and_only_in_the_browser_that_started_it(client, oauth):
    callback, stranger = authorize(client), Client()
    assert stranger.get(callback).status_code == 400
    assert get_user(stranger).is_anonymous
    assert client.get(callback).status_code == 302
    assert client.get(callback).status_code == 400


def test_cancelling_is_explained(client, oauth):
    oauth.denies = True
    assert "You cancelled" in through_github(client).text


def test_a_wrong_secret_is_logged(client, oauth, settings, caplog):
    settings.GITHUB_OAUTH_CLIENT_SECRET = "mistyped"
    assert through_github(client).status_code == 502
    assert "bad_verification_code" in caplog.text


def test_next_cannot_lead_elsewhere(client, oauth):
    assert through_github(client, next="https://example.com/").url == "/"


def test_the_callback_is_at_the_public_address(client, oauth, settings):
    settings.PRECEDENT_URL = "https://precedent.example.com"
    query = parse_qs(urlsplit(client.post("/accounts/github/").context["address"]).query)
    assert query["redirect_uri"] == ["https://precedent.example.com/accounts/github/callback/"]
    assert query["scope"] == ["read:org"]


def test_a_signed_in_user_can_connect_and_disconnect(client, oauth, owner, client_of):
    through_github(client_of(owner), connect="")
    through_github(client)
    assert get_user(client) == owner
    client.post("/accounts/github/disconnect/")
    through_github(later := Client())
    assert get_user(later).username == "contributor"


def test_connecting_takes_nobody_elses_identity(client, oauth, owner, client_of):
    through_github(client)
    through_github(client_of(owner), connect="")
    assert SocialAccount.objects.get().user.username == "contributor"


def test_an_invitation_survives_the_way_through_github(client, oauth, owner, app):
    client.get(invite(owner, "a colleague", Role.MAINTAINER, [app]))
    client.post(through_github(client, next="/accounts/invitation/").url)
    assert app.allows(get_user(client), Role.MAINTAINER)


@pytest.mark.parametrize(
    ("api", "web"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
        ("https://github.example.com/api/v3", "https://github.example.com"),
        ("https://api.example.com/api/v3", "https://api.example.com"),
    ],
)
def test_web_address(api, web):
    assert web_address(api) == web
