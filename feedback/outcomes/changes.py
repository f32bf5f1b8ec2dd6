"""Groups the default branch's commits by the PR that brought them: by merge, squash or rebase."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice

from feedback.outcomes.titles import last_number
from feedback.records import CommitRecord

LONGEST_WALK = 2000
REBASE_TAKES = timedelta(seconds=5)  # A rebase merge stamps all of its commits with the time of the merge.


@dataclass(frozen=True, slots=True)
class MergedPull:
    number: int
    title: str
    body: str
    url: str
    merged_at: datetime
    merge_commit_sha: str
    head_sha: str
    head_ref: str
    base_ref: str
    commit_count: int | None


@dataclass(eq=False, slots=True)
class Change:
    """A merged PR with those of its commits that are on the default branch, or a commit that was pushed."""

    landed_at: datetime
    pull: MergedPull | None = None
    commits: list[CommitRecord] = field(default_factory=list)  # Oldest first.

    @property
    def reference(self) -> str:
        return f"#{self.pull.number}" if self.pull else self.commits[0].sha[:7]

    @property
    def url(self) -> str:
        return self.pull.url if self.pull else self.commits[0].url

    @property
    def titles(self) -> list[str]:
        """The titles that it is known by, since a squash can be given another subject than the PR's title."""
        subjects = [subject_of(commit) for commit in self.commits[:1] if len(self.commits) == 1]
        return [self.pull.title, *subjects] if self.pull else subjects


def subject_of(commit: CommitRecord) -> str:
    return commit.message.lstrip().partition("\n")[0].rstrip()


def changes_in_order(pulls: Iterable[MergedPull], commits: Iterable[CommitRecord]) -> list[Change]:
    """Groups the commits into changes, in the order of landing. Within one second, parents come first."""
    by_sha = {commit.sha: commit for commit in commits}
    heights = _heights(by_sha)
    merged = sorted(pulls, key=lambda pull: (heights.get(pull.merge_commit_sha, 0), pull.merged_at, pull.number))
    merges = {pull.merge_commit_sha for pull in merged}
    unclaimed = dict(by_sha)
    changes = []
    for pull in merged:
        own = []
        if merge := unclaimed.pop(pull.merge_commit_sha, None):
            earlier = _merged_by(merge, by_sha, heights) if len(merge.parents) > 1 else _rebased(pull, merge, by_sha)
            for sha in earlier:
                if sha in unclaimed and sha not in merges:
                    own.append(unclaimed.pop(sha))
                elif len(merge.parents) == 1:
                    break
            own = [*reversed(own), merge]
        changes.append(Change(pull.merged_at, pull, own))
    changes += [Change(commit.committed_at, None, [commit]) for commit in unclaimed.values()]

    def position(change: Change) -> tuple[datetime, int, int, str]:
        height = heights[change.commits[-1].sha] if change.commits else 0
        return change.landed_at, height, change.pull.number if change.pull else 0, change.reference

    return sorted(changes, key=position)


def _heights(by_sha: Mapping[str, CommitRecord]) -> dict[str, int]:
    """Numbers the commits so that each is higher than its parents."""
    heights: dict[str, int] = {}
    entered: set[str] = set()
    waiting = sorted(by_sha, reverse=True, key=lambda sha: (by_sha[sha].committed_at, sha))
    while waiting:
        sha = waiting[-1]
        parents = by_sha[sha].parents
        if sha not in entered:
            entered.add(sha)
            waiting += [parent for parent in parents if parent in by_sha and parent not in entered]
        elif waiting.pop() not in heights:
            heights[sha] = 1 + max((heights.get(parent, 0) for parent in parents), default=0)
    return heights


def _merged_by(merge: CommitRecord, by_sha: Mapping[str, CommitRecord], heights: Mapping[str, int]) -> Iterator[str]:
    """The commits that a merge brought in, newest first, like `git rev-list FIRST..SECOND`."""
    base, head = merge.parents[:2]
    if base not in by_sha:  # The history is cut off here, so nothing tells where the branch began.
        yield head
        return
    is_in_base: dict[str, bool] = {}
    queue: list[tuple[int, str]] = []

    def reach(shas: Sequence[str], from_base: bool) -> None:
        for sha in shas:
            if sha in by_sha and sha not in is_in_base:
                heapq.heappush(queue, (-heights[sha], sha))
            is_in_base[sha] = from_base or is_in_base.get(sha, False)

    reach([base], True)
    reach([head], False)
    for _ in range(LONGEST_WALK):
        if all(is_in_base[sha] for _, sha in queue):
            return
        _, sha = heapq.heappop(queue)
        if not is_in_base[sha]:
            yield sha
        reach(by_sha[sha].parents, is_in_base[sha])


def _rebased(pull: MergedPull, last: CommitRecord, by_sha: Mapping[str, CommitRecord]) -> Iterator[str]:
    """The commits below the last one, newest first. GitHub does not say which way a PR was merged."""
    if last_number(subject_of(last)) == pull.number:
        return iter(())

    def made_with_it() -> Iterator[str]:
        commit = last
        while len(commit.parents) == 1 and commit.parents[0] in by_sha:
            commit = by_sha[commit.parents[0]]
            if abs(last.committed_at - commit.committed_at) > REBASE_TAKES:
                return
            yield commit.sha

    return islice(made_with_it(), (pull.commit_count or LONGEST_WALK) - 1)
