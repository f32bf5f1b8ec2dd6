"""What a repository's administrators do with its channels."""

from collections.abc import Collection, Iterable
from datetime import datetime, time, timedelta

from django.db import transaction
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.collect.credentials import encrypt
from feedback.models import Pattern, Repository
from feedback.scheduling import wake
from knowledgesite.notify.models import Channel, KnownPattern, Notice
from knowledgesite.notify.sending import ChannelError, service_of

SUBSCRIPTIONS = (Notice.Kind.PATTERNS, Notice.Kind.DIGEST)
DIGEST_TIME = time(9)  # On Mondays, in the installation's time zone.


def add(repository: Repository, name: str, url: str, kinds: Collection[str], actor: Actor) -> Channel:
    """Adds a channel that gets these kinds of notice. Raises `ChannelError` for a URL that cannot be used."""
    service = service_of(url)
    with transaction.atomic():
        channel = repository.channels.create(name=name, service=service.name, encrypted_url=encrypt(url))
        _subscribe(channel, kinds)
        audit(actor, "added a notification channel", _describe(channel, kinds), repository)
    return channel


def version_of(channel: Channel) -> str:
    """Names what the channel is subscribed to, which is all that can be edited."""
    return " ".join(sorted(notice.kind for notice in channel.notices.all() if notice.kind in SUBSCRIPTIONS))


@transaction.atomic
def change(channel: Channel, kinds: Collection[str], actor: Actor, seen: str | None = None) -> None:
    """Replaces the subscriptions. Raises `ChannelError` if they are no longer those `seen`; None skips that check."""
    fresh = Channel.objects.select_for_update(no_key=True).filter(pk=channel.pk).first()
    if fresh is None or seen not in (None, version_of(fresh)):
        raise ChannelError(f"Nothing was saved, as someone has changed “{channel.name}” since you opened the page.")
    _subscribe(channel, kinds)
    audit(actor, "changed a notification channel", _describe(channel, kinds), channel.repository)


@transaction.atomic
def remove(channel: Channel, actor: Actor) -> None:
    audit(actor, "removed a notification channel", str(channel), channel.repository)
    channel.delete()


def request_test(channel: Channel) -> None:
    channel.notices.get_or_create(kind=Notice.Kind.TEST, defaults={"due_at": timezone.now()})
    wake("precedent.send_notices")


def mark_known(channel: Channel, patterns: Iterable[Pattern]) -> None:
    known = (KnownPattern(channel=channel, fingerprint=pattern.fingerprint) for pattern in patterns)
    KnownPattern.objects.bulk_create(known, ignore_conflicts=True)


def next_digest_at(after: datetime) -> datetime:
    zone = timezone.get_default_timezone()
    today = after.astimezone(zone).date()
    this_week = datetime.combine(today - timedelta(days=today.weekday()), DIGEST_TIME, zone)
    return this_week if this_week > after else this_week + timedelta(days=7)


def _subscribe(channel: Channel, kinds: Collection[str]) -> None:
    now = timezone.now()
    channel.notices.filter(kind__in=SUBSCRIPTIONS).exclude(kind__in=kinds).delete()
    for kind in kinds:
        due_at = next_digest_at(now) if kind == Notice.Kind.DIGEST else now
        _, is_new = channel.notices.get_or_create(kind=kind, defaults={"due_at": due_at})
        if is_new and kind == Notice.Kind.PATTERNS:
            already_open = channel.repository.patterns.filter(strength=Pattern.Strength.OPEN, is_dormant=False)
            mark_known(channel, already_open.only("repository", "fingerprint"))


def _describe(channel: Channel, kinds: Collection[str]) -> str:
    return f"{channel}: {', '.join(Notice.Kind(kind).label.lower() for kind in kinds) or 'paused'}"
