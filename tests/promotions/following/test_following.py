from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from feedback.actors import Actor
from promotions.decisions import rules, service
from promotions.impact.service import impact_of
from promotions.models import Via, WrittenLine
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from promotions.states import Move, State
from promotions.transitions import DecisionError, move
from tests.builders import CHOICE, LEAD, RULE, TRANSLATE, advance, ask_on_github, asked, day, imported, promotion_of

ORIGINAL = "# Agents\r\n\r\n- Be brief.\r\n"


@pytest.fixture
def landed(remote, repository, pattern):
    remote.commit_files({"AGENTS.md": ORIGINAL})
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    remote.merge_pull(remote.pulls[-1], "squash")
    advance(repository)
    return promotion_of(pattern)


def test_a_merged_pull_request_lands_the_rule(remote, repository, landed):
    assert (landed.state, landed.path, landed.landed_at) == (State.LANDED, "AGENTS.md", remote.pulls[-1].merged_at)
    assert (landed.verdict, WrittenLine.objects.count()) == ("too_early", 0)


def test_the_text_lands_whoever_put_it_there(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    remote.commit_files({"CLAUDE.md": f"* {RULE}\n"})
    remote.close_issue(remote.issues[0])
    advance(repository)
    assert (promotion_of(pattern).state, promotion_of(pattern).path) == (State.LANDED, "CLAUDE.md")


@pytest.mark.parametrize(
    ("via", "closed", "reopened"),
    [(Via.ISSUE, State.ISSUE_CLOSED, State.ISSUE_OPEN), (Via.PULL_REQUEST, State.PULL_CLOSED, State.PULL_OPEN)],
)
def test_closing_without_the_change_is_shown_as_such(remote, repository, pattern, via, closed, reopened):
    service.approve(pattern, CHOICE, LEAD, via)
    send_due()
    item = remote.item(promotion_of(pattern).item_number)
    (remote.close_issue if via == Via.ISSUE else remote.close_pull)(item)
    advance(repository)
    assert promotion_of(pattern).state == closed
    remote.reopen(item)
    advance(repository)
    assert promotion_of(pattern).state == reopened


def test_a_rule_is_followed_when_reworded_and_moved(remote, repository, pattern, landed):
    line = f"- Translate all text with `tr()`. <!-- precedent:rule {landed.rule_id} -->\n"
    remote.commit_files({"AGENTS.md": ORIGINAL, "src/AGENTS.md": line})
    advance(repository)
    advance(repository)
    moved = promotion_of(pattern)
    assert (moved.state, moved.path, moved.landed_text) == (
        State.EDITED,
        "src/AGENTS.md",
        "Translate all text with `tr()`.",
    )
    assert (moved.landed_at, moved.events.filter(move="EDIT").count()) == (landed.landed_at, 1)


def test_a_deleted_rule_is_never_put_back(github, remote, repository, pattern, landed):
    repository.auto_propose = True
    repository.save(update_fields=["auto_propose"])
    remote.commit_files({"AGENTS.md": ORIGINAL})
    ask_on_github(remote, TRANSLATE[5:])
    writes = len(github.writes)
    advance(repository)
    advance(repository)
    assert (promotion_of(pattern).state, len(github.writes)) == (State.REMOVED, writes)
    with pytest.raises(DecisionError):
        service.approve(pattern, CHOICE, LEAD)


def test_an_unreadable_tree_is_no_removal(github, remote, repository, pattern, landed):
    remote.commit_files({"other.txt": ""})
    github.faults.status(502, path="/git/trees/*", times=None)
    assert advance(repository).errors
    assert promotion_of(pattern).state == State.LANDED


def test_retiring_by_pull_request_restores_the_file(remote, repository, pattern, landed):
    rules.retire(pattern, "A linter does it.", LEAD, Via.PULL_REQUEST)
    advance(repository)
    assert (promotion_of(pattern).state, remote.pulls[-1].title[:12]) == (State.RETIRING, "Retire rule:")
    remote.merge_pull(remote.pulls[-1])
    advance(repository)
    assert (promotion_of(pattern).state, remote.read_file("AGENTS.md")) == (State.RETIRED, ORIGINAL)


def test_a_retirement_closed_without_the_change_keeps_the_rule(remote, repository, pattern, landed):
    rules.retire(pattern, "", LEAD)
    send_due()
    assert f"-- {RULE}" in remote.issues[0].body
    remote.close_issue(remote.issues[0])
    advance(repository)
    assert promotion_of(pattern).state == State.LANDED


@pytest.mark.parametrize("ending", ["closed", "withdrawn"])
def test_a_rule_that_stays_names_its_approver_and_pull_request_again(remote, repository, pattern, landed, ending):
    rules.retire(pattern, "", Actor("retirer"), Via.PULL_REQUEST)
    if ending == "closed":
        send_due()
        remote.close_pull(remote.pulls[-1])
    else:
        rules.keep_rule(pattern, LEAD)
    advance(repository)
    kept = promotion_of(pattern)
    assert (kept.state, kept.decided_by, kept.via) == (State.LANDED, "lead", Via.PULL_REQUEST)
    assert (kept.item_number, kept.item_url) == (landed.item_number, landed.item_url)
    assert abs(kept.decided_at - landed.decided_at) < timedelta(seconds=5)


def test_upgrading_credits_a_rule_that_was_kept_before(repository, pattern, landed):
    rules.retire(pattern, "", Actor("retirer"))
    move(promotion_of(pattern), Move.KEEP, LEAD)  # This is all that 0.1.0 did.
    import_module("promotions.migrations.0004_credit_kept_rules").credit_kept_rules(apps, None)
    kept = promotion_of(pattern)
    assert (kept.decided_by, kept.via, kept.item_url) == ("lead", Via.PULL_REQUEST, landed.item_url)


@pytest.mark.parametrize(("via", "state"), [(Via.PULL_REQUEST, State.REMOVED), (Via.ISSUE, State.ISSUE_CLOSED)])
def test_a_rule_reworded_without_its_id_can_be_pointed_at(remote, repository, pattern, via, state):
    service.approve(pattern, CHOICE, LEAD, via)
    send_due()
    remote.merge_pull(remote.pulls[-1]) if via == Via.PULL_REQUEST else remote.close_issue(remote.issues[0])
    words = "Strings for users go through `tr()`, as <b>@docs</b> say. No exceptions."
    remote.commit_files({"AGENTS.md": f"{ORIGINAL}- {words}\r\n"})
    advance(repository)
    assert promotion_of(pattern).state == state
    key, closest = next(iter(rules.possible_lines(promotion_of(pattern)).items()))
    assert closest.text == words
    with pytest.raises(DecisionError, match="has changed meanwhile"):
        rules.point_at_line(pattern, "no such key", LEAD)

    rules.point_at_line(pattern, key, LEAD)
    remote.commit_files({"AGENTS.md": f"Hello.\r\n\r\n{ORIGINAL}- {words}\r\n"})
    advance(repository)
    found = promotion_of(pattern)
    assert (found.state, found.landed_text, found.landed_line, found.ended_at) == (State.LANDED, words, 6, None)
    assert rules.retirement_edit(found).after == f"Hello.\r\n\r\n{ORIGINAL}"


def test_a_path_that_no_longer_exists_is_noticed(remote, repository, pattern):
    rule = "Translate with `src/i18n.py`."
    remote.commit_files({"src/i18n.py": "", "src/app.py": "", "AGENTS.md": f"- {rule}\n"})
    advance(repository)
    service.approve(pattern, Choice(rule, "agents"), LEAD)
    advance(repository)
    assert (remote.issues, promotion_of(pattern).state, promotion_of(pattern).missing_paths) == ([], State.LANDED, [])
    remote.commit_files({"src/i18n.py": None})
    advance(repository)
    assert promotion_of(pattern).missing_paths == ["src/i18n.py"]


def test_a_line_that_is_already_written_is_dated_and_can_be_sharpened(remote, repository, pattern):
    line = "User-visible strings should be wrapped in `tr()`."
    remote.commit_files({"AGENTS.md": f"- {line}\n"}, at=timezone.now() - timedelta(days=30))
    remote.commit_files({"AGENTS.md": f"- {line}\n- Added today.\n"}, at=timezone.now() + timedelta(seconds=30))
    advance(repository)
    written = WrittenLine.objects.get()
    assert (written.place, written.conflicts, written.asked_since) == ("AGENTS.md:1", False, 5)
    service.approve(pattern, CHOICE.sharpening(written.path, written.text), LEAD, Via.PULL_REQUEST)
    send_due()
    remote.merge_pull(remote.pulls[-1])
    expected = f"- {RULE} <!-- precedent:rule {pattern.fingerprint[:8]} -->\n- Added today.\n"
    assert remote.read_file("AGENTS.md") == expected


def test_a_conflicting_line_is_shown(remote, repository, pattern):
    remote.commit_files({"AGENTS.md": "- Don't wrap user-visible strings in `tr()`.\n"})
    advance(repository)
    assert WrittenLine.objects.get(pattern=pattern).conflicts


def test_without_a_connection_a_person_says_when_it_landed(db):
    repository = imported(asked(TRANSLATE))
    pattern = repository.patterns.get()
    with pytest.raises(DecisionError, match="Approve the rule"):
        rules.record_by_hand(pattern, day(5.5), LEAD)
    service.approve(pattern, CHOICE, LEAD)
    rules.record_by_hand(pattern, day(5.5), LEAD)
    impact = impact_of(promotion_of(pattern))
    assert (impact.before.count, impact.after.count, repository.writes.get().status) == (5, 2, "cancelled")


def test_older_words_in_another_file_are_not_the_rule_landing(remote, repository, pattern):
    remote.commit_files({"AGENTS.md": f"- {RULE}\n"}, at=timezone.now() - timedelta(days=1))
    advance(repository)
    service.approve(pattern, Choice(RULE, "reviewer"), LEAD)
    advance(repository)
    assert (promotion_of(pattern).state, len(remote.issues)) == (State.ISSUE_OPEN, 1)
