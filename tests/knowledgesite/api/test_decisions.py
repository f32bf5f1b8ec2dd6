from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.models import AuditEvent, Membership, Role
from promotions.models import Promotion, Write
from promotions.outbox.delivery import send_due
from tests.builders import advance

RULE = "Wrap user-visible strings in `tr()`."


def test_an_approval_becomes_one_issue(api, pattern, repository, remote):
    decided = api.decide(pattern, "approve", rule=RULE, target="reviewer", version=0).json()
    assert (decided["status"], decided["version"], decided["rule"]) == ("approved", 1, RULE)
    assert api.decide(pattern, "approve").status_code == 409
    advance(repository)

    (issue,) = remote.issues
    assert RULE in issue.body
    assert ".loreli/review.md" in issue.body
    now = api.get(f"patterns/{pattern.pk}").json()
    assert (now["status"], now["promotion"]["decided_by"]) == ("issue_open", "maintainer")
    assert now["promotion"]["item_url"].endswith(f"/issues/{issue.number}")
    assert AuditEvent.objects.get(action="approved it").user == api.user


def test_a_write_does_not_wait_for_an_undo_that_nobody_is_offered(api, pattern, remote):
    api.decide(pattern, "approve", rule=RULE)
    send_due()
    assert (Write.objects.get().held_until, len(remote.issues)) == (None, 1)


def test_a_write_that_github_would_refuse_is_refused_with_its_cause(api, pattern, repository, remote):
    remote.has_issues = False
    remote.categories.clear()
    remote.add_category("Ideas")
    advance(repository)
    for action, cause in {"approve": "Issues are switched off", "discuss": "Ideas"}.items():
        refusal = api.decide(pattern, action)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True)
    assert not Write.objects.exists()
    assert api.decide(pattern, "discuss", category="Ideas").json()["status"] == "discussing"


def test_a_rule_from_pull_request_to_retirement(api, pattern, repository, remote):
    api.decide(pattern, "approve", via="pull-request", rule=RULE, scope=["src/**/*.{py,pyi}"], reason="We translate.")
    advance(repository)
    assert api.items("rules") == []
    remote.merge_pull(remote.pulls[-1])
    advance(repository)

    (rule,) = api.items("rules", verdict="too_early")
    assert (rule["state"], rule["path"], rule["scope"]) == ("landed", "AGENTS.md", ["src/**/*.{py,pyi}"])
    assert f"{RULE} We translate." in rule["rule"]
    assert (rule["impact"]["before"]["count"], rule["impact"]["after"]["count"]) == (5, 0)
    assert api.items("rules", verdict="working") == api.items("rules", state="retired") == []

    assert api.decide(pattern, "retire", reason="A linter.", version=rule["version"]).json()["status"] == "retiring"
    assert api.decide(pattern, "undo").json()["status"] == "landed"
    history = api.items("decisions", pattern=pattern.pk)
    assert [each["action"] for each in history] == ["keep", "retire", "land", "open_pull", "approve"]
    assert api.items("decisions", after=history[1]["id"]) == history[:1]
    assert [each["detail"] for each in api.items("decisions", action="retire")] == ["A linter."]


def test_discussing_opens_a_discussion(api, pattern, repository, remote):
    assert api.decide(pattern, "discuss", rule=RULE).json()["status"] == "discussing"
    advance(repository)
    assert RULE in remote.discussions[0].body


def test_reject_snooze_and_undo(api, pattern):
    assert api.decide(pattern, "reject", reason="Too\nnarrow").json()["promotion"]["rejection_reason"] == "Too narrow"
    assert [len(api.items("patterns", status=status)) for status in ("open", "rejected")] == [0, 1]
    undone = api.decide(pattern, "undo").json()
    assert (undone["status"], undone["promotion"]) == ("open", None)
    assert len(api.items("patterns", status="open")) == 1
    assert api.decide(pattern, "snooze", days=7).json()["status"] == "snoozed"
    assert timedelta(days=6) < Promotion.objects.get().snoozed_until - timezone.now() <= timedelta(days=7)


def test_a_stale_version_changes_nothing(api, pattern):
    api.decide(pattern, "snooze", version=0)
    stale = api.decide(pattern, "approve", version=0)
    assert stale.status_code == 409
    assert "maintainer snoozed it" in stale.json()["detail"]
    assert not Write.objects.exists()
    assert api.decide(pattern, "approve", version=1).status_code == 200


def test_a_custom_file_is_fetched_before_it_is_edited(api, pattern, repository):
    choice = {"target": "custom", "custom_path": "docs/style.md"}
    assert "being fetched" in api.decide(pattern, "approve", **choice).json()["detail"]
    advance(repository)
    assert api.decide(pattern, "approve", **choice).json()["promotion"]["path"] == "docs/style.md"


def test_deciding_takes_a_writing_token_and_a_maintainer(api, pattern, caller):
    refused = caller(api.user, can_write=False).decide(pattern, "snooze")
    assert (refused.status_code, "read-only" in refused.json()["detail"]) == (403, True)
    Membership.objects.update(role=Role.VIEWER)
    refused = api.decide(pattern, "snooze")
    assert (refused.status_code, "maintainer" in refused.json()["detail"]) == (403, True)
    Membership.objects.all().delete()
    assert api.decide(pattern, "snooze").status_code == 404
    assert not Promotion.objects.exists()


BAD_BODIES = [
    (b"", 422, "required"),
    (b"{", 400, "not JSON"),
    (b"\xff\xfe\xfd", 400, "UTF-8"),
    (b"[" * 100_000, 400, "nested"),
    (b'{"action": "snooze", "days": 1' + b"0" * 5000 + b"}", 400, "number"),
    (b" " * 3_000_000, 413, "too large"),
    (b"null", 422, ""),
    (b"[]", 422, ""),
    (b'{"action": "snooze", "days": NaN}', 422, "days"),
    (b'{"action": "reject", "reason": "\\ud800"}', 422, "reason"),
    (b'{"action": "undo", "\\ud800": 1}', 422, ""),
    (b'{"action": "\\ud800"}', 422, ""),
    ({}, 422, "action"),
    ({"action": "merge"}, 422, "'approve'"),
    ({"action": ["approve"]}, 422, "'approve'"),
    ({"action": "snooze", "days": 10**30}, 422, "days"),
    ({"action": "snooze", "days": True}, 422, "days"),
    ({"action": "snooze", "version": -1}, 422, "version"),
    ({"action": "snooze", "verison": 0}, 422, "verison"),
    ({"action": "reject"}, 422, "reason"),
    ({"action": "reject", "reason": " \n"}, 422, "reason"),
    ({"action": "reject", "reason": "a\0b"}, 422, "NUL"),
    ({"action": "approve", "rule": " "}, 422, "empty"),
    ({"action": "approve", "rule": "x" * 1001}, 422, "1000"),
    ({"action": "approve", "target": "nowhere"}, 422, "agents"),
    ({"action": "approve", "via": "patch"}, 422, "pull-request"),
    ({"action": "approve", "assignee": "two people"}, 422, "one GitHub login"),
    ({"action": "approve", "scope": ["../up"]}, 422, "path pattern"),
    ({"action": "approve", "custom_path": "notes.md"}, 422, "`custom`"),
    ({"action": "approve", "target": "custom", "custom_path": "../notes.md"}, 422, ""),
    ({"action": "retire"}, 409, "Undecided"),
    ({"action": "undo"}, 409, "Undecided"),
]


def test_bad_input_is_explained_and_changes_nothing(api, pattern):
    for body, status, words in BAD_BODIES:
        response = api.post(pattern, body)
        assert response.status_code == status, body
        assert words in response.json()["detail"]
    assert not Promotion.objects.exists()


@pytest.mark.parametrize("action", ["approve", "discuss"])
def test_a_switched_off_repository_promotes_nothing(api, pattern, repository, action):
    repository.enabled = False
    repository.save()
    assert "switched off" in api.decide(pattern, action).json()["detail"]
