import hmac
import json
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from feedback.models import Schedule
from feedback.scheduling import lease
from knowledgesite import tasks
from knowledgesite.pipeline import Run
from tests.builders import TRANSLATE, advance, ask_on_github

SECRET = "a secret for tests"


@pytest.fixture(autouse=True)
def _secret(settings):
    settings.GITHUB_WEBHOOK_SECRET = SECRET


@pytest.fixture
def payload(repository):
    pass_time(60)
    return {"repository": {"node_id": repository.connection.node_id, "full_name": "acme/app"}}


def deliver(body, event="pull_request_review", secret=SECRET, content_type="application/json", **more):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    extra = {"HTTP_X_GITHUB_EVENT": event, "HTTP_X_HUB_SIGNATURE_256": signature, **more}
    return Client(enforce_csrf_checks=True).generic("POST", "/webhooks/github/", body, content_type, **extra)


def pass_time(seconds):
    shift = timedelta(seconds=seconds)
    Schedule.objects.update(**{name: F(name) - shift for name in ("due_at", "poll_at", "finished_at")})


def polls(github, repository):
    """Lets the worker do what is due, and tells whether it asked GitHub."""
    before = len(github.requests)
    tasks.advance_repository(repository.pk)
    return len(github.requests) > before


def test_a_delivery_brings_the_news_in(github, remote, repository, payload):
    ask_on_github(remote, TRANSLATE[5:6])
    assert not polls(github, repository)
    assert deliver(payload).status_code == 202
    assert polls(github, repository)
    assert repository.comments.filter(body=TRANSLATE[5]).exists()


def test_a_form_payload_past_djangos_own_limit(github, repository, payload):
    body = urlencode({"payload": json.dumps(payload | {"text": "é & x" + "x" * 3_000_000})}).encode()
    assert deliver(body, content_type="application/x-www-form-urlencoded").status_code == 202
    assert polls(github, repository)


def test_a_renamed_repository_is_known_by_its_node_id(github, remote, repository, payload):
    remote.rename("acme/shop")
    payload["repository"]["full_name"] = "acme/shop"
    deliver(payload, "repository")
    assert polls(github, repository)
    repository.refresh_from_db()
    assert repository.full_name == "acme/shop"


def test_a_node_id_in_the_other_format_falls_back_to_the_name(github, repository, payload):
    deliver({"repository": {"node_id": "another", "full_name": "Acme/App"}})
    assert polls(github, repository)


def test_what_triggers_nothing(github, repository, payload, settings):
    answers = [
        (deliver(payload, secret="wrong"), 403, "does not match"),
        (deliver(payload, HTTP_X_HUB_SIGNATURE_256="sha256=é"), 403, "does not match"),
        (deliver(payload, HTTP_X_HUB_SIGNATURE_256=""), 403, "no X-Hub-Signature-256"),
        (deliver(payload, "ping", secret="wrong"), 403, "does not match"),
        (deliver(payload, CONTENT_LENGTH=str(25 * 2**20 + 1)), 413, "25 MB"),
        (deliver(payload, "ping"), 200, "Pong"),
        (deliver(payload, "star"), 200, "Ignored"),
        (deliver({"repository": {"node_id": "x", "full_name": "acme/other"}}), 200, "not connected"),
        (deliver({"repository": {"node_id": ["x"], "full_name": "\0\ud800"}}), 200, "not connected"),
        (deliver({"repository": None}), 200, "not connected"),
        *((deliver(body), 400, "JSON") for body in (b"", b"[]", b"\xff", b"[" * 100_000, b"payload=", b"a=b")),
    ]
    settings.GITHUB_WEBHOOK_SECRET = ""
    answers.append((deliver(payload, secret=""), 404, "Webhooks are off"))
    for response, status, words in answers:
        assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text
    assert not polls(github, repository)


def test_a_burst_makes_one_poll_at_once_and_one_after_it(github, repository, payload):
    polled = []
    for _ in range(6):
        deliver(payload)
        polled.append(polls(github, repository))
    assert polled == [True] + [False] * 5
    pass_time(11)
    assert polls(github, repository)
    pass_time(60)
    assert not polls(github, repository)


def test_a_delivery_during_a_poll_is_not_lost(github, repository, payload):
    deliver(payload)
    with lease(repository) as schedule:
        Run(repository, schedule, lambda stage: stage == "Finding patterns" and deliver(payload)).advance()
    assert not polls(github, repository)
    pass_time(11)
    assert polls(github, repository)


@pytest.mark.parametrize("limit", ["rate_limit", "secondary_rate_limit"])
def test_a_rate_limit_is_waited_out(github, repository, payload, limit):
    getattr(github.faults, limit)(seconds=200)
    advance(repository)
    pass_time(20)
    wait_ends = Schedule.objects.get().poll_at
    assert wait_ends > timezone.now()
    assert "waiting out" in deliver(payload).json()["detail"]
    assert not polls(github, repository)
    assert Schedule.objects.get().poll_at == wait_ends
