import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from feedback.collect import store
from feedback.collect.connect import connect
from feedback.models import Repository, Upload, UploadChunk
from knowledgesite import tasks
from tests.builders import TRANSLATE, ask_on_github, rest_export

pytestmark = pytest.mark.django_db


class Killed(BaseException):
    """Like a kill, it passes every handler."""


def upload(client, content):
    client.post(reverse("upload"), {"name": "acme/app", "exports": [SimpleUploadedFile("a.json", content.encode())]})
    return Repository.objects.get()


def cancel(client, repository):
    return client.post(reverse("cancel_upload", args=[repository.pk]), {"upload": Upload.objects.get().pk}, follow=True)


@pytest.mark.parametrize(("error", "deaths"), [(MemoryError, 0), (Killed, 2)])
def test_an_upload_that_always_fails_does_not_stop_the_polls(admin_client, github, monkeypatch, error, deaths):
    def fail(*arguments):
        raise error

    ask_on_github(github.add_repository("acme/app"), TRANSLATE[:2])
    connect("acme/app", "standin")
    repository = upload(admin_client, "[]")
    monkeypatch.setattr("feedback.collect.uploads.read_for", fail)
    for _ in range(deaths):
        with pytest.raises(Killed):
            tasks.advance_repository(repository.pk)
    tasks.advance_repository(repository.pk)
    assert (repository.pulls.count(), UploadChunk.objects.count()) == (2, 0)
    assert "The import broke off twice." in admin_client.get(repository.get_absolute_url()).text


def test_a_repository_is_labelled_imported_only_after_an_upload_that_worked(admin_client):
    for content, is_imported in (("Hello", False), (json.dumps(rest_export(TRANSLATE[:1])), True)):
        repository = upload(admin_client, content)
        tasks.advance_repository(repository.pk)
        for address in (repository.get_absolute_url(), reverse("repositories")):
            assert (">Imported<" in admin_client.get(address).text) == is_imported


def test_a_waiting_upload_can_be_cancelled(admin_client):
    repository = upload(admin_client, json.dumps(rest_export(TRANSLATE)))
    assert reverse("cancel_upload", args=[repository.pk]) in admin_client.get(repository.get_absolute_url()).text
    assert "Cancelled." in cancel(admin_client, repository).text
    tasks.advance_repository(repository.pk)
    assert (repository.comments.count(), UploadChunk.objects.count()) == (0, 0)
    assert "already finished" in cancel(admin_client, repository).text


def test_a_running_upload_stops_when_it_is_cancelled(admin_client, monkeypatch):
    repository = upload(admin_client, json.dumps(rest_export(["Done."] * 600)))
    mark = store._mark_unclassified
    monkeypatch.setattr(store, "_mark_unclassified", lambda *both: (mark(*both), cancel(admin_client, repository)))
    tasks.advance_repository(repository.pk)
    assert 0 < repository.comments.count() < 600
    assert Upload.objects.get().summary.startswith("Cancelled.")
