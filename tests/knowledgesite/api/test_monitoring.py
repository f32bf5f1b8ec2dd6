from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from feedback.models import Heartbeat, Schedule
from knowledgesite import tasks
from tests.builders import LOGGER, asked, imported


def health(client, **query):
    response = client.get("/healthz", query)
    return response.status_code, response.json()["database"], response.json()["background"]


def test_health_follows_the_background_work(client, repository):
    assert health(client) == (200, "ok", "starting")
    tasks.tick()
    assert client.get("/healthz").json() == {"status": "ok", "database": "ok", "background": "ok"}
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(minutes=3))
    assert health(client) == (503, "ok", "stalled")
    assert health(client, only="database") == (200, "ok", "stalled")


def test_health_notices_a_pipeline_that_leaves_work_lying(client, repository):
    long_ago = timezone.now() - timedelta(hours=1)
    Schedule.objects.update(due_at=long_ago, finished_at=long_ago)
    tasks.tick()
    assert health(client) == (503, "ok", "stalled")


@pytest.mark.django_db(transaction=True)
def test_health_when_the_database_cannot_be_opened(client, tmp_path, monkeypatch):
    connection.close()
    monkeypatch.setitem(connection.settings_dict, "NAME", f"/{tmp_path.name}/absent/database")
    assert health(client, only="database") == (503, "unreachable", "unknown")


def scrape(client):
    response = client.get("/metrics", headers={"Authorization": "Bearer for tests"})
    families = text_string_to_metric_families(response.text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_metrics_need_their_token(client, settings, admin_user):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "for tests"
    client.force_login(admin_user)
    for header in ("", "Bearer ", "Bearer wröng", "Basic for tests"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_come_from_the_database(client, settings, api, repository, pattern):
    settings.METRICS_TOKEN = "for tests"
    tasks.tick()
    with CaptureQueriesContext(connection) as queries:
        before = scrape(client)
        query_count = len(queries)
    assert before["precedent_inbox_patterns", "acme/app", "open"] == 1
    assert before["precedent_comments", "acme/app"] == repository.comments.count() > 0
    assert before["precedent_failing_channels", "acme/app"] == 0
    assert before["precedent_background_up",] == 1
    synced_at = repository.connection.synced_at.timestamp()
    assert before["precedent_last_sync_timestamp_seconds", "acme/app"] == pytest.approx(synced_at, abs=1)

    api.decide(pattern, "approve")
    imported(asked(LOGGER), "acme/tools")
    with CaptureQueriesContext(connection) as queries:
        after = scrape(client)
        assert len(queries) == query_count
    assert after["precedent_inbox_patterns", "acme/app", "open"] == 0
    assert after["precedent_promotions", "acme/app", "approved"] == 1
    assert after["precedent_unsent_writes", "acme/app", "waiting"] == 1
    assert (after["precedent_repositories",], after["precedent_comments", "acme/tools"]) == (2, 6)
