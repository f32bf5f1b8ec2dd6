"""Plays the made-up team's decisions through the real services, with the sample standing in for GitHub."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction

from feedback.actors import PRECEDENT, Actor
from feedback.detect.corrections import add_evidence, remove_evidence, start_from_markers
from feedback.models import Evidence, Pattern, Repository, Tree
from knowledgesite.sample import team
from knowledgesite.sample.history import Sample, Story
from promotions.decisions import rules, service
from promotions.following.service import follow_files
from promotions.models import UNSENT, Promotion, Via
from promotions.outbox.attempt import Receipt
from promotions.outbox.queue import record_sent
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer
from promotions.rulefiles.records import FileEdit
from promotions.states import Move, State
from promotions.transitions import move

LEAD = Actor("backend-lead")
FIRST_NUMBER = 900  # Past the sample's PRs.


@transaction.atomic
def play_stories(repository: Repository, sample: Sample) -> None:
    Tree.objects.create(repository=repository, paths=sample.paths, read_at=repository.created_at)
    decided = [story for story in sample.stories if story.fate in State.values and story.fate != State.UNDECIDED]
    for story in sorted(decided, key=lambda story: -(story.decided_days_ago or 0)):
        _Play(_pattern_of(repository, sample.comment_ids[story.request]), story).run()
    for pattern in repository.patterns.exclude(opened_at=None):
        asked = sorted(pattern.evidence.values_list("marker__created_at", flat=True))
        repository.patterns.filter(pk=pattern.pk).update(opened_at=asked[: repository.threshold][-1])
    repository.mark_changed()


def _pattern_of(repository: Repository, comment_ids: set[int]) -> Pattern:
    markers = repository.markers.filter(comment__github_id__in=comment_ids)
    holders = Counter(
        Evidence.objects.filter(marker__in=markers, pattern__promotion=None).values_list("pattern", flat=True)
    )
    if not holders:
        return start_from_markers(repository, list(markers), LEAD)
    pattern = repository.patterns.get(pk=holders.most_common(1)[0][0])
    # The team corrects a pattern before deciding on it, as a real one would.
    if missed := list(markers.exclude(evidence__pattern=pattern)):
        add_evidence(pattern, missed, LEAD)
    if strays := list(repository.markers.filter(evidence__pattern=pattern).exclude(pk__in=markers)):
        remove_evidence(pattern, strays, LEAD)
    return pattern


@dataclass
class _Play:
    pattern: Pattern
    story: Story

    def run(self) -> None:
        pattern, fate = self.pattern, self.story.fate
        choice = Choice(self.story.rule, "agents")
        if fate == State.SNOOZED:
            service.snooze(pattern, self._ago(-30), LEAD)
        elif fate == State.REJECTED:
            service.reject(pattern, "A matter of taste. We would rather not make it a rule.", LEAD)
        elif fate == State.DISCUSSING:
            service.discuss(pattern, choice, LEAD)
        else:
            by_pull = fate in (State.PULL_OPEN, State.PULL_CLOSED, State.LANDED)
            service.approve(pattern, choice, LEAD, Via.PULL_REQUEST if by_pull else Via.ISSUE)
        if fate == State.ISSUE_OPEN:
            Promotion.objects.filter(pattern=pattern).update(assignee=team.DEVELOPERS[0].login)
        if fate != State.APPROVED:
            self._pretend_to_send()
        self._date(self.story.decided_days_ago or 0, "decided_at", "created_at")
        if fate in (State.ISSUE_CLOSED, State.PULL_CLOSED):
            move(self._promotion(), Move.CLOSE_ISSUE if fate == State.ISSUE_CLOSED else Move.CLOSE_PULL, PRECEDENT)
            self._date((self.story.decided_days_ago or 0) / 2)
        elif self.story.landed_days_ago is not None:
            self._commit(Proposer(pattern).edit(choice))
            self._date(self.story.landed_days_ago, "landed_at")
            self._after_landing(self.story.landed_days_ago / 4)

    def _after_landing(self, days_ago: float) -> None:
        fate, promotion = self.story.fate, self._promotion()
        if fate in (State.RETIRING, State.RETIRED):
            rules.retire(self.pattern, "A linter checks this now.", LEAD)
            self._pretend_to_send()
            self._date(days_ago + 1, "decided_at")
        if fate in (State.REMOVED, State.RETIRED):
            self._commit(rules.retirement_edit(promotion))
            self._date(days_ago, "ended_at")
        elif fate == State.EDITED:
            text = promotion.repository.files.get(path=promotion.path).text
            reworded = f"{promotion.landed_text} Ask in review if an exception is needed."
            self._commit(FileEdit(promotion.path, text, text.replace(promotion.landed_text, reworded)))
            self._date(days_ago)

    def _promotion(self) -> Promotion:
        return Promotion.objects.get(pattern=self.pattern)

    def _ago(self, days: float) -> datetime:
        return self.pattern.repository.created_at - timedelta(days=days)

    def _pretend_to_send(self) -> None:
        repository = self.pattern.repository
        for write in self._promotion().writes.filter(status__in=UNSENT):
            number = FIRST_NUMBER + repository.writes.exclude(number=None).count()
            record_sent(write, Receipt(number=number, note="Made up: nothing went to GitHub."))

    def _commit(self, edit: FileEdit) -> None:
        self.pattern.repository.files.filter(path=edit.path).update(text=edit.after or "")
        follow_files(self.pattern.repository)

    def _date(self, days_ago: float, *columns: str) -> None:
        """Moves what has just happened back to its day in the story."""
        promotion, moment, now = self._promotion(), self._ago(days_ago), self._ago(0)
        promotion.events.filter(created_at__gte=now).update(created_at=moment)
        promotion.writes.filter(created_at__gte=now, status__in=UNSENT).update(created_at=moment)
        promotion.writes.filter(created_at__gte=now).update(created_at=moment, finished_at=moment)
        Promotion.objects.filter(pk=promotion.pk).update(changed_at=moment, **dict.fromkeys(columns, moment))
