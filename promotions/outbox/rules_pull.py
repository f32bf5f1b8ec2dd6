"""Brings a repository's one rules pull request, its branch and its description, in line with what is approved.

Each approval or retirement has a write of its own, and whichever is sent first takes along the others that are ready.
Every try starts from what GitHub shows, so it can stop anywhere and be made again.
"""

import re
import secrets
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from feedback.actors import PRECEDENT
from feedback.github import Item, ItemKind, Refused, Unavailable
from promotions.models import RulesPull, Write
from promotions.outbox import lookup, queue
from promotions.outbox.attempt import Attempt, NotYet, Receipt, Unneeded, is_own_account
from promotions.outbox.branch import ALREADY_EXISTS, RebuildRefused, RulesBranch
from promotions.outbox.members import PullMember, PullMembers
from promotions.proposals import bodies, description
from promotions.proposals.amending import Written, path_with, plan_amendments
from promotions.proposals.changes import Changes, plan_changes
from promotions.proposals.description import RuleEntry
from promotions.rulefiles.service import Snapshot
from promotions.states import State
from promotions.transitions import record

KINDS = (Write.Kind.PULL_REQUEST, Write.Kind.PULL_UPDATE)
TURN = timedelta(seconds=2)
BRANCH_NAME = re.compile(r".*rules-\d{8}-[0-9a-f]{4}")
CLOSING = "Precedent is closing this, because its rules have landed some other way or been taken out."


def send_rules_pull(attempt: Attempt) -> Receipt:
    repository = attempt.write.repository
    # Each sender has made its claim before it looks, so of two at least one sees the other.
    others = repository.writes.filter(kind__in=KINDS, status=Write.Status.SENDING, due_at__gt=timezone.now())
    if others.exclude(pk=attempt.write.pk).exists():
        raise NotYet(timezone.now() + TURN)
    row, _ = RulesPull.objects.get_or_create(repository=repository)
    return _Update(attempt, row).run()


@dataclass
class _Update:
    attempt: Attempt
    row: RulesPull

    def run(self) -> Receipt:
        attempt, client = self.attempt, self.attempt.client
        pull = self._find_pull()
        members = PullMembers.gather(attempt, self.row, self._other_pulls)
        if isinstance(members, Receipt):
            return members
        if not (pull or members.all):
            return Receipt()
        default = client.contents.default_branch()
        if default is None:
            raise Refused(
                "The repository is empty, so there is no branch to start from. Push a first commit and retry."
            )
        branch, listed = self._find_branch(pull), description.entries_in(pull.body) if pull else []
        is_ours = branch.is_ours()
        old_paths = branch.own_paths() if is_ours else {each["path"] for each in self.row.entries.values()}
        paths = {*old_paths, *members.paths, *(entry.path for entry in listed)}
        # The edits are planned anew on the files as they are now, which may not be as they were in the preview.
        base = branch.snapshot(default.head_sha, paths)
        unknown: list[RuleEntry] = []
        if is_ours:
            members.reread()
            changes = plan_changes(base, members.promotions)
        else:
            changes, unknown = self._amend(base, branch.snapshot(branch.head or "", paths), members, listed)
        members.keep_written(changes)
        entries = [*unknown, *(RuleEntry.of(each.write, each.promotion) for each in members.all)]
        if not entries:
            return self._close(pull)

        message, written = description.describe(entries), members.written(changes)
        adopted = {entry.rule_id for entry in listed} - self.row.entries.keys()
        # This is noted first, so that a rule which is withdrawn after a lost answer is known to be ours to take out.
        branch.remember(entries={key: each | {"choice": ""} for key, each in written.items()} | self.row.entries)
        texts = {edit.path: edit.after for edit in changes.edits}
        try:
            if is_ours:
                branch.replace(default.head_sha, base, texts, message.title)
            else:
                branch.add_commit(texts)
        except RebuildRefused as refusal:
            for promotion in members.promotions:
                record(promotion, PRECEDENT, "could not rebuild the branch, and now only adds to it", refusal.reason)
            raise
        receipt = self._describe(pull, message) if pull else self._open(message, default.name)
        blobs = branch.blobs(default.head_sha)
        seen = {"seen_head": branch.head, "seen_blobs": {it["path"]: blobs.get(it["path"]) for it in written.values()}}
        with transaction.atomic():
            for member in sorted(members.all, key=lambda each: each.promotion.pk):
                note = lookup.ADOPTED if member.promotion.rule_id in adopted else ""
                queue.record_sent(member.write, replace(receipt, note=note))
            RulesPull.objects.filter(pk=self.row.pk).update(number=receipt.number, entries=written, **seen)
        return receipt

    @cached_property
    def _pulls(self) -> list[Item]:
        return lookup.candidates(self.attempt, ItemKind.PULL)

    def _other_pulls(self) -> list[Item]:
        return [pull for pull in self._pulls if pull.number != self.row.number]

    def _find_pull(self) -> Item | None:
        """Finds the open rules PR, even one from before a removal or a restore. One that has ended is forgotten."""
        attempt, row = self.attempt, self.row
        if row.number:
            pull = attempt.client.issues.items([row.number]).get(row.number)
        else:
            pull = next((each for each in reversed(self._pulls) if row.branch and each.head_ref == row.branch), None)
        if pull and pull.is_closed:
            keys = [each["key"] for each in row.entries.values() if bodies.write_tag(each["key"]) in pull.body]
            for write in row.repository.writes.filter(key__in=keys):  # Their answer may have been lost.
                queue.record_sent(write, Receipt(pull.url, pull.number))
        if pull is None or pull.is_closed:
            has_ended = bool(pull or row.number)
            pull = next((each for each in self._pulls if self._is_open_rules_pull(each)), None)
            if has_ended or pull:
                self._start_afresh(pull.head_ref if pull else "")
        if pull:
            self.row.number = pull.number
            self.row.save(update_fields=["number"])
        return pull

    def _is_open_rules_pull(self, pull: Item) -> bool:
        is_like_ours = BRANCH_NAME.fullmatch(pull.head_ref) and description.TAG in pull.body
        has_ended = pull.is_closed or pull.number == self.row.number  # A list can lag.
        return bool(is_like_ours and not has_ended and self.attempt.trust.believes(pull.author))

    def _start_afresh(self, branch: str = "") -> None:
        self.row = RulesPull(pk=self.row.pk, repository=self.row.repository, branch=branch)
        self.row.save()

    def _find_branch(self, pull: Item | None) -> RulesBranch:
        head = self.attempt.client.contents.branch_head(self.row.branch) if self.row.branch else None
        if pull and head is None:
            raise Unavailable(f"GitHub does not show the branch of #{pull.number}.")
        if head is None and not (self.row.branch and self.row.branch.startswith(settings.BRANCH_PREFIX)):
            # Each PR has a new branch, since an earlier one may be left with someone's commits.
            self._start_afresh(f"{settings.BRANCH_PREFIX}rules-{timezone.now():%Y%m%d}-{secrets.token_hex(2)}")
        return RulesBranch(self.attempt, self.row, head)

    def _amend(
        self, base: Snapshot, head: Snapshot, members: PullMembers, listed: list[RuleEntry]
    ) -> tuple[Changes, list[RuleEntry]]:
        """Plans on top of other people's commits. Also returns the entries that this database knows nothing of.

        Those were approved before a removal or after a restored backup, and stay until they are decided anew.
        """
        members.follow_reviewers(base, head)
        members.reread()
        written: dict[str, Written] = dict(self.row.entries)
        unknown = []
        for entry in listed:
            is_on_base, is_on_branch = (bool(path_with(files, entry.rule_id)) for files in (base, head))
            is_pending = not is_on_branch if entry.retires else is_on_branch and not is_on_base
            if entry.rule_id in written or not is_pending:
                continue
            if self._is_decided_anew(entry, members.all):
                written[entry.rule_id] = Written(
                    key=entry.key, path=entry.path, retires=entry.retires, text="", replaced_line="", choice=""
                )
            else:
                unknown.append(entry)
        return plan_amendments(base, head, members.promotions, written), unknown

    def _is_decided_anew(self, entry: RuleEntry, members: list[PullMember]) -> bool:
        if any(each.promotion.rule_id == entry.rule_id for each in members):
            return True
        pattern = self.row.repository.patterns.filter(fingerprint__startswith=entry.rule_id)
        if pattern.exists():
            return pattern.filter(promotion__state__in=(State.ISSUE_OPEN, State.REJECTED)).exists()
        # A pattern that was found anew can have another fingerprint, and is then known by its wording.
        return any(RuleEntry.of(each.write, each.promotion).change == entry.change for each in members)

    def _open(self, message: bodies.Message, base: str) -> Receipt:
        attempt, name = self.attempt, self.row.branch
        try:
            created = attempt.send(
                lambda: attempt.client.pulls.create(message.title, message.body, head=name, base=base)
            )
        except Refused as error:
            if ALREADY_EXISTS not in str(error):
                raise
            attempt.update(may_exist=True)
            for pull in lookup.candidates(attempt, ItemKind.PULL):
                if pull.head_ref == name and not pull.is_closed:
                    return self._describe(pull, message)
            raise Unavailable(f"A pull request from {name} exists, but GitHub does not show it yet.") from error
        return Receipt(created.url, created.number)

    def _describe(self, pull: Item, message: bodies.Message) -> Receipt:
        pull, client = self._still_open(pull), self.attempt.client
        is_by_us = is_own_account(self.row.repository, pull.author)
        # A person who opened the PR from our branch keeps their own words.
        if (is_by_us or description.TAG in pull.body) and (pull.title, pull.body) != (message.title, message.body):
            self.attempt.send(lambda: client.pulls.edit(pull.number, message.title, message.body))
        return Receipt(pull.url, pull.number)

    def _still_open(self, pull: Item) -> Item:
        """Reads the PR again. If it has ended meanwhile, a commit may have come too late, so all starts over."""
        now = self.attempt.client.issues.items([pull.number]).get(pull.number)
        if now is None or now.is_closed:
            raise NotYet(timezone.now())
        return now

    def _close(self, pull: Item | None) -> Receipt:
        """Closes a PR that has no rule left. Its branch stays as it is, with any commits that people made."""
        if pull is None:
            raise Unneeded("No rule is left to send.")
        self._still_open(pull)
        key = f"emptied-{pull.number}"
        queue.enqueue(self.row.repository, Write.Kind.CLOSING_NOTE, key, parent_number=pull.number, body=CLOSING)
        self.attempt.send(lambda: self.attempt.client.issues.close(pull))
        self._start_afresh()
        return Receipt(pull.url, pull.number)
