from dataclasses import replace
from hashlib import sha256
from random import Random

import pytest

from feedback.outcomes.changes import MergedPull
from feedback.outcomes.scan import find_reverts
from feedback.records import CommitRecord
from tests.builders import day

TITLE = "Add a price cache"


class History:
    """A default branch on which each change lands a day after the last."""

    def __init__(self):
        self.pulls, self.commits, self.today, self.tip = [], [], 0, None
        self.push("Start")

    def commit(self, message, *parents):
        sha = sha256(str(len(self.commits)).encode()).hexdigest()[:40]
        self.commits.append(CommitRecord(sha, message, day(self.today), tuple(filter(None, parents))))
        return sha

    def push(self, message):
        self.today += 1
        self.tip = self.commit(message, self.tip)
        return self.tip

    def merge(self, title, body="", *, how="squash", messages=(), branch="work", base="main", number=None):
        """A message can name the PR's earlier commits as {0} and {1}."""
        self.today += 1
        number = number or len(self.pulls) + 1
        head, sha, self.own = f"{number:07x}".ljust(40, "e"), f"{number:07x}".ljust(40, "d"), []
        if how in ("merge", "rebase"):
            for message in messages or [title]:
                self.own.append(self.commit(message.format(*self.own), self.own[-1] if self.own else self.tip))
        if how == "merge":
            head = self.own[-1]
            sha = self.tip = self.commit(f"Merge pull request #{number} from acme/{branch}\n\n{title}", self.tip, head)
        elif how == "rebase":
            sha = self.tip = self.own[-1]
        elif how == "squash":
            sha = self.tip = self.commit("\n\n".join([f"{title} (#{number})", *messages]), self.tip)
        self.pulls.append(MergedPull(number, title, body, "", day(self.today), sha, head, branch, base, None))
        return self.pulls[-1]

    def reverts(self):
        return find_reverts(self.pulls, self.commits, ["acme/app"], "main")

    def statuses(self):
        return {number: revert.revert_status for number, revert in self.reverts().items()}


@pytest.fixture
def history():
    return History()


def trailer(sha, subject="Go back"):
    return f"{subject}\n\nThis reverts commit {sha}."


@pytest.mark.parametrize("how", ["squash", "merge", "rebase", "unseen"])
@pytest.mark.parametrize(
    "revert",
    [
        {"title": "Go back", "body": "Reverts acme/app#1"},
        {"title": f'Revert "{TITLE} (#1)"'},
        {"title": 'Revert "Another wording (#1)"'},
        {"title": f'Revert "{TITLE}"'},
        {"title": f"revert: {TITLE}"},
        {"title": f"revert(prices): {TITLE.lower()} (#1)"},
        {"title": f'fix: revert "{TITLE}"'},
        {"title": "Go back", "branch": "revert-1-work"},
        {"title": f'Back out "{TITLE}"'},
        {"title": f'Roll back "{TITLE}"'},
        {"title": f'PAY-7: [urgent] (ui) Revert "{TITLE}"'},
        {"title": f'⏪ hotfix - Revert of "{TITLE}"'},
        {"title": f"[Revert] {TITLE}"},
        {"title": f"Revert D1234567: {TITLE}"},
    ],
)
def test_a_revert_without_a_trailer_reverts_the_original_and_not_itself(history, revert, how):
    history.merge(TITLE)
    history.merge(**revert, how=how)
    assert history.statuses() == {1: "reverted"}
    assert (history.reverts()[1].proof_reference, history.reverts()[1].reverted_at) == ("#2", day(3))


@pytest.mark.parametrize(
    "subject", ['Revert "feat: keep every price in a… (#9)', "revert: keep every price in a shared cache (#9)"]
)
def test_a_title_that_was_cut_short_or_lost_its_kind(history, subject):
    history.merge("feat: keep every price in a shared cache")
    history.push(subject)
    assert history.statuses() == {1: "reverted"}


@pytest.mark.parametrize("how", ["squash", "merge", "rebase"])
@pytest.mark.parametrize("named", ["merge_commit_sha", "head_sha"])
@pytest.mark.parametrize("length", [7, 40])
def test_the_trailer_names_the_merge_or_the_head(history, how, named, length):
    pull = history.merge(TITLE, how=how, messages=["First", "Second"])
    sha = history.push(trailer(getattr(pull, named)[:length]))
    assert history.statuses() == {1: "reverted"}
    assert history.reverts()[1].proof_reference == sha[:7]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_the_trailer_names_the_only_commit(history, how):
    history.merge(TITLE, how=how, messages=["Only"])
    history.push(trailer(history.own[0]))
    assert history.statuses() == {1: "reverted"}


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_one_commit_of_several_is_partial_and_all_of_them_are_whole(history, how):
    history.merge(TITLE, how=how, messages=["First", "Second"])
    first, second = history.own
    history.push(trailer(first))
    assert history.statuses() == {1: "partial"}
    history.push(trailer(second))
    assert history.statuses() == {1: "reverted"}


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_the_commit_below_a_pr_is_not_part_of_it(history, how):
    below = history.push("Bump the version")
    history.merge(TITLE, how=how, messages=["First", "Second"])
    history.push(trailer(below))
    assert history.statuses() == {}


def test_one_commit_reverts_several(history):
    one, other = history.merge(TITLE), history.merge("Warm it")
    history.push(f"{trailer(one.merge_commit_sha)}\r\nThis reverts commit {other.merge_commit_sha}, reversing\r\n")
    assert history.statuses() == {1: "reverted", 2: "reverted"}


STYLES = {
    "trailer": lambda last: {"title": "Go back", "messages": [f"This reverts commit {last.merge_commit_sha}."]},
    "body": lambda last: {"title": "Go back", "body": f"Reverts acme/app#{last.number}"},
    "numbered title": lambda last: {"title": f'Revert "{last.title} (#{last.number})"'},
    "title": lambda last: {"title": f'Revert "{last.title}"'},
    "branch": lambda last: {"title": "Go back", "branch": f"revert-{last.number}-{last.head_ref}"},
    "button": lambda last: STYLES["body"](last) | STYLES["branch"](last) | STYLES["title"](last),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_reverts_of_reverts_go_by_parity(history, style, depth):
    last = history.merge(TITLE)
    for _ in range(depth):
        last = history.merge(**STYLES[style](last))
    assert history.statuses() == {n: "restored" if (depth - n) % 2 else "reverted" for n in range(1, depth + 1)}


def test_pushed_reverts_and_reapplies_go_by_parity(history):
    history.merge(TITLE)
    for subject, expected in [
        (f'Revert "{TITLE} (#1)"', "reverted"),
        (f'Reapply "{TITLE} (#1)"', "restored"),
        (f'Revert "Reapply "{TITLE} (#1)""', "reverted"),
        (f'Reapply "Reapply "{TITLE} (#1)""', "restored"),
    ]:
        history.push(subject)
        assert history.statuses() == {1: expected}


def test_parity_holds_where_the_reverts_between_are_missing(history):
    history.merge(TITLE)
    history.push(f'Revert "Revert "Revert "{TITLE}"""')
    assert history.statuses() == {1: "reverted"}


@pytest.mark.parametrize(
    "again", [{"title": f'Reapply "{TITLE}"'}, {"title": "Reland #1"}, {"title": "Retry", "body": f'Reapply "{TITLE}"'}]
)
def test_a_reapply_restores_the_original_and_undoes_its_revert(history, again):
    history.merge(TITLE)
    history.merge(f'Revert "{TITLE}"')
    history.merge(**again)
    assert history.statuses() == {1: "restored", 2: "reverted"}
    assert history.reverts()[1].restored_reference == "#3"


@pytest.mark.parametrize("land", [History.merge, History.push, lambda history, title: history.push(f"{title} (#1)")])
def test_a_change_that_lands_again_under_its_own_title_is_restored_until_that_is_reverted(history, land):
    history.push(trailer(history.merge(TITLE).merge_commit_sha))
    land(history, TITLE)
    assert history.statuses() == {1: "restored"}
    history.push(trailer(history.tip))
    assert history.statuses()[1] == "reverted"


@pytest.mark.parametrize("notes", ["## 2.0\n### Reverts\n* revert #1 (#2)", "Changes:\n- Reverts #1", "- Revert #1"])
def test_release_notes_do_not_revert_again_what_was_restored(history, notes):
    history.merge(TITLE)
    history.merge("Go back", "Reverts #1")
    history.merge("Go forward", "Reverts #2")
    history.merge("Release 2.0", notes, messages=[notes])
    assert history.statuses() == {1: "restored", 2: "reverted"}


def test_a_revert_may_quote_a_title_without_its_ticket(history):
    history.merge(f"[ui] PAY-6 {TITLE}")
    history.merge(f'PAY-7 Revert "{TITLE}"')
    assert history.statuses() == {1: "reverted"}


def test_a_title_that_many_prs_have_restores_nothing(history):
    history.merge("Update README.md")
    history.merge("Update README.md")
    history.merge('Revert "Update README.md"')
    history.merge("Update README.md")
    assert history.statuses() == {2: "reverted"}


def test_the_same_revert_twice_is_not_a_reapply(history):
    pull = history.merge(TITLE)
    first = history.push(trailer(pull.merge_commit_sha))
    history.push(trailer(pull.merge_commit_sha))
    assert history.statuses() == {1: "reverted"}
    assert history.reverts()[1].proof_reference == first[:7]


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("sha", ["{0}", "abcdef1"])
def test_a_commit_reverted_inside_its_own_pr(history, how, sha):
    history.merge("Fix a typo")
    history.merge(TITLE, how=how, messages=["Fix a typo", trailer(sha, 'Revert "Fix a typo"'), "Add the cache"])
    assert history.statuses() == {}


def test_a_commit_reverted_inside_its_own_squashed_pr(history):
    history.merge("Fix a typo")
    history.merge(TITLE, messages=["* Fix a typo", trailer("abcdef1", '* Revert "Fix a typo"')])
    assert history.statuses() == {}


def test_a_revert_that_is_taken_back_inside_its_own_pr(history):
    pull = history.merge(TITLE)
    history.merge("Try things", how="merge", messages=[trailer(pull.merge_commit_sha), trailer("{0}"), "Fix it"])
    assert history.statuses() == {}


@pytest.mark.parametrize(
    "title",
    [
        "Revert the lock file when sync fails",
        "Revert the lock file when sync fails (#1)",
        "Add a revert button",
        'Do not revert "Write the lock file"',
        "undo: keep the cursor in place (#1)",
        "rollback(db): close the connection (#1)",
    ],
)
def test_a_title_that_only_uses_the_word(history, title):
    history.merge("Write the lock file")
    history.merge(title)
    assert history.statuses() == {}


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Keep the synonyms", "Reverts a part of #1"),
        (f'Revert "{TITLE}"', "Reverts #1, except for the tests."),
        (f'Partially revert "{TITLE}"', ""),
    ],
)
def test_a_partial_revert_is_noted_even_with_a_trailer(history, title, body):
    pull = history.merge(TITLE)
    history.merge(title, body, messages=[f"This reverts commit {pull.merge_commit_sha}."], branch="revert-1-work")
    assert history.statuses() == {1: "partial"}
    assert history.reverts()[1].proof.startswith(body or title)


def test_reverting_a_backport_leaves_the_original(history):
    history.merge(TITLE)
    history.push(trailer(history.push(f"{TITLE} (#1)"), f'Revert "{TITLE} (#1)"'))
    assert history.statuses() == {}


def test_a_pr_that_reached_the_default_branch_as_a_copy(history):
    history.merge(TITLE, how="unseen", base="release")
    history.push(trailer(history.push(f"{TITLE} (#1)")))
    assert history.statuses() == {1: "reverted"}


@pytest.mark.parametrize(("base", "expected"), [("main", {}), ("release", {1: "reverted"})])
def test_a_revert_on_a_release_branch_counts_only_for_that_branch(history, base, expected):
    history.merge(TITLE, how="unseen", base=base)
    history.merge("Go back", "Reverts #1", how="unseen", base="release")
    assert history.statuses() == expected


def test_a_number_in_a_title_is_not_taken_for_the_pr(history):
    history.merge(TITLE)
    history.merge("Follow up on the cache (#1)")
    history.merge('Revert "Follow up on the cache (#1)"')
    assert history.statuses() == {2: "reverted"}


def test_a_branch_that_only_looks_like_the_buttons(history):
    history.merge(TITLE, number=404)
    history.today += 400
    history.merge("Bring back the old error page", branch="revert-404-page", number=900)
    assert history.statuses() == {}


def test_nothing_is_reverted_before_it_is_merged(history):
    history.merge("Go back", "Reverts #2")
    history.merge(TITLE)
    assert history.statuses() == {}


def test_commits_of_one_second_follow_their_parents_in_any_order(history):
    sha = history.merge(TITLE).merge_commit_sha
    for _ in range(5):
        sha = history.push(trailer(sha))
    history.commits[2:] = [replace(commit, committed_at=day(9)) for commit in history.commits[2:]]
    for seed in range(5):
        Random(seed).shuffle(history.commits)
        assert history.statuses() == {1: "reverted"}
        assert history.reverts()[1].proof_reference == sha[:7]
