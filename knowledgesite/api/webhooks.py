"""GitHub's webhooks. A delivery only brings the next poll forward; nothing in it is stored."""

import hmac
import json
from datetime import timedelta
from urllib.parse import parse_qs

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from feedback.models import Connection, Repository, Schedule
from feedback.scheduling import poll_soon, run_soon
from knowledgesite.api.responses import answer

MAX_MEGABYTES = 25  # GitHub sends nothing larger.
LONGEST_NAME = 300
PAUSE_BETWEEN_POLLS = timedelta(seconds=10)
EVENTS = (
    "discussion",
    "discussion_comment",
    "issue_comment",
    "issues",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "push",
    "repository",
)


@login_not_required
@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    if not settings.GITHUB_WEBHOOK_SECRET:
        return answer(404, "Webhooks are off. Set GITHUB_WEBHOOK_SECRET to turn them on.")
    if _declared_size(request) > MAX_MEGABYTES * 2**20:
        return answer(413, f"A delivery may have up to {MAX_MEGABYTES} MB.")
    signature = request.headers.get("X-Hub-Signature-256")
    if not signature:
        return answer(403, "The delivery has no X-Hub-Signature-256. Give the webhook a secret on GitHub.")
    body = request.read(MAX_MEGABYTES * 2**20)  # `request.body` stops at 2.5 MB.
    expected = hmac.new(settings.GITHUB_WEBHOOK_SECRET.encode(), body, "sha256").hexdigest()
    if not constant_time_compare(signature, f"sha256={expected}"):
        return answer(403, "The signature does not match. The webhook's secret must be GITHUB_WEBHOOK_SECRET.")
    return _act_on(request.headers.get("X-GitHub-Event", ""), body)


def _act_on(event: str, body: bytes) -> HttpResponse:
    payload = _parse(body)
    if payload is None:
        return answer(400, "The body must be a JSON object, by itself or in the form field `payload`.")
    if event == "ping":
        return answer(200, "Pong. The secret is right.")
    if event not in EVENTS:
        return answer(200, f"Ignored. Precedent needs only these events: {', '.join(EVENTS)}.")
    repository = _repository(payload.get("repository"))
    if repository is None:
        return answer(200, "Ignored. This repository is not connected to Precedent.")
    return answer(202, _bring_poll_forward(repository))


def _declared_size(request: HttpRequest) -> int:
    try:
        return int(request.headers.get("Content-Length", ""))
    except ValueError:
        return 0  # Django then reads no body.


def _parse(body: bytes) -> dict[str, object] | None:
    try:
        text = body.decode()
        if text.startswith("payload="):
            text = parse_qs(text, keep_blank_values=True, max_num_fields=10)["payload"][0]
        payload = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _repository(described: object) -> Repository | None:
    """Finds the repository by node id, which survives a rename, and then by name, as ids have two formats."""
    if not isinstance(described, dict):
        return None
    connected = Repository.objects.exclude(connection=None).select_related("connection")
    for key, column in (("node_id", "connection__node_id"), ("full_name", "full_name__iexact")):
        value = described.get(key)
        is_usable = isinstance(value, str) and 0 < len(value) <= LONGEST_NAME and value.isprintable()
        if is_usable and (repository := connected.filter(**{column: value}).first()):
            return repository
    return None


@transaction.atomic
def _bring_poll_forward(repository: Repository) -> str:
    """Schedules a poll and says when it starts. Deliveries that come close together share one."""
    schedule, _ = Schedule.objects.select_for_update().get_or_create(repository=repository)
    if _is_holding_back(repository.connection, schedule):
        return "Precedent is waiting out a rate limit or a failure, and will sync after that."
    now = timezone.now()
    last_run = now if schedule.is_running else schedule.finished_at
    earliest = max(now, last_run + PAUSE_BETWEEN_POLLS) if last_run else now
    # A poll under way may have passed the news already. A first sync goes round again by itself.
    may_miss_it = schedule.is_running and repository.connection.synced_at and (schedule.poll_at or now) <= now
    if schedule.due_at and (schedule.poll_at or now) <= earliest and not may_miss_it:
        return "A sync is due already."
    if earliest == now:
        poll_soon(repository)
        return "A sync starts now."
    Schedule.objects.filter(pk=schedule.pk).update(poll_at=earliest)
    run_soon(repository)  # That run leaves GitHub alone, and makes the next one due at `poll_at`.
    return "A sync starts in a few seconds."


def _is_holding_back(connection: Connection, schedule: Schedule) -> bool:
    now = timezone.now()
    is_spent = connection.budget_remaining == 0 and (connection.budget_resets_at or now) > now
    is_put_off = (schedule.poll_at or now) > now + timedelta(minutes=connection.repository.poll_minutes)
    return bool(connection.failures or schedule.error or is_spent or is_put_off)
