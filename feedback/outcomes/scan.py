"""Replays the merged PRs and the default branch's commits in the order in which they landed, following each revert."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto

from feedback.models.outcomes import RevertStatus
from feedback.outcomes.changes import Change, MergedPull, changes_in_order
from feedback.outcomes.lookup import Lookup, RevertedChange
from feedback.outcomes.messages import ParsedMessage, mentions_revert, parse_commit, parse_pull
from feedback.outcomes.titles import QuotedTitle, last_number
from feedback.records import CommitRecord

LONGEST_PROOF = 300


@dataclass(frozen=True, slots=True)
class Revert:
    """What undid a PR, and what brought it back if anything did."""

    revert_status: str = ""
    reverted_at: datetime | None = None
    proof: str = ""
    proof_reference: str = ""
    proof_url: str = ""
    restored_at: datetime | None = None
    restored_reference: str = ""
    restored_url: str = ""


class _Effect(Enum):
    UNDO = auto()
    REDO = auto()
    UNDO_PART = auto()
    REDO_PART = auto()


_OPPOSITE = {
    _Effect.UNDO: _Effect.REDO,
    _Effect.REDO: _Effect.UNDO,
    _Effect.UNDO_PART: _Effect.REDO_PART,
    _Effect.REDO_PART: _Effect.UNDO_PART,
}
_Step = tuple[Change, _Effect, str]  # What happens to which change, and the words that say so.


@dataclass
class _Record:
    """What one change did to earlier ones."""

    effects: dict[Change, tuple[_Effect, str]] = field(default_factory=dict)
    by_commit: dict[str, list[_Step]] = field(default_factory=dict)
    targets: set[Change] = field(default_factory=set)  # Those that it names itself.
    said_partial: dict[Change, str] = field(default_factory=dict)  # These words outweigh a trailer.
    is_titled_revert: bool = False

    def add(self, change: Change, effect: _Effect, words: str) -> None:
        earlier, _ = self.effects.get(change, (None, ""))
        if earlier is _OPPOSITE[effect]:
            del self.effects[change]
        elif earlier is None or (earlier, effect) == (_Effect.UNDO_PART, _Effect.UNDO):
            self.effects[change] = effect, words


def find_reverts(
    pulls: Sequence[MergedPull], commits: Iterable[CommitRecord], names: Collection[str], default_branch: str = ""
) -> dict[int, Revert]:
    """Finds what became of each reverted PR, by number. An unknown default branch is the commonest base."""
    bases = Counter(pull.base_ref for pull in pulls)
    changes = changes_in_order(pulls, commits)
    replay = _Replay(Lookup(changes), names, default_branch or max(sorted(bases), key=bases.__getitem__, default=""))
    for change in changes:
        replay.land(change)
    return {change.pull.number: revert for change, revert in replay.reverts.items() if change.pull}


class _Replay:
    def __init__(self, lookup: Lookup, names: Collection[str], default_branch: str) -> None:
        self.reverts: dict[Change, Revert] = {}
        self._lookup = lookup
        self._names = names
        self._default_branch = default_branch
        self._records: dict[Change, _Record] = {}
        self._last_moved_by: dict[Change, Change] = {}

    def land(self, change: Change) -> None:
        record = self._records[change] = _Record()
        for sha, parsed in self._messages(change):
            record.by_commit[sha] = list(self._steps(parsed, change, sha))
            for step in record.by_commit[sha]:
                record.add(*step)
        for original in self._landed_again(change):
            record.add(original, _Effect.REDO, "")
        for other, words in record.said_partial.items():
            record.effects[other] = _Effect.UNDO_PART, words
        for other, (effect, words) in list(record.effects.items()):
            if not (self._reaches(change, other) and self._apply(change, other, effect, words)):
                del record.effects[other]
        if not record.by_commit and not record.effects:
            del self._records[change]

    def _messages(self, change: Change) -> Iterator[tuple[str, ParsedMessage]]:
        for commit in change.commits:
            if mentions_revert(commit.message):
                yield commit.sha, parse_commit(commit.message, self._names)
        if (pull := change.pull) and mentions_revert(pull.title, pull.body, pull.head_ref):
            yield "", parse_pull(pull.title, pull.body, pull.head_ref, self._names)

    def _steps(self, parsed: ParsedMessage, change: Change, sha: str) -> Iterator[_Step]:
        record = self._records[change]
        record.is_titled_revert |= bool(parsed.quotes)
        # A PR's title says nothing new once its commits have named what they revert.
        is_explained = not sha and bool(record.targets.difference(record.said_partial)) and not parsed.partial_note
        for claim in parsed.claims:
            target = self._lookup.by_sha(claim.sha) if claim.sha else self._lookup.by_number(claim.number, change)
            if target and claim.is_list_item and target.change in self.reverts:
                continue  # Release notes list the reverts that have already happened.
            if target and claim.is_reapply and not claim.is_partial:
                yield from self._by_parity(target, 2, change, claim.words)
            elif target and not claim.is_reapply:
                yield from self._undo(
                    target, change, claim.words, claim.words if claim.is_partial else parsed.partial_note
                )
                is_explained |= not claim.is_partial
        if not is_explained:
            yield from self._implied_steps(parsed, change, sha)
        for words, quote in parsed.reapplied:
            if target := self._lookup.by_quote(quote, change, sha):
                yield from self._by_parity(target, quote.depth, change, words)

    def _implied_steps(self, parsed: ParsedMessage, change: Change, sha: str) -> Iterator[_Step]:
        quoted = self._first_found(parsed.quotes, change, sha)
        branched = self._lookup.by_branch(parsed, change)
        # Titles can be shared, so the branch's number beats a title that has none.
        if branched and parsed.branch and not (quoted and (quoted[0].number or quoted[0].depth > 1)):
            yield from self._undo(branched, change, parsed.branch.name, parsed.partial_note)
        elif quoted and quoted[0].depth == 1:
            yield from self._undo(quoted[1], change, parsed.title, parsed.partial_note)
        elif quoted and not parsed.partial_note:
            yield from self._by_parity(quoted[1], quoted[0].depth, change, parsed.title)

    def _first_found(
        self, quotes: Sequence[QuotedTitle], change: Change, sha: str
    ) -> tuple[QuotedTitle, RevertedChange] | None:
        for quote in quotes:
            if target := self._lookup.by_quote(quote, change, sha):
                return quote, target
        return None

    def _undo(self, target: RevertedChange, change: Change, words: str, partial_note: str = "") -> Iterator[_Step]:
        """Undoes a change together with what it did to others, which is how a revert of a revert restores."""
        record, undone = self._records[change], self._records.get(target.change, _Record())
        record.targets.add(target.change)
        is_own = target.change is change
        if partial_note and not is_own:
            record.said_partial.setdefault(target.change, partial_note)
        if partial_note or target.change in record.said_partial:
            return
        is_whole = target.is_whole and not is_own
        if not is_own:
            yield target.change, _Effect.UNDO if is_whole else _Effect.UNDO_PART, words
        if is_whole:
            yield from ((other, _OPPOSITE[effect], words) for other, (effect, _) in undone.effects.items())
        elif target.sha:
            yield from ((other, _OPPOSITE[effect], words) for other, effect, _ in undone.by_commit.get(target.sha, ()))

    def _by_parity(self, target: RevertedChange, depth: int, change: Change, words: str) -> Iterator[_Step]:
        """Follows a nested title that names only the original change, and undoes the last revert in that chain too."""
        wanted = _Effect.UNDO if depth % 2 else _Effect.REDO
        if target.change is change:
            return
        last = self._last_moved_by.get(target.change)
        if last and last not in self._records[change].targets:
            record = self._records[last]
            if (
                record.effects[target.change][0] is _OPPOSITE[wanted]
                and record.is_titled_revert
                and len(record.targets) == 1
            ):
                yield from self._undo(RevertedChange(last), change, words)
                return
        if last is None or last not in self._records[change].targets:
            yield target.change, wanted, words

    def _landed_again(self, change: Change) -> Iterator[Change]:
        if not self.reverts or self._records[change].targets:
            return
        for title in change.titles:
            same_titled = self._lookup.same_titled(title, change)
            # A title that other PRs have had too, such as "Update README", tells nothing without the number.
            is_its_own = all(earlier in self.reverts for earlier in same_titled)
            for earlier in same_titled:
                if is_its_own or earlier.reference == f"#{last_number(title)}":
                    yield earlier

    def _reaches(self, change: Change, other: Change) -> bool:
        """Whether a change can affect another. A revert on a release branch leaves other branches alone."""
        if change.commits or change.pull is None or other.pull is None:
            return True
        return change.pull.base_ref in ("", self._default_branch, other.pull.base_ref) or not other.pull.base_ref

    def _apply(self, change: Change, other: Change, effect: _Effect, words: str) -> bool:
        """Records what a change did to another, and returns whether that made a difference."""
        before = self.reverts.get(other, Revert())
        if effect in (_Effect.UNDO, _Effect.UNDO_PART):
            if before.revert_status == RevertStatus.REVERTED:
                return False
            status = RevertStatus.REVERTED if effect is _Effect.UNDO else RevertStatus.PARTIAL
            after = Revert(status.value, change.landed_at, words[:LONGEST_PROOF], change.reference, change.url)
        elif before.revert_status == (RevertStatus.REVERTED if effect is _Effect.REDO else RevertStatus.PARTIAL):
            after = replace(
                before,
                revert_status=RevertStatus.RESTORED.value,
                restored_at=change.landed_at,
                restored_reference=change.reference,
                restored_url=change.url,
            )
        else:
            return False
        self.reverts[other] = after
        self._last_moved_by[other] = change
        return True
