import gzip
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from feedback.models import Heartbeat, Repository, Schedule, UploadChunk
from knowledgesite import tasks
from promotions.impact.service import impact_of
from promotions.impact.statistics import Verdict, pool
from promotions.states import State
from tests.builders import TRANSLATE, ask_on_github, asked, imported, rest_export

pytestmark = pytest.mark.django_db

SETTINGS = {
    "enabled": "on",
    "threshold": 5,
    "categories": ["style"],
    "discussion_category": "Loreli",
    "poll_minutes": 5,
    "approve_via": "issue",
}


def connect(client, name="acme/app", token="standin"):
    return client.post(reverse("connect"), {"name": name, "token": token, "depth": "365"}, follow=True)


def test_connecting_checks_the_token_and_stores_it_encrypted(admin_client, github):
    github.add_repository("acme/app")
    page = connect(admin_client, "https://github.com/acme/app.git").text
    assert "What standin may do" in page
    assert "New category" in page
    assert "standin" not in Repository.objects.get().connection.encrypted_token


@pytest.mark.parametrize(
    ("name", "token", "error"),
    [("acme/app", "wrong-secret", "token"), ("acme/other", "standin", "acme/other"), ("app", "standin", "OWNER/NAME")],
)
def test_a_failed_connection_says_why_and_stores_nothing(admin_client, github, name, token, error):
    github.add_repository("acme/app")
    response = connect(admin_client, name, token)
    assert error in str(response.context["form"].errors)
    assert "wrong-secret" not in response.text
    assert not Repository.objects.exists()


def test_a_sync_that_fails_halfway_shows_patterns_and_says_incomplete(admin_client, github):
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    for number in range(60):
        remote.add_pull(f"Older {number}", at=timezone.now() - timedelta(days=9))
    ask_on_github(remote, TRANSLATE[:5])
    failure = github.faults.status(401, operation="Pulls", skip=1, times=None)
    connect(admin_client)
    repository = Repository.objects.get()
    tasks.advance_repository(repository.pk)
    page = admin_client.get(reverse("inbox")).text
    assert "Incomplete." in page
    assert "tr()" in page
    failure.release()
    admin_client.post(reverse("sync_now", args=[repository.pk]))
    tasks.advance_repository(repository.pk)
    assert "Incomplete." not in admin_client.get(reverse("inbox")).text
    assert repository.pulls.count() == 65


def test_a_rate_limit_reschedules_the_task(admin_client, github):
    github.add_repository("acme/app")
    connect(admin_client)
    github.faults.rate_limit(403, seconds=1800)
    for _ in range(2):
        github.requests.clear()
        tasks.advance_repository(Repository.objects.get().pk)
    assert github.requests == []
    assert Schedule.objects.get().due_at > timezone.now() + timedelta(minutes=25)


def test_an_upload_is_imported_and_reports_what_it_skipped(admin_client):
    export = SimpleUploadedFile("comments.json.gz", gzip.compress(json.dumps(rest_export(TRANSLATE[:5])).encode()))
    files = [export, SimpleUploadedFile("notes.txt", b"Hello")]
    admin_client.post(reverse("upload"), {"name": "acme/app", "exports": files})
    repository = Repository.objects.get()
    tasks.advance_repository(repository.pk)
    page = admin_client.get(repository.get_absolute_url()).text
    assert "Read 5 comments; 5 new or changed." in page
    assert "notes.txt: skipped because it is not JSON." in page
    assert (repository.patterns.get().pr_count, UploadChunk.objects.count(), Schedule.objects.get().due_at) == (
        5,
        0,
        None,
    )


def test_an_upload_under_a_former_name_goes_to_the_renamed_repository(admin_client):
    renamed = Repository.objects.create(full_name="acme/new", former_names=["acme/app"])
    export = SimpleUploadedFile("comments.json", json.dumps(rest_export(TRANSLATE[:5])).encode())
    admin_client.post(reverse("upload"), {"name": "Acme/App", "exports": [export]})
    tasks.advance_repository(renamed.pk)
    assert Repository.objects.get().comments.count() == 5


def test_settings_are_saved_audited_and_yield_to_the_file(admin_client):
    repository = imported(asked(TRANSLATE[:3]), file_settings={"threshold": 3})
    data = SETTINGS | {
        "threshold": 9,
        "auto_propose_per_day": 3,
        "trusted_logins": "@agent[bot], lead",
        "post_markers": "on",
    }
    page = admin_client.post(reverse("repository_settings", args=[repository.pk]), data, follow=True).text
    repository.refresh_from_db()
    assert (repository.threshold, repository.trusted_logins, repository.post_markers) == (
        5,
        ["agent[bot]", "lead"],
        True,
    )
    assert "Set by loreli.yml on the default branch" in page
    assert "trusted_logins" in repository.audit_events.get().detail


def test_removal_needs_the_name(admin_client):
    repository = imported(asked(TRANSLATE[:5]))
    admin_client.post(reverse("remove_repository", args=[repository.pk]), {"name": "acme"})
    assert Repository.objects.exists()
    admin_client.post(reverse("remove_repository", args=[repository.pk]), {"name": "acme/app"})
    assert not Repository.objects.exists()


def test_a_silent_worker_is_announced(admin_client):
    tasks.tick()
    assert "has stalled" not in admin_client.get(reverse("inbox")).text
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(minutes=3))
    assert "Background work has stalled" in admin_client.get(reverse("inbox")).text


def test_the_sample_is_labelled_and_shows_a_rule_in_each_state(admin_client):
    assert "This sample is made up" in admin_client.post(reverse("sample"), follow=True).text
    sample = Repository.objects.get()
    tasks.advance_repository(sample.pk)
    assert sample.schedule.error == ""
    assert set(sample.promotions.values_list("state", flat=True)) == set(State) - {State.UNDECIDED, State.DROPPED}
    assert set(sample.promotions.values_list("verdict", flat=True)) >= set(Verdict)
    assert len(admin_client.get(reverse("inbox")).context["rows"]) >= 8
    pooled = pool([impact_of(rule) for rule in sample.promotions.exclude(landed_at=None)])
    assert pooled.rules > 1
    assert admin_client.get(reverse("rules")).context["pooled"] == pooled
    for promotion in sample.promotions.all():
        assert promotion.get_state_display() in admin_client.get(promotion.get_absolute_url()).text


def test_a_stale_settings_page_saves_only_its_own_changes_and_asks_before_replacing_a_colleagues(admin_client):
    repository = imported([], threshold=5, poll_minutes=5, categories=["style"])
    address = reverse("repository_settings", args=[repository.pk])
    seen = admin_client.get(repository.get_absolute_url()).context["form"]["seen"].value()
    opened = SETTINGS | {"auto_propose_per_day": 3, "seen": seen}

    def stored():
        repository.refresh_from_db()
        return repository.threshold, repository.poll_minutes, repository.post_markers

    admin_client.post(address, opened | {"threshold": 9, "post_markers": "on"})
    admin_client.post(address, opened | {"poll_minutes": 30})
    assert stored() == (9, 30, True)
    refused = admin_client.post(address, opened | {"threshold": 4})
    assert ("meanwhile set this to “9”" in refused.text, stored()) == (True, (9, 30, True))
    admin_client.post(address, opened | {"threshold": 4, "seen": refused.context["form"]["seen"].value()})
    assert stored() == (4, 30, True)


@pytest.mark.parametrize(("depth", "offered"), [("90", ["same", "365", "1095", "all"]), ("all", ["same"])])
def test_changing_the_token_keeps_the_depth(admin_client, github, depth, offered):
    github.add_repository("acme/app")
    data = {"name": "acme/app", "token": "standin"}
    admin_client.post(reverse("connect"), data | {"depth": depth})
    since = Repository.objects.get().connection.since
    address = reverse("connect") + "?name=acme/app"
    field = admin_client.get(address).context["form"]["depth"]
    assert [key for key, _ in field.field.choices] == offered
    assert admin_client.post(address, data | {"depth": field.value()}).status_code == 302
    assert Repository.objects.get().connection.since == since
