import json
from dataclasses import replace
from datetime import timedelta
from io import StringIO
from random import Random

import pytest
from django.core.management import CommandError, call_command

from feedback.actors import COMMAND_LINE
from feedback.collect import store
from feedback.collect.connect import connect
from feedback.detect.corrections import set_marker_category
from feedback.models import Repository
from feedback.outcomes import rescan, service
from feedback.outcomes.listing import outcome_rows
from feedback.outcomes.service import update_outcomes
from feedback.records import CommentKind, CommitRecord, PullState
from knowledgesite.sample.history import FULL_NAME, build_history
from tests.builders import TRANSLATE, advance, asked, comment, day, imported, pull

pytestmark = pytest.mark.django_db
SHA = "a" * 40


def review(number, state, **fields):
    return comment(number, "", kind=CommentKind.REVIEW, review_state=state, **fields)


def derived(records, name="acme/app"):
    repository, _ = Repository.objects.get_or_create(full_name=name)
    store.save(repository, records)
    update_outcomes(repository)
    return repository


def outcomes(repository):
    return dict(repository.outcomes.values_list("number", "outcome"))


def rows(repository):
    return [row | {"repository": None} for row in outcome_rows(repository.outcomes.order_by("number"))]


def test_each_outcome_has_its_reward_and_date():
    repository = derived(
        [
            *(pull(1), review(1, "APPROVED"), review(1, "CHANGES_REQUESTED", at=day(30))),
            *(pull(2), review(2, "CHANGES_REQUESTED"), review(2, "APPROVED")),
            *(pull(3, state=PullState.CLOSED), review(3, "CHANGES_REQUESTED")),
            *(pull(4), review(4, "CHANGES_REQUESTED"), pull(5, body="Reverts #4")),
            pull(6, state=PullState.OPEN),
            comment(7, "This PR is known only from this comment."),
        ]
    )
    assert [(row["pr"], row["outcome"], row["reward"]) for row in rows(repository)] == [
        (1, "merged_clean", 1.0),
        (2, "merged_with_changes", 0.7),
        (3, "closed_unmerged", 0.0),
        (4, "reverted", -1.0),
        (5, "merged_clean", 1.0),
        (6, "open", None),
    ]
    assert repository.outcomes.get(number=1).dated_at == day(1) + timedelta(hours=5)
    assert repository.outcomes.get(number=6).dated_at == day(6)


@pytest.mark.parametrize("state", [PullState.OPEN, PullState.CLOSED])
def test_a_revert_pr_counts_only_once_it_is_merged(state):
    revert = {"title": 'Revert "Change 1"', "body": "Reverts acme/app#1", "head_ref": "revert-1-work"}
    assert outcomes(derived([pull(1), pull(2, state=state, **revert)]))[1] == "merged_clean"
    assert outcomes(derived([pull(2, **revert)]))[1] == "reverted"


def closed(number, title="Add a cache", **fields):
    return pull(number, title=title, state=PullState.CLOSED, **fields)


@pytest.mark.parametrize(
    ("message", "at", "expected"),
    [
        ("Add a cache (#1)", 1.2, "merged_clean"),
        ("Cache the prices (#1)\r\n\r\nThe subject was edited.", 1.2, "merged_clean"),
        ("Auto merge of #1 - someone:cache, r=maintainer", 1.2, "merged_clean"),
        ("Merge #9 #1\n\n9: Another change", 1.2, "merged_clean"),
        ("prices: cache\n\nPR-URL: https://github.com/acme/app/pull/1", 1.2, "merged_clean"),
        ("Cache\n\nPull Request resolved: https://github.com/acme/app/pull/1", 1.2, "merged_clean"),
        ("Add a cache\n\nCloses #1", 9, "merged_clean"),
        ("Speed up the query\n\nCloses #1", 1.2, "closed_unmerged"),
        ("A better fix than #1", 1.2, "closed_unmerged"),
        ("Tidy up\n\nPR-URL: https://github.com/other/app/pull/1", 1.2, "closed_unmerged"),
        ("A commit from the project that this one forked (#1)", 90, "closed_unmerged"),
        ("Add a cache", 1.2, "closed_unmerged"),
    ],
)
def test_a_closed_pr_is_merged_if_its_commit_is_on_the_default_branch(message, at, expected):
    derived([closed(1, "[Merged by Bors] - Add a cache")])
    assert outcomes(derived([CommitRecord(SHA, message, day(at))])) == {1: expected}


@pytest.mark.parametrize(("subject", "expected"), [("Add a cache", "merged_clean"), ("Bump", "closed_unmerged")])
def test_a_closed_pr_whose_head_was_pushed(subject, expected):
    assert outcomes(derived([closed(1, head_sha=SHA), CommitRecord(SHA, subject, day(1))])) == {1: expected}


def test_a_closed_pr_that_another_pr_replaced_stays_closed():
    replacement = [pull(2, merge_commit_sha=SHA), CommitRecord(SHA, "Add a cache (#2)\n\nCloses #1", day(2.2))]
    assert outcomes(derived([closed(1), *replacement])) == {1: "closed_unmerged", 2: "merged_clean"}


def test_prs_that_a_bot_landed_are_reverted_like_any_other_in_any_order_of_arrival():
    records = [
        *(closed(1), CommitRecord(SHA, "Add a cache (#1)", day(1.2))),
        *(closed(2, "Go back", body="Reverts #1"), CommitRecord("b" * 40, "Go back (#2)", day(2.2), (SHA,))),
        review(2, "CHANGES_REQUESTED"),
    ]
    for index, order in enumerate([records, records[::-1], Random(1).sample(records, 5)]):
        for record in order:
            repository = derived([record], f"acme/order-{index}")
        assert outcomes(repository) == {1: "reverted", 2: "merged_with_changes"}
    repository.commits.all().delete()
    assert set(outcomes(derived([], repository.full_name)).values()) == {"closed_unmerged"}


def test_a_partial_revert_leaves_the_outcome():
    row = rows(derived([pull(1), review(1, "CHANGES_REQUESTED"), pull(2, body="Reverts a part of #1")]))[0]
    assert (row["reward"], row["revert_status"], row["proof"]) == (0.7, "partial", "Reverts a part of #1")


def test_the_result_is_the_same_in_any_order_of_arrival():
    records = [
        pull(1, merge_commit_sha=SHA),
        CommitRecord(SHA, "Change 1 (#1)\n\nCo-authored-by: Claude <noreply@anthropic.com>", day(1.3)),
        CommitRecord("b" * 40, f"Go back\n\nThis reverts commit {SHA}.", day(2), (SHA,)),
        *(pull(3), pull(4, title='Revert "Change 3"'), pull(5, title="Change 3")),
        *(review(3, "CHANGES_REQUESTED"), comment(3, "Why?", path="shop/cart/a.py"), pull(6)),
    ]
    expected = rows(derived(records))
    assert [row["outcome"] for row in expected[:2]] == ["reverted", "merged_with_changes"]
    assert (expected[0]["agent"], expected[1]["area"]) == ("Claude Code", "shop/cart")
    for index, order in enumerate([records, records[::-1], *(Random(n).sample(records, 9) for n in range(3))]):
        for record in order:
            repository = derived([record], f"acme/order-{index}")
        assert rows(repository) == expected


def test_what_is_taken_back_on_github_is_taken_back_here():
    requested = review(3, "CHANGES_REQUESTED")
    commit = CommitRecord("b" * 40, f"This reverts commit {SHA}.", day(9))
    repository = derived(
        [pull(1, merge_commit_sha=SHA), pull(2), pull(3), pull(4, body="Reverts #2"), requested, commit]
    )
    assert outcomes(repository) == {1: "reverted", 2: "reverted", 3: "merged_with_changes", 4: "merged_clean"}
    repository.commits.all().delete()
    assert outcomes(derived([]))[1] == "merged_clean"
    derived([pull(4, body="Follows up on #2"), replace(requested, review_state="DISMISSED")])
    assert set(outcomes(repository).values()) == {"merged_clean"}
    assert not repository.pulls.filter(is_reverted=True).exists()


def test_categories_follow_a_correction_and_a_deletion():
    repository = imported(asked(TRANSLATE[:1]))
    for category in ("security", "naming"):
        set_marker_category(repository.markers.get(), category, COMMAND_LINE)
        assert rows(derived([]))[0]["categories"] == [category]
    store.remove_comments_not_in(repository, {1: []})
    assert rows(derived([]))[0]["categories"] == []


def test_new_comments_and_ordinary_merges_need_no_scan(monkeypatch):
    derived([pull(1), pull(2, body="Reverts #1")])
    monkeypatch.delattr(rescan, "scan")
    repository = derived([comment(1, "Why?"), pull(3), CommitRecord(SHA, "Change 3 (#3)", day(4))])
    assert outcomes(repository) == {1: "reverted", 2: "merged_clean", 3: "merged_clean"}


def test_a_run_that_was_cut_short_is_finished_by_the_next(monkeypatch):
    derived([pull(1)])
    with monkeypatch.context() as patch:
        patch.delattr(service, "refresh_patterns_on")
        with pytest.raises(NameError):
            derived([pull(2, body="Reverts #1")])
    assert derived([]).pulls.get(number=1).is_reverted


def test_a_revert_marks_and_raises_a_pattern_and_a_reapply_lowers_it():
    repository = imported(asked(TRANSLATE))
    pattern = repository.patterns.ranked().first()
    number = pattern.evidence.first().marker.number
    score = pattern.score
    assert repository.markers.filter(number=number).first().category in rows(repository)[number - 1]["categories"]

    imported([pull(20, body=f"Reverts #{number}")])
    pattern.refresh_from_db()
    assert pattern.reverted_count == 1
    assert pattern.score > score

    imported([pull(21, body="Reverts #20")])
    pattern.refresh_from_db()
    assert (pattern.reverted_count, pattern.score) == (0, pytest.approx(score))


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_from_a_sync(github, method):
    origin = github.add_repository("acme/app")
    first = origin.add_pull("Add a cache", files={"shop/cart/cache.py": "pass\n"}, branch="codex/cache")
    origin.add_review(first, "Not yet.", state="CHANGES_REQUESTED")
    merged = origin.merge_pull(first, method)
    repository = connect("acme/app", "standin")
    advance(repository)
    row = rows(repository)[0]
    assert (row["outcome"], row["agent"], row["area"]) == ("merged_with_changes", "Codex", "shop/cart")

    origin.commit_files({"shop/cart/cache.py": None}, f"Go back\n\nThis reverts commit {merged.sha}.")
    advance(repository)
    row = rows(repository)[0]
    assert row["outcome"] == "reverted"
    assert row["proof_url"].endswith(repository.commits.get(message__startswith="Go back").sha)

    again = origin.add_pull('Reapply "Add a cache"', files={"shop/cart/cache.py": "pass\n"})
    origin.merge_pull(again, method)
    advance(repository)
    row = rows(repository)[0]
    assert (row["outcome"], row["revert_status"]) == ("merged_with_changes", "restored")
    assert row["restored_url"].endswith(f"/pull/{again.number}")


def test_the_sample():
    repository = derived(build_history(day(400)).records, FULL_NAME)
    assert {row["title"]: row["revert_status"] for row in rows(repository) if row["revert_status"]} == {
        "Cache product prices for an hour": "reverted",
        "Drop the legacy address columns": "reverted",
        "Retry failed card charges automatically": "reverted",
        "Load the checkout bundle lazily": "restored",
        'Revert "Load the checkout bundle lazily"': "reverted",
        "Expire idle sessions after 15 minutes": "reverted",
        "Rank search results by margin and add synonyms": "partial",
        "Export all orders to the warehouse in one batch": "reverted",
        "Apply the best coupon automatically": "reverted",
    }
    assert {row["agent"] for row in rows(repository)} == {None, "Claude Code", "Codex", "Copilot", "Cursor"}


def test_the_command():
    def run(*arguments):
        output, errors = StringIO(), StringIO()
        call_command("outcomes", *arguments, stdout=output, stderr=errors)
        return output.getvalue(), errors.getvalue()

    derived([pull(1, title="Clear\x1b[2J it"), pull(2, body="Reverts #1"), pull(3, state=PullState.OPEN)])
    output, errors = run("acme/app", "--json")
    assert [(row["pr"], row["reward"]) for row in json.loads(output)] == [(1, -1.0), (2, 1.0), (3, None)]
    assert "cannot be told apart" in errors

    derived([review(2, "APPROVED")])
    output, errors = run("acme/app")
    assert output.splitlines()[1].split() == ["1", "reverted", "-1.0", "Clear", "[2J", "it"]
    assert errors == ""
    with pytest.raises(CommandError, match="not known here"):
        run("acme/other")
