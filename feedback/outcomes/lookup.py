"""Finds what a number, a SHA or a quoted title refers to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from feedback.outcomes.changes import Change, subject_of
from feedback.outcomes.messages import ParsedMessage
from feedback.outcomes.titles import QuotedTitle, last_number, title_key, without_tags
from feedback.outcomes.trailers import SHORTEST_SHA, is_same_commit

SHORTEST_CUT_TITLE = 20
RECENT = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class RevertedChange:
    change: Change
    sha: str = ""  # Set where one of its commits was named.
    is_whole: bool = True


class Lookup:
    def __init__(self, changes: Sequence[Change]) -> None:
        self._position = {change: position for position, change in enumerate(changes)}
        self._by_number = {change.pull.number: change for change in changes if change.pull}
        self._by_sha: dict[str, list[RevertedChange]] = defaultdict(list)
        self._by_title: dict[str, list[RevertedChange]] = defaultdict(list)
        self._by_bare_title: dict[str, list[RevertedChange]] = defaultdict(list)
        for change in changes:
            self._add(change)

    def by_number(self, number: int | None, source: Change) -> RevertedChange | None:
        change = self._by_number.get(number or 0)
        if change is None or change is source or change.landed_at > source.landed_at:
            return None
        return RevertedChange(change)

    def by_sha(self, sha: str) -> RevertedChange | None:
        found = [target for target in self._by_sha.get(sha[:SHORTEST_SHA], ()) if is_same_commit(target.sha, sha)]
        if not found or not all(is_same_commit(found[0].sha, target.sha) for target in found):
            return None
        target = next((target for target in found if target.is_whole and target.change.pull), found[0])
        # A copy stands for its PR only if it is the one way in which the PR reached the default branch.
        # Otherwise it is a backport, and undoing that leaves the PR in place.
        original = self._original_of(target.change)
        return RevertedChange(original) if original and not original.commits else target

    def by_quote(self, quote: QuotedTitle, source: Change, source_sha: str) -> RevertedChange | None:
        titled = [
            target
            for target in self._titled(quote)
            if self._position[target.change] < self._position[source]
            or (target.change is source and source_sha and target.sha not in ("", source_sha))
        ]
        titled.sort(key=lambda target: (self._position[target.change], target.is_whole))
        if titled and titled[-1].change is source:
            return titled[-1]
        numbered = self.by_number(quote.number, source)
        if numbered and any(target.change is numbered.change for target in titled):
            return numbered
        originals = [target for target in titled if not self._original_of(target.change)]
        if not (numbered and quote.is_number_sure):
            return originals[-1] if originals else None
        # The number may have been part of another PR's own title, as in "Follow up on the parser (#12)".
        if ending_in_it := [target for target in originals if quote.number in map(last_number, target.change.titles)]:
            return ending_in_it[-1]
        is_backport_of_it = title_key(numbered.change.titles[0]) in map(title_key, source.titles)
        return None if is_backport_of_it else numbered

    def by_branch(self, parsed: ParsedMessage, source: Change) -> RevertedChange | None:
        branch = parsed.branch
        target = self.by_number(branch.number, source) if branch else None
        if branch is None or target is None or target.change.pull is None:
            return None
        # `revert-404-page` is not about PR 404, unless that PR has only just been merged.
        is_recent = source.landed_at - target.change.landed_at <= RECENT
        return target if is_recent or branch.original in ("", target.change.pull.head_ref) else None

    def same_titled(self, title: str, source: Change) -> list[Change]:
        """The PRs that landed before under this title."""
        changes = dict.fromkeys(target.change for target in self._by_title.get(title_key(title), ()) if target.is_whole)
        return [change for change in changes if change.pull and self._position[change] < self._position[source]]

    def _titled(self, quote: QuotedTitle) -> list[RevertedChange]:
        if quote.is_cut_short and len(quote.key) >= SHORTEST_CUT_TITLE:
            return [target for key, found in self._by_title.items() if key.startswith(quote.key) for target in found]
        return self._by_title.get(quote.key) or self._by_bare_title.get(quote.key, [])

    def _original_of(self, change: Change) -> Change | None:
        """The PR of which a pushed commit is a copy."""
        return None if change.pull else self._by_number.get(last_number(change.titles[0]) or 0)

    def _add(self, change: Change) -> None:
        whole = {commit.sha for commit in change.commits[-1:]}
        if change.pull:
            whole |= {change.pull.merge_commit_sha, change.pull.head_sha} - {""}
            self._add_title(change.pull.title, RevertedChange(change))
        for commit in change.commits:
            target = RevertedChange(change, commit.sha, commit.sha in whole)
            self._by_sha[commit.sha[:SHORTEST_SHA].lower()].append(target)
            self._add_title(subject_of(commit), target)
        for sha in whole.difference(commit.sha for commit in change.commits):
            self._by_sha[sha[:SHORTEST_SHA].lower()].append(RevertedChange(change, sha))

    def _add_title(self, title: str, target: RevertedChange) -> None:
        if key := title_key(title):
            self._by_title[key].append(target)
        if (bare := without_tags(title)) != title:
            self._by_bare_title[title_key(bare)].append(target)
