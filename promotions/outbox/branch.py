"""The branch of the rules pull request: whose work it holds, and how it is changed without losing anyone's."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from feedback.digests import digest_of
from feedback.github import Forbidden, Refused, TreeEntry, Unavailable
from promotions.models import RulesPull
from promotions.outbox.attempt import Attempt, NotYet
from promotions.rulefiles.service import Snapshot, fetch_files

ALREADY_EXISTS = "already exists"  # In GitHub's refusal of a second branch or open PR of the same name.
LATER_COMMIT = "Update the standing rules"


class RebuildRefused(NotYet):
    """GitHub will not let the branch be replaced, so the next try adds a commit."""

    def __init__(self, reason: str) -> None:
        super().__init__(timezone.now())
        self.reason = reason


@dataclass
class RulesBranch:
    attempt: Attempt
    row: RulesPull
    head: str | None  # None until it is created.
    _trees: dict[str, tuple[TreeEntry, ...]] = field(default_factory=dict)

    def blobs(self, commit: str) -> dict[str, str]:
        return {entry.path: entry.sha for entry in self._tree(commit)}

    def snapshot(self, commit: str, paths: Collection[str]) -> Snapshot:
        entries = self._tree(commit)
        files = fetch_files(self.row.repository, self.attempt.client, entries, paths)
        return Snapshot.of(files.values(), [entry.path for entry in entries])

    def remember(self, **changes: Any) -> None:
        self.attempt.renew()
        for name, value in changes.items():
            setattr(self.row, name, value)
        RulesPull.objects.filter(pk=self.row.pk).update(**changes)

    def is_ours(self) -> bool:
        """Whether Precedent made every commit. Authors prove nothing, since the token may be a person's own."""
        head, own = self.head, self.row.own_heads
        if head is None or head in own:
            return True
        if own and self.row.expected_tree:
            history = self.attempt.client.contents.commits(head, "", None, 1)
            parents = history.items[0].parents if history and history.items else ()
            if (
                len(parents) == 1
                and parents[0] in own
                and self.row.expected_tree == _tree_digest(parents[0], self.blobs(head))
            ):
                self.remember(own_heads=own | {head: own[parents[0]]}, expected_tree="")
                return True
        if own:
            self._give_up_rebuilding()
        return False

    def own_paths(self) -> set[str]:
        """The paths that a branch of our own changes."""
        if self.head is None:
            return set()
        before, after = self.blobs(self.row.own_heads[self.head]), self.blobs(self.head)
        return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}

    def replace(self, base: str, files: Snapshot, texts: Mapping[str, str | None], message: str) -> None:
        """Makes a branch of our own differ from `base`, whose `files` are given, by these texts alone."""
        if self.head is None:
            self.remember(own_heads={base: base}, expected_tree="")
            self._create(self.row.branch, base)
            self.head = base
        start, old_paths = self.row.own_heads[self.head], self.own_paths()
        then, now = self.blobs(start), self.blobs(base)
        if any(then.get(path) != now.get(path) for path in {*old_paths, *texts}):
            self._rebuild(base, texts, message)
        else:
            restored = {path: files.text_of(path) for path in old_paths}
            self.add_commit({**restored, **texts}, message if self.head == start else LATER_COMMIT)

    def add_commit(self, texts: Mapping[str, str | None], message: str = LATER_COMMIT) -> None:
        """Commits those of the texts that differ. GitHub refuses if anyone has pushed since the head was read."""
        head = self.head or ""
        if not (changes := self._differing(head, texts)):
            return
        start = self.row.own_heads.get(head)
        if start:
            blobs = self.blobs(head) | {path: _blob_sha(content) for path, content in changes.items()}
            self.remember(expected_tree=_tree_digest(head, blobs))
        self.head = self._commit(self.row.branch, head, changes, message)
        if start:
            # The earlier head is kept, so that a read which lags is not taken for someone's push.
            self.remember(own_heads={head: start, self.head: start}, expected_tree="")

    @property
    def _scratch(self) -> str:
        return f"{self.row.branch}-rebuild"

    def _rebuild(self, base: str, texts: Mapping[str, str | None], message: str) -> None:
        """Builds one commit on a scratch branch, and moves ours to it in one step, unless anyone has pushed.

        Resetting our branch to the base and committing there would be shorter, but GitHub would close the PR.
        """
        contents, name, old = self.attempt.client.contents, self.row.branch, self.head or ""
        self._delete_scratch()
        self._create(self._scratch, base)
        new = self._commit(self._scratch, base, self._differing(base, texts), message)
        self.remember(own_heads={old: self.row.own_heads[old], new: base}, expected_tree="")
        try:
            self._move({name: (old, new), self._scratch: (new, None)})
        except (Forbidden, Refused) as error:
            was_pushed_to = contents.branch_head(name) != old
            self._give_up_rebuilding()
            raise (NotYet(timezone.now()) if was_pushed_to else RebuildRefused(str(error))) from error
        self.head = new

    def _give_up_rebuilding(self) -> None:
        with suppress(Forbidden, Refused):  # A ruleset can forbid deleting, and the leftover does no harm.
            self._delete_scratch()
        self.remember(own_heads={}, expected_tree="")

    def _delete_scratch(self) -> None:
        if head := self.attempt.client.contents.branch_head(self._scratch):
            self._move({self._scratch: (head, None)})

    def _move(self, moves: Mapping[str, tuple[str, str | None]]) -> None:
        repository_id = self.row.repository.connection.node_id
        self.attempt.send(lambda: self.attempt.client.contents.move_branches(repository_id, moves))

    def _create(self, name: str, commit: str) -> None:
        try:
            self.attempt.send(lambda: self.attempt.client.contents.create_branch(name, commit))
        except Refused as error:
            if ALREADY_EXISTS in str(error):
                raise Unavailable(f"The branch {name} exists, but GitHub does not show it yet.") from error
            advice = "If a ruleset or another branch forbids that name, set PRECEDENT_BRANCH_PREFIX to an allowed one."
            raise Refused(f"{error} {advice}", error.status) from error

    def _commit(self, name: str, head: str, changes: Mapping[str, bytes | None], message: str) -> str:
        contents = self.attempt.client.contents
        return self.attempt.send(lambda: contents.commit(changes, branch=name, message=message, expected_head=head))

    def _differing(self, commit: str, texts: Mapping[str, str | None]) -> dict[str, bytes | None]:
        blobs = self.blobs(commit)
        wanted = {path: None if text is None else text.encode() for path, text in texts.items()}
        return {path: content for path, content in wanted.items() if _blob_sha(content) != blobs.get(path, "")}

    def _tree(self, commit: str) -> tuple[TreeEntry, ...]:
        if commit not in self._trees:
            self._trees[commit] = self.attempt.client.contents.tree(commit).entries
        return self._trees[commit]


def _blob_sha(content: bytes | None) -> str:
    """The id that git gives this content. Empty for a file that is deleted."""
    if content is None:
        return ""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _tree_digest(parent: str, blobs: Mapping[str, str]) -> str:
    return digest_of(parent, sorted(pair for pair in blobs.items() if pair[1]))
