"""Sends what is due. Any number of workers may do so at once: each notice is claimed in the database first."""

import logging
import time
import traceback
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from feedback.collect.credentials import UnreadableSecret, decrypt
from feedback.models import Connection, Pattern
from feedback.models.patterns import PatternQuerySet
from knowledgesite.notify import sending
from knowledgesite.notify.channels import mark_known, next_digest_at
from knowledgesite.notify.models import Channel, KnownPattern, Notice
from promotions.inbox import INBOX_VIEWS

if TYPE_CHECKING:
    from knowledgesite.notify.wording import NoticeText

logger = logging.getLogger(__name__)

CLAIM_LASTS = timedelta(minutes=10)
MOST_OPEN_CLAIMS = 2  # A sender may have died after sending, so a notice is repeated once at most for that reason.
PAUSE_BETWEEN_PATTERN_NOTICES = timedelta(minutes=15)
RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360, 720)]


def due_notices() -> QuerySet[Notice]:
    now = timezone.now()
    repository = OuterRef("channel__repository")
    known = KnownPattern.objects.filter(channel=OuterRef(OuterRef("channel")), fingerprint=OuterRef("fingerprint"))
    has_news = Exists(_waiting_patterns().filter(~Exists(known), repository=repository))
    # Patterns come and go while a history is first read, and during a run.
    is_in_first_sync = Exists(Connection.objects.filter(repository=repository, synced_at=None))
    is_running = Q(channel__repository__schedule__leased_until__gt=now)
    is_ready = ~Q(kind=Notice.Kind.PATTERNS) | (Q(has_news) & ~Q(is_in_first_sync) & ~is_running)
    return Notice.objects.filter(is_ready, due_at__lte=now).order_by("due_at")


def send_due_notices(budget_seconds: float) -> None:
    """Sends the due notices. Those left when the time is up wait for the next tick, so that syncs get their turn."""
    deadline = time.monotonic() + budget_seconds
    while notice := due_notices().select_related("channel__repository").first():
        claim = {"due_at": timezone.now() + CLAIM_LASTS, "open_claims": F("open_claims") + 1}
        if Notice.objects.filter(pk=notice.pk, due_at=notice.due_at).update(**claim):
            _deliver(notice)
        if time.monotonic() >= deadline:
            return


def _waiting_patterns() -> PatternQuerySet:
    return Pattern.objects.current().filter(INBOX_VIEWS["open"].condition)


def _news_for(channel: Channel) -> list[Pattern]:
    waiting = _waiting_patterns().filter(repository=channel.repository).select_related("promotion")
    return list(waiting.exclude(fingerprint__in=channel.known_patterns.values("fingerprint")).ranked())


def _deliver(notice: Notice) -> None:
    channel = notice.channel
    news = _news_for(channel) if notice.kind == Notice.Kind.PATTERNS else []
    if notice.open_claims >= MOST_OPEN_CLAIMS:
        _record_error(channel, "The worker stopped twice while sending a notice. It may not have arrived.")
        _finish(notice, news)
        return
    try:
        url = decrypt(channel.encrypted_url)
        message = _compose(notice, news, sending.service_of(url))
        if message:
            sending.send(url, message.title, message.body)
    except sending.ChannelError as error:
        _fail(notice, news, str(error))
    except UnreadableSecret:
        advice = "Put the old key in SECRET_KEY_FALLBACKS, or add the channel again."
        _fail(notice, news, f"The URL was encrypted with another SECRET_KEY. {advice}")
    except Exception as error:  # Its text could hold the URL, so only its kind and place are told.
        logger.error("A notice failed at:\n%s", "".join(traceback.format_tb(error.__traceback__)))
        _fail(notice, news, f"Precedent failed with {type(error).__name__}. The server's log has the details.")
    else:
        _finish(notice, news)
        if message:
            Channel.objects.filter(pk=channel.pk).update(last_sent_at=timezone.now(), error="", failed_at=None)


def _compose(notice: Notice, news: Sequence[Pattern], service: sending.Service) -> "NoticeText | None":
    from knowledgesite.notify.wording import Writer  # Imported here, since the tick needs only `due_notices`.

    writer = Writer(notice.channel.repository, service.renders_text_as_markdown)
    if notice.kind == Notice.Kind.TEST:
        return writer.test()
    if not writer.repository.configuration.enabled:
        return None
    if notice.kind == Notice.Kind.DIGEST:
        return writer.digest(timezone.now())
    return writer.new_patterns(news) if news else None


def _fail(notice: Notice, news: Sequence[Pattern], error: str) -> None:
    if notice.kind == Notice.Kind.TEST:
        _finish(notice, news)
    elif notice.failures < len(RETRY_AFTER):
        due_at = timezone.now() + RETRY_AFTER[notice.failures]
        Notice.objects.filter(pk=notice.pk).update(due_at=due_at, failures=notice.failures + 1, open_claims=0)
    else:
        error += f" The notice was dropped after {notice.failures + 1} attempts."
        _finish(notice, news)
    _record_error(notice.channel, error)


def _record_error(channel: Channel, error: str) -> None:
    logger.warning("%s: the channel %s failed. %s", channel.repository, channel, error)
    Channel.objects.filter(pk=channel.pk).update(error=error, failed_at=timezone.now())


@transaction.atomic
def _finish(notice: Notice, news: Sequence[Pattern]) -> None:
    row, now = Notice.objects.filter(pk=notice.pk), timezone.now()
    if notice.kind == Notice.Kind.TEST:
        row.delete()
        return
    due_at = next_digest_at(now) if notice.kind == Notice.Kind.DIGEST else now + PAUSE_BETWEEN_PATTERN_NOTICES
    if row.update(due_at=due_at, failures=0, open_claims=0):  # The channel may have been removed meanwhile.
        mark_known(notice.channel, news)
