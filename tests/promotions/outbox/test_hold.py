from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from feedback.actors import Actor
from promotions.decisions import rules, service
from promotions.models import Write
from promotions.outbox import queue
from promotions.outbox.delivery import send_due
from tests.builders import CHOICE, LEAD, RULE, advance, promotion_of


def decide(client, pattern, action):
    version = promotion_of(pattern).version if pattern.repository.promotions.exists() else 0
    data = {"rule": RULE, "target": "agents", "why": "No.", "version": version}
    return client.post(reverse("decide", args=[pattern.pk, action]), data, follow=True)


def let_pass(seconds):
    Write.objects.update(held_until=F("held_until") - timedelta(seconds=seconds))
    send_due()


@pytest.mark.parametrize("action", ["approve", "pull-request", "discuss"])
def test_a_write_from_the_dashboard_waits_while_undo_is_offered(github, repository, pattern, admin_client, action):
    page = decide(admin_client, pattern, action)
    assert f'data-undo-seconds="{queue.UNDO_SECONDS}"' in page.text
    write = Write.objects.get()
    assert write.held_until >= write.created_at + timedelta(seconds=queue.UNDO_SECONDS)

    admin_client.post(reverse("retry", args=[write.pk]))
    queue.retry(repository.writes.all())
    advance(repository)
    assert github.writes == []

    let_pass(queue.UNDO_SECONDS + queue.PAGE_LOAD_SECONDS)
    assert Write.objects.get().status == "sent"


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_an_undone_decision_leaves_no_trace_in_its_discussion(github, pattern, discussion, admin_client, action):
    before = len(github.writes)
    decide(admin_client, pattern, action)
    send_due()
    decide(admin_client, pattern, "undo")
    let_pass(60)
    assert (len(github.writes), promotion_of(pattern).state) == (before, "discussing")


def test_a_retirement_waits_too(remote, repository, pattern, admin_user):
    service.approve(pattern, CHOICE, LEAD)
    remote.commit_files({"AGENTS.md": f"- {RULE}\n"})
    advance(repository)
    rules.retire(pattern, "Obsolete.", Actor.of(admin_user))
    send_due()
    assert Write.objects.get(retires=True).held_until > timezone.now()
    assert remote.issues == []


def test_promote_sends_before_it_returns_in_anyones_name(remote, pattern, admin_user):
    call_command("promote", str(pattern.pk), "--target", "agents", "--as", admin_user.username)
    assert len(remote.issues) == 1
