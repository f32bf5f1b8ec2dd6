import pytest
from django.core.management import CommandError, call_command

from feedback.collect.connect import connect
from feedback.models import Comment, Marker, Repository
from feedback.scheduling import Busy, lease
from knowledgesite import removal, tasks
from knowledgesite.pipeline import Run
from promotions.decisions.service import approve
from tests.builders import CHOICE, LEAD, LOGGER, TRANSLATE, advance, ask_on_github, asked, imported, send_now

pytestmark = pytest.mark.django_db


def test_a_removed_repository_is_gone_at_once_and_its_name_is_free(admin_client, github):
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:5])
    repository = connect("acme/app", "standin")
    advance(repository)
    pattern = repository.patterns.get()
    approve(pattern, CHOICE, LEAD)
    github.requests.clear()

    removal.remove_repository(repository, LEAD)

    send_now(repository)
    tasks.advance_repository(repository.pk)
    assert (github.requests, Marker.objects.count()) == ([], 5)
    for page in ("/", "/repositories/", "/inbox/", "/promotions/", "/feedback/", "/outcomes/"):
        assert "acme/app" not in admin_client.get(page).text
    for address in (repository.get_absolute_url(), f"/patterns/{pattern.pk}/"):
        assert admin_client.get(address).status_code == 404
    with pytest.raises(CommandError, match="No pattern has the id"):
        call_command("promote", pattern.pk, target="agents")

    again = connect("acme/app", "standin")
    advance(again)
    tasks.delete_removed()
    assert again.pk != repository.pk
    assert (Repository.including_removed.get(), Marker.objects.count(), again.patterns.count()) == (again, 5, 1)


def test_rows_are_deleted_a_batch_at_a_time(monkeypatch):
    monkeypatch.setattr(removal, "BATCH", 2)
    removal.remove_repository(imported(asked(LOGGER)), LEAD)
    removal.delete_removed_rows(budget_seconds=0)
    assert (Marker.objects.count(), Comment.objects.count()) == (4, 6)
    removal.delete_removed_rows(budget_seconds=60)
    assert not Repository.including_removed.exists()


def test_a_run_stops_at_the_next_stage_after_the_removal():
    repository = imported(asked(LOGGER[:1]))
    with lease(repository) as schedule, pytest.raises(Busy, match="was removed"):
        Run(repository, schedule, lambda stage: removal.remove_repository(repository, LEAD)).advance()
