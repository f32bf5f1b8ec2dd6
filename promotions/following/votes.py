"""Applies the decisions that people make in promotion discussions. In doubt, it applies nothing and asks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from feedback.actors import PRECEDENT, Actor
from feedback.digests import digest_of
from feedback.github import Client, WholeDiscussion
from feedback.models import Discussion, Repository
from feedback.records import Author
from feedback.text.quoting import inert_line
from feedback.wording import listing
from promotions.decisions import service
from promotions.models import CHANGES, UNSENT, Promotion, Write
from promotions.outbox import queue
from promotions.proposals.ballot import Ballot, Command, commands_in, last_editors, read_ballot, ticked_at
from promotions.proposals.choice import Choice
from promotions.proposals.expiry import Expiry, announced_decision
from promotions.rulefiles.service import request_file
from promotions.rulefiles.targets import TARGETS
from promotions.states import Move, State
from promotions.transitions import Conflict, DecisionError, move, record
from promotions.trust import Trust

SOMEONE = Actor("Someone on GitHub")
CLOCK_MARGIN = timedelta(seconds=10)
DISAGREEMENT = "It has been both approved and rejected. Give the decision once more."
EXCERPT_CHARACTERS = 300
REPLY_CHARACTERS = 2000


class UnclearDecision(Exception):
    """Why a decision cannot be applied as it stands."""


def read_votes(repository: Repository, client: Client) -> None:
    promotions = _worth_reading(repository)
    numbers = [promotion.discussion_number or 0 for promotion in promotions]
    discussions = client.discussions.read(numbers) if numbers else {}
    trust = Trust(repository, client)
    for promotion, number in zip(promotions, numbers, strict=True):
        rows = Promotion.objects.filter(pk=promotion.pk)
        if number not in discussions:
            gone = f"Discussion #{number} no longer exists on GitHub. Decide here instead."
            rows.filter(state=State.DISCUSSING).update(attention=gone)
            rows.update(discussion_seen_at=timezone.now())
            continue
        try:
            _Tally(promotion, discussions[number], trust).apply()
        except Conflict:
            continue  # The dashboard was first, and its own comment tells the discussion so.
        rows.update(discussion_seen_at=discussions[number].record.updated_at)


def _worth_reading(repository: Repository) -> list[Promotion]:
    """Finds the promotions whose discussion may have changed.

    Open discussions are read on every poll, since a reply or an edit may not move their update time.
    """
    unsent = Write.objects.filter(promotion=OuterRef("pk"), status__in=UNSENT).exclude(
        kind__in=(*CHANGES, Write.Kind.REPLY)
    )
    changed = Discussion.objects.filter(
        repository=repository, number=OuterRef("discussion_number"), updated_at__gte=OuterRef("discussion_seen_at")
    ).exclude(updated_at=OuterRef("discussion_seen_at"), is_closed=True)
    promotions = repository.promotions.exclude(discussion_number=None).filter(~Exists(unsent))
    is_live = Q(state=State.DISCUSSING) | Q(discussion_seen_at=None) | Exists(changed)
    return list(promotions.filter(is_live).select_related("pattern__repository__connection"))


class _Tally:
    """One reading of the votes in one discussion."""

    def __init__(self, promotion: Promotion, discussion: WholeDiscussion, trust: Trust) -> None:
        self.promotion = promotion
        self.discussion = discussion
        self.trust = trust
        self.ballot = read_ballot(discussion.record.body)
        self.commands = commands_in(discussion.comments, after_id=promotion.last_command_id)

    def apply(self) -> None:
        promotion = self.promotion
        if Move.REOPEN.is_legal_from(promotion.state) and not self.discussion.record.is_closed:
            self._reopen()
        elif promotion.state == State.DISCUSSING and self.discussion.is_reopened and promotion.reopened_at is None:
            # It was closed and reopened while nobody was looking.
            promotion.reopened_at = self.discussion.record.updated_at
            Promotion.objects.filter(pk=promotion.pk).update(reopened_at=promotion.reopened_at)
        self.expiry = Expiry.of(promotion, self.discussion, self.trust)
        if promotion.state != State.DISCUSSING:
            self._answer_late_commands()
            return
        try:
            self._decide()
        except UnclearDecision as doubt:
            self._ask(str(doubt))

    @transaction.atomic
    def _reopen(self) -> None:
        """Takes the decision back, if we did close the discussion and the approval's write is still unsent."""
        promotion = self.promotion
        closing = promotion.writes.filter(kind=Write.Kind.CLOSE).last()
        was_closed = closing is not None and closing.status == Write.Status.SENT
        if was_closed and queue.cancel(promotion.writes.filter(kind__in=CHANGES), "The discussion was reopened."):
            cleared = {"rejection_reason": "", "decided_by": "", "decided_at": None}
            # GitHub does not say when it was reopened, only that this was no later than its last update.
            latest = self.discussion.record.updated_at
            move(promotion, Move.REOPEN, SOMEONE, reopened_at=latest, **cleared, **promotion.discussed_choice)

    def _decide(self) -> None:
        revision_doubt = self._pick_up_revision()
        decision = self._decision()
        if decision is None:
            Promotion.objects.filter(pk=self.promotion.pk).exclude(attention=DISAGREEMENT).update(
                attention=revision_doubt or self._expired_decision()
            )
            return
        approves, actor, reason = decision
        if approves and revision_doubt:
            raise UnclearDecision(revision_doubt)
        if approves and len(self.ballot.targets) > 1:
            labels = listing([TARGETS[key].label for key in self.ballot.targets])
            raise UnclearDecision(f"More than one target is ticked: {labels}. Leave one ticked.")
        if approves and self.ballot.has_blocks:
            raise UnclearDecision("The proposal holds a code block or a quotation. Write the rule as plain sentences.")
        if approves and not self.ballot.rule:
            raise UnclearDecision(
                "It was approved, but the discussion holds no rule yet. Write one in place of the placeholder."
            )
        promotion = self.promotion
        if approves and request_file(promotion.repository, promotion.custom_path):
            return  # The next run has the file.
        try:
            with transaction.atomic():
                if approves:
                    service.approve(promotion.pattern, Choice.of(promotion), actor, version=promotion.version)
                else:
                    service.reject(promotion.pattern, reason, actor, version=promotion.version)
                self._consume(self.commands)
        except Conflict:
            raise
        except DecisionError as error:
            raise UnclearDecision(str(error)) from error

    def _decision(self) -> tuple[bool, Actor, str] | None:
        ballot, is_closed = self.ballot, self.discussion.record.is_closed
        commands = self._commands_by_writers()
        is_ticked = is_closed and any(ballot.ticks) and not self.expiry.cause(ticked_at(self.discussion))
        is_ticked = is_ticked and not self._is_tick_disputed()
        if not (commands or is_ticked):
            return None
        if ballot.approves and ballot.rejects:
            raise UnclearDecision("Both Approve and Reject are ticked. Leave one ticked.")
        if len({command.approves for command in commands} | ({ballot.approves} if is_ticked else set())) > 1:
            self._consume(commands)
            raise UnclearDecision(DISAGREEMENT)
        if commands:
            return commands[0].approves, Actor.on_github(commands[0].comment.author.handle), commands[0].reason
        # GitHub does not say who closed a discussion, so the decision is that of whoever ticked the box.
        tickers = self._checked(lambda read: read.ticks, "ticked the box", by_default=True)
        return ballot.approves, Actor.on_github(tickers[-1].handle), ""

    def _expired_decision(self) -> str:
        """Describes the latest decision that is too old to be applied, for a maintainer to confirm."""
        found: list[tuple[datetime, str, int | None]] = []
        for command in self.commands:
            comment = command.comment
            if self._has_expired(command) and self._was_writer(comment.author):
                verb = "approved" if command.approves else "rejected"
                found.append((comment.created_at, f"{_name(comment.author)} {verb} it", comment.github_id))
        if self.discussion.record.is_closed and sum(self.ballot.ticks) == 1:
            box = "Approve" if self.ballot.approves else "Reject"
            found.append((ticked_at(self.discussion), f"{box} was ticked", None))
        last = self.expiry.announcement
        if last and not self.promotion.writes.filter(kind=Write.Kind.DECISION).exists():
            found.append((last.created_at, f"It was {announced_decision(last)}", last.github_id))
        for moment, deed, comment_id in sorted(found, key=lambda each: each[0], reverse=True):
            if cause := self.expiry.cause(moment, comment_id):
                return f"{deed} on {timezone.localtime(moment):%d %b %Y}, {cause}."
        return ""

    def _has_expired(self, command: Command) -> bool:
        return bool(self.expiry.cause(command.comment.created_at, command.comment.github_id))

    def _was_writer(self, person: Author) -> bool:
        """Takes GitHub's last answer, since asking about an old vote on every poll would spend the API budget."""
        known = self.promotion.repository.accesses.filter(handle=person.handle.lower()).first()
        return (known.can_write or known.is_withheld) if known else self.trust.can_write(person) is not False

    def _is_tick_disputed(self) -> bool:
        """Whether a command contradicted the tick, and the post has not been edited or closed anew since."""
        if self.promotion.attention != DISAGREEMENT:
            return False
        asked_at = self.promotion.events.filter(detail=DISAGREEMENT).latest("created_at").created_at
        moments = [self.discussion.record.closed_at, *(edit.edited_at for edit in self.discussion.edits)]
        return not any(moment and moment > asked_at + CLOCK_MARGIN for moment in moments)

    def _commands_by_writers(self) -> list[Command]:
        counted, ignored = [], []
        for command in self.commands:
            if self._has_expired(command):
                continue
            people = _people_behind(command)
            answers = [self.trust.can_write(person) for person in people]
            if False in answers:
                ignored.append(command)
            elif None in answers:
                raise UnclearDecision(
                    f"GitHub would not say whether {_name(people[answers.index(None)])} has write access."
                )
            else:
                counted.append(command)
        if ignored and not counted:
            with transaction.atomic():
                names = listing(list(dict.fromkeys(_name(command.comment.author) for command in ignored)))
                record(self.promotion, PRECEDENT, "ignored a command", f"From {names}, without write access.")
                self._consume(ignored)
        return counted

    def _pick_up_revision(self) -> str:
        """Takes over a writer's edit of the rule or target. Returns why not, for anyone else's."""
        promotion, ballot = self.promotion, self.ballot
        if ballot.proposal == promotion.discussed:
            return ""
        try:
            editors = self._checked(lambda read: read.rule, "changed the rule")
            editors += self._checked(lambda read: (read.targets, read.custom_path), "changed the target")
        except UnclearDecision as doubt:
            proposal = f"“{ballot.rule[:EXCERPT_CHARACTERS]}” for {TARGETS[ballot.target].label}"
            return f"{doubt} The discussion now proposes {proposal}."
        if len(ballot.targets) > 1 or ballot.has_blocks:
            return ""
        choice = Choice.of(promotion)
        if ballot.rule and ballot.rule != promotion.discussed.get("rule"):
            choice = replace(choice, rule=ballot.rule)
        if ballot.target != choice.target or ballot.custom_path != promotion.discussed.get("custom_path"):
            choice = replace(choice, target=ballot.target, custom_path=ballot.custom_path, replaced_line="")
        actor = Actor.on_github(editors[-1].handle) if editors else SOMEONE
        with transaction.atomic():
            detail = f"“{choice.rule}” for {TARGETS[choice.target].label}."
            discussed = {"discussed": ballot.proposal, "discussed_choice": choice.as_columns()}
            path = promotion.path if choice.target == promotion.target else ""
            move(promotion, Move.REVISE, actor, detail, path=path, **discussed, **choice.as_columns())
        return ""

    def _checked(self, part: Callable[[Ballot], object], deed: str, *, by_default: bool = False) -> list[Author]:
        """Returns who set a part of the ballot, all of them writers. With `by_default`, at least its author."""
        people = last_editors(self.discussion, part)
        if people is None:
            raise UnclearDecision(f"The discussion's edit history is incomplete, so it is not known who {deed}.")
        if by_default and not people:
            people = [self.discussion.record.author]
        for person in people:
            answer = self.trust.can_write(person)
            if answer is None:
                raise UnclearDecision(f"GitHub would not say whether {_name(person)}, who {deed}, has write access.")
            if not answer:
                raise UnclearDecision(f"{_name(person)}, who {deed}, does not have write access.")
        return people

    @transaction.atomic
    def _ask(self, why: str) -> None:
        promotion, closed_at = self.promotion, self.discussion.record.closed_at
        same = Promotion.objects.filter(pk=promotion.pk, version=promotion.version)
        if not same.exclude(attention=why).update(attention=why):
            return
        record(promotion, PRECEDENT, "applied nothing", why)
        # A discussion that ended before Precedent came to it is left in peace.
        is_settled = closed_at and (
            closed_at < promotion.created_at.replace(microsecond=0) or self.expiry.cause(closed_at)
        )
        if not is_settled:
            self._reply(f"Nothing was applied. {why} A maintainer can also decide this in Precedent.", why)

    def _answer_late_commands(self) -> None:
        """Tells a writer who votes against a settled decision that nothing changed. Nobody else gets a reply."""
        promotion = self.promotion
        is_approved = promotion.state != State.REJECTED
        is_contested = any(
            command.approves != is_approved
            and not self._has_expired(command)
            and all(map(self.trust.can_write, _people_behind(command)))
            for command in self.commands
        )
        with transaction.atomic():
            if is_contested:
                verb = "approved" if is_approved else "rejected"
                self._reply(f"This was already {verb} by {promotion.decided_by}, so nothing was changed.", verb)
            self._consume(self.commands)

    def _reply(self, text: str, subject: str) -> None:
        key = f"{self.promotion.pattern.fingerprint}-reply-{digest_of(subject)[:12]}"
        queue.enqueue_for_discussion(self.promotion, Write.Kind.REPLY, key, inert_line(text, REPLY_CHARACTERS))

    def _consume(self, commands: Sequence[Command]) -> None:
        if commands:
            last = max(command.comment.github_id for command in commands)
            Promotion.objects.filter(pk=self.promotion.pk).update(last_command_id=last)


def _people_behind(command: Command) -> list[Author]:
    return [person for person in (command.comment.author, command.comment.editor) if person]


def _name(person: Author) -> str:
    return person.handle or "a deleted account"
