"""A repository with one of everything, and a given word in all of its text."""

from datetime import timedelta

from django.db.models import F, Value
from django.db.models.functions import Concat
from django.utils import timezone

from feedback.actors import Actor
from feedback.detect import corrections
from feedback.detect.twins import link_twins
from feedback.library import decisions
from feedback.library.capture import CaptureAddress, capture
from feedback.models import Membership, Role
from feedback.records import Author
from knowledgesite.accounts.invitations import invite
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens import service as tokens
from knowledgesite.notify import channels
from promotions.decisions import rules, service, triage
from promotions.proposals.service import Proposer
from tests.builders import LOGGER, TRANSLATE, comment, imported, pull


def plant(word, owner):
    """Returns the ids of its rows. Two such repositories ask for the same things, so their patterns are twins."""
    repository = imported(list(_history(word)), f"{word}/app")
    repository.patterns.update(rule=Concat(F("rule"), Value(f" ({word})")), strength="open", score=1)
    link_twins(repository)
    pattern, landed = (repository.patterns.filter(rule__contains=text).first() for text in ("tr()", "logger"))
    user = User.objects.create_user(f"{word}-member")
    Membership.objects.create(repository=repository, user=user, role=Role.MAINTAINER)
    actor = Actor.of(user)
    service.approve(landed, Proposer(landed).default_choice(), actor)
    rules.record_by_hand(landed, timezone.now(), actor)
    triage.add_note(landed, f"A note on {word}.", actor)
    corrections.set_pattern_category(landed, "process", actor)
    invite(owner, word, Role.VIEWER, [repository])
    tokens.issue(user, word, can_write=False)
    finding = repository.comments.get(number=1)
    (captured,) = capture(repository, CaptureAddress(1, finding.github_id), actor, force=True)
    entry, title = captured.entry, f"Translate each string of {word}"
    decisions.edit(
        entry, decisions.EntryChanges(title, title, "", "standards", (word,)), actor, decisions.version_of(entry)
    )
    written = repository.written_rules.create(text=f"Ask {word} first.", path="AGENTS.md", line=1, asked_since=1)
    written.evidence.set(finding.markers.all())
    return {
        "written": written.pk,
        "name": repository.full_name,
        "repository": repository.pk,
        "pattern": pattern.pk,
        "landed": landed.pk,
        "correction": repository.corrections.last().pk,
        "marker": finding.markers.get().pk,
        "comment": finding.pk,
        "write": repository.writes.get().pk,
        "entry": entry.pk,
        "seen": decisions.version_of(repository.entries.get(pk=entry.pk)),
        "channel": channels.add(repository, word, "json://127.0.0.1:9", channels.SUBSCRIPTIONS, actor).pk,
        "invitation": repository.invitations.get().pk,
        "user": user.pk,
        "token": user.api_tokens.get().pk,
    }


def _history(word):
    reviewer = Author(f"{word}-reviewer", association="MEMBER")
    for number, body in enumerate([*TRANSLATE, *LOGGER], 1):
        at = timezone.now() - timedelta(days=20 - number)
        yield pull(number, at=at, title=f"Change a string of {word}")
        yield comment(number, body, at=at + timedelta(hours=1), author=reviewer, path=f"{word}/app.py")
