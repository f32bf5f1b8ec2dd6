"""One pull request holds all of a repository's waiting rules."""

import subprocess
import zlib
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from feedback.actors import Actor
from feedback.collect.connect import connect
from feedback.detect.corrections import start_from_markers
from feedback.models import Pattern
from promotions.decisions import rules, service
from promotions.decisions.arranging import ArrangedRule, arrange
from promotions.models import UNSENT, Promotion, RulesPull, Via, Write
from promotions.outbox.delivery import send_due
from promotions.proposals import bodies
from promotions.proposals.choice import Choice
from promotions.proposals.files import plan_files
from promotions.states import State
from promotions.transitions import DecisionError
from tests.builders import CHOICE, EARLIER, LEAD, RULE, TRANSLATE, advance, promotion_of, send_now

ORIGINAL = "# Agents\n\n- Be brief.\n- Be kind.\n"
FIRST, SECOND, THIRD = "Run `lint` first.", "Date each migration.", "Never log a password."
with_and_without_a_push = pytest.mark.parametrize("is_pushed_to", [False, True])


@pytest.fixture
def remote(remote):
    remote.commit_files({"AGENTS.md": ORIGINAL}, at=EARLIER)
    return remote


def approve(repository, rule, target="agents", actor=LEAD, via=Via.PULL_REQUEST, sharpens=""):
    pattern, choice = start_from_markers(repository, (), LEAD, rule), Choice(rule, target)
    service.approve(pattern, choice.sharpening("AGENTS.md", sharpens) if sharpens else choice, actor, via)
    return pattern


@pytest.fixture
def two(repository):
    patterns = [approve(repository, rule) for rule in (FIRST, SECOND)]
    send_due()
    return patterns


def our_pulls(remote):
    return [pull for pull in remote.pulls if pull.author.login == "standin"]


def the_pull(remote):
    (pull,) = our_pulls(remote)
    return pull


def on_branch(remote, path="AGENTS.md"):
    return remote.read_file(path, ref=our_pulls(remote)[-1].head_ref)


def push(remote, files=None):
    """As the person who owns the token, so that the author gives nothing away."""
    return remote.commit_files(files or {"notes.txt": "Mine.\n"}, branch=the_pull(remote).head_ref, author="standin")


def without(text, rule):
    return "".join(line for line in text.splitlines(keepends=True) if rule not in line)


def assert_holds(remote, *wanted):
    text, pull = on_branch(remote), our_pulls(remote)[-1]
    for rule in (FIRST, SECOND, THIRD):
        assert (text.count(rule), pull.body.count(rule)) == (int(rule in wanted),) * 2, rule
    assert not pull.closed
    assert not Write.objects.filter(status__in=UNSENT).exists()
    assert not [name for name in remote.git.branches if name.endswith("-rebuild")]


def test_rules_for_any_file_share_one_pull_request(github, remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    approve(repository, FIRST, "reviewer", Actor("second"))
    send_due()
    assert len(github.writes) == 3  # A branch, a commit and a PR.
    approve(repository, SECOND)
    send_due()
    pull = the_pull(remote)
    assert (pull.title, FIRST in on_branch(remote, ".loreli/review.md")) == ("Add 3 standing rules", True)
    assert all(words in pull.body for words in (RULE, TRANSLATE[1], "Approved by lead", "Approved by second"))
    assert set(Promotion.objects.values_list("state", "item_url")) == {(State.PULL_OPEN, pull.url)}

    remote.merge_pull(pull, "squash")
    advance(repository)
    assert set(Promotion.objects.values_list("state", flat=True)) == {State.LANDED}
    approve(repository, THIRD)
    send_due()
    assert (len(our_pulls(remote)), pull.comments, SECOND in our_pulls(remote)[1].body) == (2, [], False)


def test_a_poll_that_finds_nothing_new_queues_nothing(remote, repository, two):
    remote.commit_files({"src/other.py": ""})
    advance(repository)
    assert Write.objects.count() == 2


def test_a_held_or_blocked_rule_does_not_go_along(remote, repository, pattern, discussion):
    remote.comment_on_discussion(discussion, f"Blocked by #{remote.add_issue().number}")
    approve(repository, FIRST)
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    held = approve(repository, SECOND)
    Write.objects.filter(promotion__pattern=held).update(held_until=timezone.now() + timedelta(hours=1))
    send_due()
    assert [rule in on_branch(remote) + the_pull(remote).body for rule in (FIRST, SECOND, RULE)] == [True, False, False]
    assert promotion_of(pattern).writes.get(kind="pull-request").blockers


def test_only_one_sender_works_on_it_at_a_time(github, repository):
    approve(repository, FIRST)
    Write.objects.update(status="sending", due_at=timezone.now() + timedelta(minutes=1))
    approve(repository, SECOND)
    send_due(repository)
    assert github.writes == []


def test_a_rule_that_cannot_be_written_stops_no_other(remote, repository):
    approve(repository, FIRST)
    sharpening = approve(repository, SECOND, sharpens="Be kind.")
    remote.commit_files({"AGENTS.md": without(ORIGINAL, "Be kind.")})
    send_due()
    assert (FIRST in on_branch(remote), SECOND in the_pull(remote).body) == (True, False)
    assert "no longer has the line" in promotion_of(sharpening).writes.get(status="failed").error


def test_real_git_merges_the_branch_after_an_unrelated_edit(remote, repository, tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    def merge():
        git("init", "-q")
        for sha, content in remote.git.objects.items():
            (path := tmp_path / ".git/objects" / sha[:2] / sha[2:]).parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(content))
        assert git("checkout", "-qf", remote.git.branches["main"]).returncode == 0
        return git("merge", "--no-edit", the_pull(remote).head_sha)

    wanted = [f"Run `check_{number:02}` before a release." for number in range(15)]
    for rule in wanted:
        approve(repository, rule)
    send_due()
    remote.commit_files({"AGENTS.md": ORIGINAL + "- Added meanwhile.\n"})
    assert "CONFLICT" in merge().stdout
    advance(repository)
    assert merge().returncode == 0
    text = (tmp_path / "AGENTS.md").read_text()
    assert [text.count(line) for line in (*wanted, "Added meanwhile.")] == [1] * 16
    assert (the_pull(remote).closed, len(the_pull(remote).commits)) == (False, 1)


REBUILDING = [{"path": "/git/refs"}, {"operation": "createCommitOnBranch"}, {"operation": "UpdateRefs"}]


@pytest.mark.parametrize("step", REBUILDING)
@pytest.mark.parametrize("fault", ["stored_then", "drop"])
def test_a_rebuild_survives_a_lost_answer(github, remote, repository, two, step, fault):
    remote.requires_signatures = True
    remote.commit_files({"AGENTS.md": ORIGINAL + "- Added meanwhile.\n"})
    hit = getattr(github.faults, fault)(method="POST", **step)
    advance(repository)
    send_now(repository)
    assert (hit.hits, [each.parents for each in the_pull(remote).commits]) == (1, [(remote.git.branches["main"],)])
    assert_holds(remote, FIRST, SECOND)


@pytest.mark.parametrize("step", [{"operation": "createCommitOnBranch"}, {"method": "PATCH", "path": "/pulls/*"}])
def test_a_commit_whose_answer_was_lost_is_still_known_as_ours(github, remote, repository, two, step):
    hit = github.faults.stored_then(502, **step)
    approve(repository, THIRD)
    send_due()
    send_now(repository)
    assert (hit.hits, len(the_pull(remote).commits)) == (1, 2)
    remote.commit_files({"AGENTS.md": ORIGINAL + "- Added meanwhile.\n"})
    advance(repository)
    assert "Added meanwhile." in on_branch(remote)
    assert_holds(remote, FIRST, SECOND, THIRD)


def test_once_a_person_has_pushed_commits_are_only_added(remote, repository, two):
    theirs = push(remote)
    remote.commit_files({"AGENTS.md": "Preface.\n\n" + ORIGINAL})
    approve(repository, THIRD)
    advance(repository)
    assert theirs in the_pull(remote).commits
    assert_holds(remote, FIRST, SECOND, THIRD)


@pytest.mark.parametrize("is_rebuilding", [False, True])
def test_a_push_in_the_middle_of_a_change_is_kept(github, remote, repository, two, monkeypatch, is_rebuilding):
    authorize, pushed = remote.authorize_write, []
    operation = "UpdateRefs" if is_rebuilding else "CreateCommit"

    def push_first(*arguments, **options):
        if not pushed and github.requests[-1].operation == operation:
            pushed.append(push(remote))
        authorize(*arguments, **options)

    monkeypatch.setattr(remote, "authorize_write", push_first)
    if is_rebuilding:
        remote.commit_files({"AGENTS.md": "Preface.\n\n" + ORIGINAL})
    approve(repository, THIRD)
    send_due()
    send_now(repository)
    assert pushed[0] in the_pull(remote).commits
    assert_holds(remote, FIRST, SECOND, THIRD)


def test_a_rule_that_comes_too_late_for_the_merge_gets_the_next_pull_request(remote, repository, two, monkeypatch):
    authorize, first = remote.authorize_write, the_pull(remote)

    def merge_first(*arguments, **options):
        if not first.closed:
            remote.merge_pull(first)
        authorize(*arguments, **options)

    monkeypatch.setattr(remote, "authorize_write", merge_first)
    late = approve(repository, THIRD)
    send_due()
    advance(repository)
    assert (promotion_of(late).state, promotion_of(late).item_number) == (State.PULL_OPEN, our_pulls(remote)[1].number)
    assert promotion_of(two[0]).state == State.LANDED


def test_a_ruleset_against_force_pushes_leaves_adding_commits(remote, repository, two):
    remote.blocks_force_pushes = True
    remote.commit_files({"AGENTS.md": "Preface.\n\n" + ORIGINAL})
    approve(repository, THIRD)
    send_due()
    assert_holds(remote, FIRST, SECOND, THIRD)
    assert promotion_of(two[0]).events.filter(detail__contains="Cannot force-push").exists()


@with_and_without_a_push
def test_withdrawing_takes_the_rule_out_and_the_last_one_closes_it(remote, repository, two, admin_client, is_pushed_to):
    if is_pushed_to:
        push(remote)
    assert "takes the rule out of the pull request" in admin_client.get(two[0].get_absolute_url()).text
    admin_client.post(reverse("decide", args=[two[0].pk, "undo"]), {"version": promotion_of(two[0]).version})
    send_due()
    assert_holds(remote, SECOND)
    assert (promotion_of(two[0]).state, promotion_of(two[0]).item_number) == (State.UNDECIDED, None)
    service.undo(two[1], LEAD)
    advance(repository)
    assert (the_pull(remote).closed, len(the_pull(remote).comments)) == (True, 1)


@with_and_without_a_push
def test_withdrawing_restores_a_sharpened_or_retired_line(remote, repository, two, is_pushed_to):
    remote.merge_pull(the_pull(remote))
    advance(repository)
    landed = remote.read_file("AGENTS.md")
    rules.retire(two[0], "A linter does it.", LEAD, Via.PULL_REQUEST)
    sharpening = approve(repository, THIRD, sharpens="Be brief.")
    approve(repository, "Keep functions short.", "reviewer")
    send_due()
    pull = our_pulls(remote)[-1]
    assert [words in on_branch(remote) for words in (FIRST, "Be brief.", THIRD)] == [False, False, True]
    assert "**Why**: A linter does it." in pull.body
    if is_pushed_to:
        remote.commit_files({"notes.txt": "Mine.\n"}, branch=pull.head_ref)
    rules.keep_rule(two[0], LEAD)
    service.undo(sharpening, LEAD)
    send_due()
    assert (on_branch(remote), pull.title) == (landed, "Apply promotion: Keep functions short")


def test_a_withdrawn_rule_that_was_merged_all_the_same_is_seen_to_land(remote, repository, two):
    remote.merge_pull(the_pull(remote))
    service.undo(two[0], LEAD)
    advance(repository)
    assert (promotion_of(two[0]).state, len(our_pulls(remote))) == (State.LANDED, 1)


def test_lines_that_reviewers_delete_or_reword_are_followed(remote, repository, two):
    better = "Put the date in each migration's name."
    push(remote, {"AGENTS.md": without(on_branch(remote), FIRST).replace(SECOND, better)})
    advance(repository)
    assert (promotion_of(two[0]).state, promotion_of(two[1]).rule) == (State.DROPPED, better)
    approve(repository, THIRD)
    advance(repository)
    assert_holds(remote, THIRD)
    assert (better in on_branch(remote), better in the_pull(remote).body) == (True, True)
    remote.merge_pull(the_pull(remote))
    advance(repository)
    assert [promotion_of(each).state for each in two] == [State.DROPPED, State.LANDED]


def test_a_retired_line_that_reviewers_put_back_stays(remote, repository, two):
    remote.merge_pull(the_pull(remote))
    advance(repository)
    rules.retire(two[0], "", LEAD, Via.PULL_REQUEST)
    send_due()
    remote.commit_files({"AGENTS.md": remote.read_file("AGENTS.md")}, branch=our_pulls(remote)[-1].head_ref)
    advance(repository)
    assert (promotion_of(two[0]).state, our_pulls(remote)[-1].closed) == (State.LANDED, True)


@with_and_without_a_push
def test_rewording_in_the_dashboard_reaches_the_pull_request(remote, repository, two, is_pushed_to):
    if is_pushed_to:
        push(remote)
    drafts = [ArrangedRule(promotion_of(two[0]).pk, THIRD, "Safety"), ArrangedRule(promotion_of(two[1]).pk, SECOND, "")]
    arrange(repository, "AGENTS.md", drafts, LEAD, version=plan_files(repository).files["AGENTS.md"].version)
    send_due()
    assert_holds(remote, SECOND, THIRD)
    assert "# Safety" in on_branch(remote)


@with_and_without_a_push
def test_it_is_closed_with_a_note_once_its_rules_have_landed_otherwise(remote, repository, two, is_pushed_to):
    if is_pushed_to:
        push(remote)
    remote.commit_files({"AGENTS.md": f"{ORIGINAL}- {FIRST}\n"})
    advance(repository)
    assert (FIRST in the_pull(remote).body, the_pull(remote).closed) == (False, False)
    remote.commit_files({"AGENTS.md": f"{ORIGINAL}- {FIRST}\n- {SECOND}\n"})
    advance(repository)
    advance(repository)
    (note,) = the_pull(remote).comments
    assert (the_pull(remote).closed, "landed some other way" in note.body) == (True, True)
    assert [promotion_of(each).state for each in two] == [State.LANDED] * 2


@pytest.mark.parametrize("step", [{"method": "POST", "path": "/comments"}, {"method": "PATCH", "path": "/issues/*"}])
def test_an_issue_whose_rule_has_landed_is_closed_with_one_note(github, remote, repository, step):
    approve(repository, FIRST, via=Via.ISSUE)
    send_due()
    remote.commit_files({"AGENTS.md": f"{ORIGINAL}- {FIRST}\n"})
    github.faults.stored_then(502, **step)
    advance(repository)
    send_now(repository)
    (note,) = remote.issues[0].comments
    assert (remote.issues[0].closed, "is now in `AGENTS.md`" in note.body) == (True, True)


@pytest.mark.parametrize("loss", ["restore", "reconnect"])
def test_rules_that_the_database_has_forgotten_stay_in_it(github, remote, repository, loss):
    if loss == "restore":
        github.faults.lag(times=None)
    approve(repository, FIRST)
    send_due()
    backup = RulesPull.objects.values().get()
    forgotten = approve(repository, SECOND)
    send_due()
    if loss == "restore":
        Pattern.objects.filter(pk=forgotten.pk).delete()
        RulesPull.objects.update(**backup)
    else:
        repository.delete()
        advance(repository := connect("acme/app", "standin"))
    approve(repository, THIRD)
    send_due()
    assert_holds(remote, FIRST, SECOND, THIRD)
    approve(repository, SECOND)
    send_due()
    assert_holds(remote, FIRST, SECOND, THIRD)
    assert len(our_pulls(remote)) == 1


def test_earlier_quotes_are_read_again_before_the_description_is_sent_again(remote, repository, pattern):
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    remote.delete_comment(remote.pulls[1].inline_comments[0])
    approve(repository, FIRST)
    send_due()
    assert [words in the_pull(remote).body for words in (TRANSLATE[1], TRANSLATE[4])] == [False, True]


def as_released(pattern):
    """Queues a write as 0.1.0 did, for a PR of its own."""
    service.approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    evidence = bodies.grounds_in(Write.objects.get().body)
    body = f"## Target\n\n**Target file**: `AGENTS.md`\n\n## Change\n\n{RULE}\n\n### Evidence\n\n{evidence}"
    Write.objects.update(body=body)
    return Write.objects.get()


def test_an_unsent_write_from_the_first_release_goes_into_it(remote, repository, pattern):
    as_released(pattern)
    approve(repository, FIRST)
    send_due()
    assert (RULE in on_branch(remote), TRANSLATE[1] in the_pull(remote).body) == (True, True)
    assert "## Target" not in the_pull(remote).body


def test_a_pull_request_from_the_first_release_is_followed(remote, repository, pattern):
    write = as_released(pattern)
    Write.objects.update(may_exist=True, sent_as=["standin"])
    body = f"{write.body}\n\n{bodies.write_tag(write.key)}"
    old = remote.add_pull(write.title, body, author="standin", files={"AGENTS.md": f"{ORIGINAL}- {RULE}\n"})
    approve(repository, FIRST)
    advance(repository)
    assert (promotion_of(pattern).item_number, RULE in on_branch(remote), old.closed) == (old.number, False, False)
    with pytest.raises(DecisionError, match="Close it on GitHub"):
        service.undo(pattern, LEAD)
    remote.commit_files({"AGENTS.md": f"- {RULE}\n"})
    advance(repository)
    assert (promotion_of(pattern).state, old.closed, len(old.comments)) == (State.LANDED, True, 1)
