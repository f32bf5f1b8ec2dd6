import pytest
from django.contrib.auth import get_user
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from feedback.models import AuditEvent, Membership, Role
from knowledgesite.accounts.invitations import Gone, accept, invite
from knowledgesite.accounts.models import Invitation, User

PAGE = "/accounts/invitation/"
ACCOUNT = {"username": "newcomer", "password1": "a long password", "password2": "a long password"}


@pytest.fixture
def administrator(member, app):
    return member(app, Role.ADMINISTRATOR)


def roles(user):
    return dict(user.memberships.values_list("repository__full_name", "role"))


def test_a_new_user_gets_the_role_in_each_repository_once(client, client_of, owner, app, vault):
    form = {"invitee": "a colleague", "role": Role.MAINTAINER, "repositories": [app.pk, vault.pk]}
    link = client_of(owner).post("/accounts/invitations/", form).context["address"]
    rival = Client()
    rival.get(link)
    assert "acme/app, acme/vault" in client.get(link, follow=True).text
    client.post(PAGE, ACCOUNT | {"is_superuser": "1", "role": Role.ADMINISTRATOR})
    assert roles(get_user(client)) == {"acme/app": Role.MAINTAINER, "acme/vault": Role.MAINTAINER}
    assert not get_user(client).is_superuser
    assert rival.post(PAGE, ACCOUNT | {"username": "rival"}).status_code == 410
    assert Client().get(link).status_code == 410
    assert not User.objects.filter(username="rival").exists()
    assert AuditEvent.objects.filter(action="accepted an invitation", actor="newcomer").count() == 2


def test_of_two_who_accept_at_once_one_wins(owner, app, vault, member):
    invite(owner, "a colleague", Role.VIEWER, [app])
    first, second = Invitation.objects.get(), Invitation.objects.get()
    accept(first, member(vault, username="first"))
    with pytest.raises(Gone):
        accept(second, member(vault, username="second"))
    assert app.memberships.get().user.username == "first"


def test_a_signed_in_user_gains_and_never_loses(client_of, owner, administrator, app, vault):
    Membership.objects.create(repository=vault, user=administrator, role=Role.VIEWER)
    client = client_of(administrator)
    client.get(invite(owner, "a colleague", Role.MAINTAINER, [app, vault]), follow=True)
    assert roles(administrator)["acme/vault"] == Role.VIEWER
    client.post(PAGE)
    assert roles(administrator) == {"acme/app": Role.ADMINISTRATOR, "acme/vault": Role.MAINTAINER}


def test_signing_in_on_the_way_keeps_the_token_out_of_every_address(client, owner, administrator, vault):
    link = invite(owner, "a colleague", Role.VIEWER, [vault])
    token = link.split("/")[-2]
    assert client.get(link).url == PAGE
    assert token not in client.get(PAGE).text + str(Invitation.objects.values().get()) + str(client.session.items())
    client.post("/accounts/sign-in/", {"username": "administrator", "password": "a long password", "next": PAGE})
    client.post(PAGE)
    assert roles(administrator)["acme/vault"] == Role.VIEWER


def test_a_taken_name_does_not_use_it_up(client, owner, app):
    client.get(invite(owner, "a colleague", Role.VIEWER, [app]))
    assert "already exists" in client.post(PAGE, ACCOUNT | {"username": "OWNER"}).text
    assert client.post(PAGE, ACCOUNT).status_code == 302


@pytest.mark.parametrize("role_there", [None, Role.MAINTAINER])
def test_an_administrator_cannot_invite_beyond_their_repositories(client_of, administrator, app, vault, role_there):
    if role_there:
        Membership.objects.create(repository=vault, user=administrator, role=role_there)
    form = {"invitee": "a colleague", "role": Role.VIEWER, "repositories": [app.pk, vault.pk]}
    assert "that you administer" in client_of(administrator).post("/accounts/invitations/", form).text
    with pytest.raises(PermissionDenied):
        invite(administrator, "a colleague", Role.VIEWER, [app, vault])
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: Invitation.objects.update(expires_at=timezone.now()),
        lambda: Membership.objects.update(role=Role.MAINTAINER),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["expired", "author demoted", "author deactivated"],
)
def test_a_spoilt_invitation_creates_nothing(client, administrator, app, spoil):
    client.get(invite(administrator, "a colleague", Role.VIEWER, [app]))
    spoil()
    assert client.post(PAGE, ACCOUNT).status_code == 410
    assert list(User.objects.all()) == [administrator]


def test_revoking(client, client_of, administrator, app):
    link = invite(administrator, "a colleague", Role.VIEWER, [app])
    client_of(administrator).post(f"/accounts/invitations/{Invitation.objects.get().pk}/revoke/")
    assert client.get(link).status_code == 410


def test_an_administrator_sees_and_revokes_only_their_part(client, client_of, owner, administrator, app, vault):
    invite(owner, "somebody else", Role.VIEWER, [vault])
    link = invite(owner, "a colleague", Role.VIEWER, [app, vault])
    page = client_of(administrator).get("/accounts/invitations/").text
    assert ["a colleague" in page, "somebody else" in page, "vault" in page] == [True, False, False]
    for invitation in Invitation.objects.all():
        client_of(administrator).post(f"/accounts/invitations/{invitation.pk}/revoke/")
    assert Invitation.objects.count() == 2
    client.get(link)
    client.post(PAGE, ACCOUNT)
    assert roles(get_user(client)) == {"acme/vault": Role.VIEWER}
