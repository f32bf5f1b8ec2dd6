"""The rules that belong in the rules pull request: those sent to it or ready to be, unless reviewers dropped them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from feedback.actors import PRECEDENT
from feedback.github import Item, Refused
from promotions.models import UNSENT, Promotion, RulesPull, Write
from promotions.outbox import lookup
from promotions.outbox.attempt import Attempt, NotYet, Receipt, Unneeded
from promotions.outbox.blockers import wait_for_blockers
from promotions.outbox.rereading import current_body, reread_sources
from promotions.proposals import bodies
from promotions.proposals.amending import Written, choice_digest, find_rule
from promotions.proposals.changes import Changes, in_order
from promotions.rulefiles.locate import Location
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.service import Snapshot
from promotions.states import IN_PULL, Move, State
from promotions.transitions import Conflict, end_retirement, move


@dataclass(frozen=True)
class PullMember:
    write: Write
    promotion: Promotion

    @property
    def is_new(self) -> bool:
        return self.write.status != Write.Status.SENT


@dataclass
class PullMembers:
    """A new rule that cannot go is left for its own write's turn, which records why. Only that write is stopped."""

    attempt: Attempt
    row: RulesPull
    all: list[PullMember]

    @classmethod
    def gather(cls, attempt: Attempt, row: RulesPull, other_pulls: Callable[[], list[Item]]) -> "PullMembers | Receipt":
        """Returns a receipt instead if the attempt's own rule is in another PR already."""
        attempt.renew()
        if attempt.write.kind == Write.Kind.PULL_REQUEST:
            if receipt := _elsewhere(attempt, other_pulls()):
                return receipt
            lookup.avoid_used_key(attempt, other_pulls())
            wait_for_blockers(attempt)
        now, begun = timezone.now(), [each["key"] for each in row.entries.values()]
        states = IN_PULL | {State.PULL_CLOSED}  # No poll may have seen yet that the PR was reopened.
        is_in = Q(status=Write.Status.SENT, promotion__state__in=states, promotion__item_number=row.number or 0)
        is_ready = Q(status=Write.Status.WAITING, due_at__lte=now, sent_as=[], may_be_copied=False)
        is_begun = Q(status__in=(Write.Status.WAITING, Write.Status.SENDING), key__in=begun)
        writes = (
            row.repository.writes.filter(is_in | is_ready | is_begun | Q(pk=attempt.write.pk))
            .filter(Q(held_until=None) | Q(held_until__lte=now), kind=Write.Kind.PULL_REQUEST)
            .exclude(after__status__in=UNSENT)
            .select_related("promotion__pattern")
        )
        latest = {write.promotion: write for write in writes if write.promotion}  # It may have been withdrawn once.
        members = []
        for member in (PullMember(latest[promotion], promotion) for promotion in in_order(latest)):
            is_checked = not member.is_new or member.write == attempt.write or member.write.key in begun
            if is_checked or _can_come_along(Attempt(member.write, attempt.client), other_pulls()):
                members.append(member)
        return cls(attempt, row, members)

    @property
    def promotions(self) -> list[Promotion]:
        return [member.promotion for member in self.all]

    @property
    def paths(self) -> set[str]:
        return {path for each in self.promotions for path in (each.path, each.custom_path)}

    def follow_reviewers(self, base: Snapshot, head: Snapshot) -> None:
        """Takes over what people have done on the branch to the rules that were sent to it."""
        for member in [each for each in self.all if not each.is_new]:
            promotion, found = member.promotion, find_rule(head, member.promotion)
            written = self.row.entries.get(promotion.rule_id, {})
            if member.write.retires:
                if found and find_rule(base, promotion):
                    self._leave_out(member, Refused(f"Its line was put back in #{self.row.number}."))
            elif found is None:
                if not find_rule(base, promotion):
                    self._leave_out(member, Refused(f"Its line was deleted in #{self.row.number}."))
            elif found.is_reworded and found.text != written.get("text"):
                self._take_wording(member, found)

    def reread(self) -> None:
        """Drops the words that have been edited out or deleted since, as the whole description is sent each time."""
        confirmed = reread_sources(self.attempt, [member.write for member in self.all])
        for member in list(self.all):
            try:
                member.write.body = current_body(member.write, member.promotion, confirmed)
            except Refused as error:
                self._leave_out(member, error)

    def keep_written(self, changes: Changes) -> None:
        """Leaves out the rules that change nothing or cannot be written, and words the others' entries."""
        results = {result.promotion.pk: result for result in changes.results}
        for member in list(self.all):
            write, promotion, result = member.write, member.promotion, results[member.promotion.pk]
            if result.edit is None:
                self._leave_out(member, RuleFileError(result.problem))
            elif result.edit.changes_nothing:
                self._leave_out(member, Unneeded(" ".join(result.edit.notes) or "The change has been made already."))
            else:
                rule = promotion.landed_text if write.retires else promotion.rule
                entry = bodies.pull_entry(rule, result.edit.path, bodies.grounds_in(write.body), retires=write.retires)
                write.title, write.body = entry.title, entry.body
                Write.objects.filter(pk=write.pk).update(title=write.title, body=write.body)

    def written(self, changes: Changes) -> dict[str, Written]:
        paths = {result.promotion.pk: result.edit.path for result in changes.results if result.edit}
        written = {}
        for member in self.all:
            promotion, found = member.promotion, find_rule(changes.after, member.promotion)
            written[promotion.rule_id] = Written(
                key=member.write.key,
                path=paths[promotion.pk],
                retires=member.write.retires,
                text=found.text if found else promotion.landed_text,
                replaced_line=promotion.replaced_line,
                choice=choice_digest(promotion),
            )
        return written

    def _leave_out(self, member: PullMember, why: Exception) -> None:
        if member.write.pk == self.attempt.write.pk:
            raise why
        self.all.remove(member)
        if member.is_new or isinstance(why, Unneeded):  # A poll sees that the rule has landed.
            return
        with suppress(Conflict), transaction.atomic():
            if member.promotion.state == State.RETIRING:
                end_retirement(member.promotion, PRECEDENT, str(why))
            else:
                move(member.promotion, Move.DROP, PRECEDENT, str(why), item_number=None, item_url="")

    def _take_wording(self, member: PullMember, found: Location) -> None:
        write, promotion = member.write, member.promotion
        # The line's words hold whatever the reviewer kept of the reason and the paths.
        scope = [glob for glob in promotion.scope if f"`{glob}`" not in found.text]
        wording = {"rule": found.text, "reason": "", "scope": scope, "path": found.path}
        write.borrowed_words.pop("rule", None)
        try:
            with transaction.atomic():
                move(promotion, Move.REWORD, PRECEDENT, f"Before, it read “{promotion.rule}”", **wording)
                Write.objects.filter(pk=write.pk).update(borrowed_words=write.borrowed_words)
                if promotion.rule_id in self.row.entries:
                    self.row.entries[promotion.rule_id] |= {"text": found.text, "choice": choice_digest(promotion)}
                    self.row.save(update_fields=["entries"])
        except Conflict as error:
            raise NotYet(timezone.now()) from error


def _elsewhere(attempt: Attempt, pulls: list[Item]) -> Receipt | None:
    """Finds the write in a PR that has ended, that a person made from its text, or that holds this rule alone."""
    if receipt := lookup.already_sent(attempt, pulls):
        return receipt
    same = (pull for pull in lookup.still_open(attempt, pulls) if pull.title == attempt.write.title)
    return next((Receipt(pull.url, pull.number, lookup.ADOPTED) for pull in same), None)


def _can_come_along(other: Attempt, pulls: list[Item]) -> bool:
    try:
        wait_for_blockers(other)
    except NotYet:
        return False
    return not _elsewhere(other, pulls)
