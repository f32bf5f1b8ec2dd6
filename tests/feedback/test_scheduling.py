from datetime import timedelta

import pytest
from django.utils import timezone

from feedback import scheduling
from feedback.models import Repository, Schedule
from tests.servers import wait_until

pytestmark = pytest.mark.django_db


@pytest.fixture
def repository():
    repository = Repository.objects.create(full_name="acme/app")
    scheduling.run_soon(repository)
    return repository


def test_a_lease_keeps_others_out_until_it_is_given_back(repository):
    with scheduling.lease(repository) as ours:
        with pytest.raises(scheduling.Busy, match="acme/app"), scheduling.lease(repository):
            pass
        assert ours.exists()
        assert not scheduling.due().exists()
    assert scheduling.due().exists()


def test_a_holder_that_died_on_this_machine_is_replaced_at_once(repository, settings):
    Schedule.objects.update(lease="dead", leased_until=timezone.now() + timedelta(hours=1))
    left_behind = settings.PRECEDENT_HOME / "leases" / "dead"
    left_behind.parent.mkdir(exist_ok=True)
    left_behind.touch()

    with scheduling.lease(repository) as ours:
        assert ours.exists()
    assert not list(left_behind.parent.iterdir())


def test_a_holder_on_another_machine_is_replaced_once_its_lease_ends(repository):
    Schedule.objects.update(lease="elsewhere", leased_until=timezone.now() + timedelta(hours=1))
    scheduling.release_dead_leases()
    assert not scheduling.due().exists()

    Schedule.objects.update(leased_until=timezone.now())
    with scheduling.lease(repository) as ours:
        assert ours.exists()


def test_a_holder_that_was_replaced_leaves_its_successor_alone(repository):
    with scheduling.lease(repository) as ours:
        Schedule.objects.update(lease="successor")
        assert not ours.exists()
    assert Schedule.objects.get().lease == "successor"


@pytest.mark.django_db(transaction=True)
def test_a_lease_is_renewed_while_its_holder_lives(repository, monkeypatch):
    monkeypatch.setattr(scheduling, "RENEW_SECONDS", 0.05)
    with scheduling.lease(repository) as ours:
        first_end = ours.get().leased_until
        assert wait_until(lambda: ours.filter(leased_until__gt=first_end).exists(), "a renewal")
