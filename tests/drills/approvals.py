"""Approvals by each route, and what GitHub and the database must hold once one has gone through."""

from dataclasses import dataclass

from feedback.actors import COMMAND_LINE
from feedback.detect.corrections import start_from_markers
from feedback.models import Repository
from promotions.decisions import service
from promotions.models import UNSENT, Promotion, Via, Write
from promotions.proposals.choice import Choice
from promotions.states import State

ISSUE, PULL_REQUEST = Via.ISSUE, Via.PULL_REQUEST
DISCUSSION = "discussion"  # Put up for discussion, then approved in the dashboard.
VOTE = "vote"  # Put up for discussion, then approved there by a maintainer.
ROUTES = (ISSUE, PULL_REQUEST, DISCUSSION, VOTE)


@dataclass
class Approval:
    number: int
    repository: Repository
    remote: object
    route: str
    is_decided: bool = False

    @property
    def mark(self):
        return f"check_{self.number:04}"

    @property
    def promotion(self):
        return Promotion.objects.get(pattern=self.pattern)

    def begin(self):
        self.choice = Choice(f"Run `{self.mark}` before each release.", "agents")
        self.pattern = start_from_markers(self.repository, (), COMMAND_LINE, self.choice.rule)
        if self.route in (DISCUSSION, VOTE):
            service.discuss(self.pattern, self.choice, COMMAND_LINE)
        else:
            service.approve(self.pattern, self.choice, COMMAND_LINE, self.route)
            self.is_decided = True

    def decide_once_discussed(self):
        if self.is_decided or not (number := self.promotion.discussion_number):
            return
        if self.route == VOTE:
            self.remote.comment_on_discussion(number, "/approve", author="maintainer")
        else:
            service.approve(self.pattern, self.choice, COMMAND_LINE)
        self.is_decided = True

    def check(self):
        promotion, remote = self.promotion, self.remote
        found = {
            "issues": self._numbers(remote.issues),
            "pulls": self._numbers(remote.pulls),
            "discussions": self._numbers(remote.discussions),
        }
        expected = {
            "issues": [] if self.route == PULL_REQUEST else [promotion.item_number],
            "pulls": [promotion.item_number] if self.route == PULL_REQUEST else [],
            "discussions": [promotion.discussion_number] if self.route in (DISCUSSION, VOTE) else [],
        }
        assert found == expected, f"{self}: GitHub has {found}, not {expected}"
        assert promotion.events.filter(move="APPROVE").count() == 1, self
        if self.route == PULL_REQUEST:
            pull = remote.item(promotion.item_number)
            assert pull.merged or not pull.closed, self
            assert pull.body.count(self.mark) == 1, self
            assert remote.read_file("AGENTS.md", ref=pull.head_ref).count(self.mark) == 1, self
        for discussion in map(remote.item, found["discussions"]):
            ours = [comment.body for comment in discussion.comments if comment.author.login != "maintainer"]
            assert [body.split()[0] for body in ours] == ["**Approved**"], f"{self}: {ours}"
            assert discussion.closed, self

    def _numbers(self, items):
        return [item.number for item in items if self.mark in item.body]


def rules_pulls(remote):
    return [pull for pull in remote.pulls if pull.head_ref.startswith("precedent/")]


def count_through(**which):
    """How many approvals have nothing left to send."""
    opened = Promotion.objects.filter(state__in=(State.ISSUE_OPEN, State.PULL_OPEN, State.LANDED), **which)
    opened = opened.filter(repository__removed_at=None)
    return opened.exclude(writes__status__in=UNSENT).count()


def refuse_failed_writes():
    failed = list(Write.objects.filter(status=Write.Status.FAILED).values_list("key", "error"))
    assert not failed, f"A passing fault was taken for a refusal: {failed}"
