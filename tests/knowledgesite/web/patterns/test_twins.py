"""Rejecting and snoozing a request that is open in several repositories."""

import pytest
from django.urls import reverse

from feedback.models import Membership, Pattern, Repository, Role
from promotions.decisions import elsewhere, service
from promotions.inbox import twins_elsewhere
from promotions.models import Promotion
from promotions.states import State
from tests.builders import CHOICE, LEAD, TRANSLATE, asked, imported, promotion_of

pytestmark = pytest.mark.django_db

ROLES = {"source": Role.MAINTAINER, "twin": Role.MAINTAINER, "decided": Role.MAINTAINER, "viewed": Role.VIEWER}
FORMS = {"reject": ({"why": "Nightjar forbids it."}, State.REJECTED), "snooze": ({"days": 7}, State.SNOOZED)}


@pytest.fixture
def patterns(client, django_user_model, replayed):
    def build():
        for name in ROLES:
            imported(asked(TRANSLATE[:5]), name=f"acme/{name}")
        return imported(asked(TRANSLATE[:5]), name="acme/hidden")

    replayed(build)
    user = django_user_model.objects.create_user("maintainer")
    client.force_login(user)
    found = {name: Pattern.objects.get(repository__full_name=f"acme/{name}") for name in (*ROLES, "hidden")}
    for name, role in ROLES.items():
        Membership.objects.create(repository=found[name].repository, user=user, role=role)
    service.approve(found["decided"], CHOICE, LEAD)
    return found


def decide(client, pattern, action, *, is_bulk=False, **data):
    address = reverse("bulk") if is_bulk else reverse("decide", args=[pattern.pk, action])
    return client.post(address, FORMS[action][0] | {"pattern": pattern.pk} | data, follow=True)


def states():
    return dict(Promotion.objects.values_list("repository__full_name", "state"))


@pytest.mark.parametrize("is_bulk", [False, True])
@pytest.mark.parametrize("action", FORMS)
def test_it_reaches_undecided_twins_where_the_user_may_decide(client, patterns, action, is_bulk):
    page = decide(client, patterns["source"], action, is_bulk=is_bulk, elsewhere=action).text
    state = FORMS[action][1]
    assert states() == {"acme/source": state, "acme/twin": state, "acme/decided": State.APPROVED}
    assert f"Also {state} in acme/twin." in page


def test_unasked_it_stays_in_one_repository_and_the_twin_says_what_happened_there(client, patterns):
    decide(client, patterns["source"], "reject", is_bulk=True, elsewhere="snooze")
    assert states() == {"acme/source": State.REJECTED, "acme/decided": State.APPROVED}
    page = client.get(reverse("inbox"), {"repo": "acme/twin"}).text
    for chip in ("Also in acme/viewed", "Approved in acme/decided", "Rejected in acme/source"):
        assert chip in page
    assert "acme/hidden" not in page
    groups = twins_elsewhere([patterns["twin"]], Repository.objects.all())[patterns["twin"].pk]
    assert {each for group in groups for each in group.repositories} == set(
        Repository.objects.exclude(full_name="acme/twin")
    )


def test_a_reason_leaves_a_public_repository_only(client, patterns):
    for is_private, reason in ((True, elsewhere.PRIVATE_REASON), (False, "Nightjar forbids it.")):
        Repository.objects.update(is_private=is_private)
        version = Promotion.objects.filter(pattern=patterns["source"]).values_list("version", flat=True).first()
        decide(client, patterns["source"], "reject", elsewhere="reject", version=version or 0)
        assert promotion_of(patterns["twin"]).rejection_reason == reason
        for name in ("source", "twin"):
            service.undo(patterns[name], LEAD)


def test_a_twin_that_was_decided_meanwhile_is_left_alone(patterns):
    source, twin = patterns["source"], patterns["twin"]
    twins = elsewhere.undecided_twins(source, Repository.objects.named("acme/twin"))
    service.discuss(twin, CHOICE, LEAD)
    problems = elsewhere.reject_twins(twins, source.repository, "No.", LEAD)
    assert "lead put it up for discussion" in problems[twin.repository]
    assert promotion_of(twin).state == State.DISCUSSING
