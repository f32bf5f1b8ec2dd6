"""Finds the PRs that GitHub shows as closed although a merge bot or a maintainer put them on the default branch."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from feedback.outcomes.changes import REBASE_TAKES, MergedPull, subject_of
from feedback.outcomes.messages import pull_numbers_in
from feedback.outcomes.titles import title_key, without_tags
from feedback.records import CommitRecord

# A merge queue makes the commit, tests it, and closes the PR only then.
CLOSED_WITHIN = timedelta(days=1)

# The places in which a commit names its own PR: the end of the subject, the subject of a merge, and a trailer.
_OWN_PULL = re.compile(
    r"\A[^\n]*(\(#[0-9]+\))\r?$"
    r"|\A(?:\w+ )?merge (?:of |pull request |PR )?((?:\S*#[0-9]+ ?)+)"
    r"|^(?:GitHub-)?(?:PR|pull[ -]request)(?:[ -](?:URL|resolved|closed?))?:? (\S+)\r?$",
    re.IGNORECASE | re.MULTILINE,
)


def landed_pulls(
    closed: Sequence[MergedPull], merged: Sequence[MergedPull], commits: Sequence[CommitRecord], names: Collection[str]
) -> Iterator[MergedPull]:
    """Those of the closed PRs whose commit is on the default branch, each with that commit as its merge.

    A closed PR comes with the time of its closing as `merged_at`.
    """
    taken = {sha for pull in merged for sha in (pull.merge_commit_sha, pull.head_sha)}
    free = {commit.sha: commit for commit in commits if commit.sha not in taken}
    naming: dict[int, list[CommitRecord]] = defaultdict(list)
    for commit in free.values():
        for number in pull_numbers_in(commit.message, names):
            naming[number].append(commit)
    for pull in closed:
        if found := [commit for commit in naming[pull.number] if _lands(commit, pull, names)]:
            commit = _end_of_first_push(found)
            yield replace(pull, merged_at=commit.committed_at, merge_commit_sha=commit.sha)
        # A branch that was reset to its base also has its head on the default branch, under another title.
        elif (head := free.get(pull.head_sha)) and _has_title_of(head, pull):
            yield replace(pull, merge_commit_sha=head.sha)


def _lands(commit: CommitRecord, pull: MergedPull, names: Collection[str]) -> bool:
    """Whether a commit that names a PR is that PR's change. A mention alone may be of a PR that it replaces."""
    if _has_title_of(commit, pull):
        return True
    own = " ".join(text for places in _OWN_PULL.findall(commit.message) for text in places)
    return pull.number in pull_numbers_in(own, names) and abs(pull.merged_at - commit.committed_at) <= CLOSED_WITHIN


def _has_title_of(commit: CommitRecord, pull: MergedPull) -> bool:
    return title_key(without_tags(subject_of(commit))) == title_key(without_tags(pull.title))


def _end_of_first_push(commits: Sequence[CommitRecord]) -> CommitRecord:
    """Each commit of a PR may name it, and all do so again if it lands a second time."""
    start = min(commit.committed_at for commit in commits)
    first = [commit for commit in commits if commit.committed_at - start <= REBASE_TAKES]
    parents = {sha for commit in first for sha in commit.parents}
    return max(first, key=lambda commit: (commit.sha not in parents, commit.committed_at, commit.sha))
