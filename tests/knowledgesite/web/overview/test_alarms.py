import re
from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.models import Connection, Heartbeat, Repository, Schedule
from feedback.scheduling import beat


def minutes_ago(minutes):
    return None if minutes is None else timezone.now() - timedelta(minutes=minutes)


def connected(synced_minutes_ago, name="acme/app", poll_minutes=5, **fields):
    repository = Repository.objects.create(full_name=name, poll_minutes=poll_minutes)
    Connection.objects.create(repository=repository, synced_at=minutes_ago(synced_minutes_ago), **fields)
    return repository


@pytest.mark.parametrize(
    ("minutes", "fields", "label"),
    [
        (1, {}, "Up to date"),
        (6, {"error": "GitHub is down.", "failures": 1}, "Incomplete"),
        (60, {"error": "GitHub is down.", "failures": 6}, "Stalled"),
        (60, {}, "Stalled"),
        (60, {"poll_minutes": 120}, "Up to date"),
        (None, {}, "Reading"),
        (None, {"error": "The token was refused.", "failures": 1}, "Stalled"),
    ],
)
@pytest.mark.parametrize("address", ["/", "/?wall=1"])
def test_only_a_stalled_sync_raises_the_alarm(admin_client, address, minutes, fields, label):
    connected(minutes, **fields)
    response = admin_client.get(address)
    assert ("numbers may be too low" in response.text) == (label in ("Incomplete", "Reading"))
    assert ("Synced <time" in response.text) == (label in ("Up to date", "Incomplete"))
    assert ("acme/app</a> has stalled" in response.text) == (label == "Stalled")


def test_the_alarm_says_when_the_sync_last_finished(admin_client):
    connected(60)
    assert re.search(r"It last finished on \d+ \w+ \d{4}, \d\d:\d\d\.\s", admin_client.get("/").text)


def test_a_failing_pipeline_raises_it_with_its_cause(admin_client):
    connected(1)
    Schedule.objects.create(
        repository=Repository.objects.create(full_name="acme/zoo"), error="It failed with KeyError."
    )
    response = admin_client.get("/")
    assert "acme/zoo</a> is failing" in response.text
    assert "It failed with KeyError." in response.text


def test_a_poll_brings_an_alarm_once_and_takes_it_away(admin_client):
    def poll(shown):
        return admin_client.get("/", headers={"HX-Request": "true", "HX-Target": "alarms", "Alarms-Shown": shown})

    connected(1)
    beat("outbox")
    calm = admin_client.get("/").context["alarms_digest"]
    assert poll(calm).status_code == 204
    Heartbeat.objects.update(seen_at=minutes_ago(10))
    alarmed = poll(calm)
    assert "Background work has stalled" in alarmed.text
    assert poll(alarmed.context["alarms_digest"]).status_code == 204
    beat("outbox")
    cleared = poll(alarmed.context["alarms_digest"])
    assert (cleared.status_code, "stalled" in cleared.text) == (200, False)
