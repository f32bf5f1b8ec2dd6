from datetime import UTC, datetime

import pytest

from feedback.actors import COMMAND_LINE, PRECEDENT, audit
from feedback.models import AuditEvent, Membership, Role

PAGE = "/accounts/audit-log/"


@pytest.fixture(autouse=True)
def _events(app, vault):
    audit(COMMAND_LINE, "approved", "<b>in app</b>", app)
    AuditEvent.objects.update(created_at=datetime(2026, 3, 1, 23, 59, tzinfo=UTC))
    audit(PRECEDENT, "rejected", "in vault", vault)
    audit(COMMAND_LINE, "deactivated a user", "former")


def actions(client, query=""):
    return [event.action for event in client.get(f"{PAGE}?{query}").context["page"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["deactivated a user", "rejected", "approved"]),
        ("repo=acme/vault", ["rejected"]),
        ("action=approved", ["approved"]),
        ("q=precedent", ["rejected"]),
        ("q=FORMER", ["deactivated a user"]),
        ("q=Deactivated", ["deactivated a user"]),
        ("q=precedent+rejected+vault", ["rejected"]),
        ("q=precedent+approved", []),
        ("since=2026-03-01&until=2026-03-01", ["approved"]),
        ("until=2026-02-28", []),
    ],
)
def test_the_installations_administrator_sees_and_filters_everything(client_of, owner, query, expected):
    assert actions(client_of(owner), query) == expected


def test_a_repositorys_administrator_sees_only_theirs(client_of, member, app, vault):
    user = member(app, Role.ADMINISTRATOR)
    Membership.objects.create(repository=vault, user=user, role=Role.MAINTAINER)
    client = client_of(user)
    assert (actions(client), actions(client, "repo=acme/vault")) == (["approved"], [])
    assert list(client.get(PAGE).context["actions"]) == ["approved"]


def test_a_detail_stays_text(client_of, owner):
    assert "&lt;b&gt;in app" in client_of(owner).get(PAGE).text


def test_a_wrong_date_is_explained(client_of, owner):
    assert "From: Enter a valid date." in client_of(owner).get(f"{PAGE}?since=soon").text


def test_pages_keep_the_filter(client_of, owner, app):
    for _ in range(50):
        audit(COMMAND_LINE, "approved", "", app)
    assert "?action=approved&amp;page=2" in client_of(owner).get(f"{PAGE}?action=approved").text
    assert actions(client_of(owner), "action=approved&page=2") == ["approved"]
