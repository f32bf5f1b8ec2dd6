"""Prometheus metrics. All are read from the database at each scrape, so any process gives the same answer."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Min, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from feedback.models import Comment, Connection, Heartbeat, Marker, Pattern, PullRequest, Repository, Schedule
from feedback.models.repository import added_up
from knowledgesite.api.health import background_state
from knowledgesite.api.responses import answer
from knowledgesite.notify.models import Channel
from promotions.inbox import INBOX_VIEWS
from promotions.models import UNSENT, Promotion, Write
from promotions.states import IN_FORCE

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@login_not_required
@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return answer(404, "Metrics are off. Set PRECEDENT_METRICS_TOKEN to turn them on.")
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(secret.strip(), settings.METRICS_TOKEN):
        return answer(401, "Send the header `Authorization: Bearer` with the value of PRECEDENT_METRICS_TOKEN.")
    registry = CollectorRegistry()
    registry.register(DatabaseCollector())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE)


class DatabaseCollector(Collector):
    def __init__(self) -> None:
        self.names = {each.pk: each.full_name for each in added_up(Repository.objects.all())}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from _installation(len(self.names))
        yield from self._syncs()
        yield from self._history()
        yield from self._promotions()

    def _syncs(self) -> Iterator[GaugeMetricFamily]:
        for name, column, description in (
            ("last_sync_timestamp_seconds", "synced_at", "When a sync last read everything."),
            ("sync_failures", "failures", "Syncs in a row that failed."),
            ("github_budget_remaining", "budget_remaining", "What is left of GitHub's hourly rate limit."),
            ("github_budget_limit", "budget_limit", "GitHub's hourly rate limit."),
        ):
            yield self._gauge(name, description, Connection.objects.values_list("repository", column))
        failing = ((pk, bool(error)) for pk, error in Schedule.objects.values_list("repository", "error"))
        yield self._gauge("pipeline_failing", "1 if the last run of the pipeline met an error.", failing)

    def _history(self) -> Iterator[GaugeMetricFamily]:
        yield self._counts("pull_requests", "Stored pull requests.", PullRequest.objects.all())
        yield self._counts("comments", "Stored comments.", Comment.objects.all())
        yield self._counts("markers", "Classified pieces of feedback.", Marker.objects.all())
        tallies = {key: Count("pk", filter=view.condition) for key, view in INBOX_VIEWS.items()}
        rows = Pattern.objects.current().values_list("repository").annotate(**tallies)
        found = {pk: dict(zip(tallies, totals, strict=True)) for pk, *totals in rows}
        waiting = ((pk, key, found.get(pk, {}).get(key, 0)) for pk in self.names for key in tallies)
        yield self._gauge("inbox_patterns", "Patterns in each view of the Inbox.", waiting, "view")

    def _promotions(self) -> Iterator[GaugeMetricFamily]:
        yield self._counts("promotions", "Promotions in each state.", Promotion.objects.all(), "state")
        rules = Promotion.objects.filter(state__in=IN_FORCE)
        yield self._counts("rules", "Rules in force, by their measured impact.", rules, "verdict")
        unsent = Write.objects.filter(status__in=UNSENT)
        yield self._counts("unsent_writes", "Writes to GitHub that have not gone out.", unsent, "status")
        oldest = unsent.order_by().values_list("repository").annotate(Min("created_at"))
        yield self._gauge("oldest_unsent_write_timestamp_seconds", "When the oldest of them was decided.", oldest)
        channels = Channel.objects.failing()
        yield self._counts("failing_channels", "Notification channels whose last notice failed.", channels)

    def _counts(self, name: str, description: str, rows: QuerySet[Any], *labels: str) -> GaugeMetricFamily:
        counted = rows.order_by().values_list("repository", *labels).annotate(Count("pk"))
        return self._gauge(name, description, counted if labels else _with_zeros(counted, self.names), *labels)

    def _gauge(self, name: str, description: str, rows: Iterable[tuple[Any, ...]], *labels: str) -> GaugeMetricFamily:
        """Each row holds a repository's id, the labels' values and the number."""
        gauge = GaugeMetricFamily(f"precedent_{name}", description, labels=("repository", *labels))
        for repository_id, *values, number in rows:
            if number is not None and repository_id in self.names:
                value = number.timestamp() if isinstance(number, datetime) else number
                gauge.add_metric([self.names[repository_id], *values], value)
        return gauge


def _with_zeros(counted: Iterable[tuple[Any, ...]], repository_ids: Iterable[int]) -> Iterable[tuple[int, int]]:
    return (dict.fromkeys(repository_ids, 0) | dict(counted)).items()


def _installation(repositories: int) -> Iterator[GaugeMetricFamily]:
    yield GaugeMetricFamily("precedent_repositories", "Repositories, connected or imported.", repositories)
    yield GaugeMetricFamily("precedent_background_up", "1 while background work runs.", background_state() == "ok")
    if heartbeat := Heartbeat.objects.order_by("-seen_at").first():
        seen_at = heartbeat.seen_at.timestamp()
        yield GaugeMetricFamily("precedent_last_tick_timestamp_seconds", "When the scheduler last ran.", seen_at)
