"""A promotion's states, and the one table of legal moves between them."""

from dataclasses import dataclass
from enum import Enum

from django.db import models


class State(models.TextChoices):
    UNDECIDED = "undecided"
    DISCUSSING = "discussing", "In discussion"
    SNOOZED = "snoozed"
    REJECTED = "rejected"
    APPROVED = "approved"
    ISSUE_OPEN = "issue_open", "Issue open"
    PULL_OPEN = "pr_open", "PR open"
    ISSUE_CLOSED = "issue_closed", "Issue closed without the change"
    PULL_CLOSED = "pr_closed", "PR closed unmerged"
    DROPPED = "dropped", "Taken out of the PR"
    LANDED = "landed"
    EDITED = "edited"
    REMOVED = "removed"
    RETIRING = "retiring"
    RETIRED = "retired"


WAITING = frozenset({State.UNDECIDED, State.SNOOZED, State.DISCUSSING})
UNDER_WAY = frozenset({State.APPROVED, State.ISSUE_OPEN, State.PULL_OPEN})
WITH_OPEN_ITEM = frozenset({State.ISSUE_OPEN, State.PULL_OPEN, State.RETIRING})
IN_PULL = frozenset({State.PULL_OPEN, State.RETIRING})  # If its number is the rules PR's.
STALLED = frozenset({State.ISSUE_CLOSED, State.PULL_CLOSED, State.DROPPED})
IN_FORCE = frozenset({State.LANDED, State.EDITED, State.RETIRING})
GONE = frozenset({State.REMOVED, State.RETIRED})


@dataclass(frozen=True)
class Step:
    sources: frozenset[State]
    result: State
    phrase: str  # Follows the actor's name in the history.


def _step(sources: frozenset[State] | set[State], result: State, phrase: str) -> Step:
    return Step(frozenset(sources), result, phrase)


class Move(Enum):
    DISCUSS = _step({State.UNDECIDED, State.SNOOZED}, State.DISCUSSING, "put it up for discussion")
    ADOPT = _step({State.UNDECIDED, State.SNOOZED}, State.DISCUSSING, "adopted an existing discussion")
    REVISE = _step({State.DISCUSSING}, State.DISCUSSING, "changed the proposal")
    APPROVE = _step(WAITING | STALLED, State.APPROVED, "approved it")
    REJECT = _step(WAITING | STALLED, State.REJECTED, "rejected it")
    SNOOZE = _step({State.UNDECIDED}, State.SNOOZED, "snoozed it")
    UNDO = _step({State.REJECTED, State.SNOOZED, State.APPROVED, State.DISCUSSING}, State.UNDECIDED, "put it back")
    REOPEN = _step({State.REJECTED, State.APPROVED}, State.DISCUSSING, "reopened the discussion")
    OPEN_ISSUE = _step({State.APPROVED, State.ISSUE_CLOSED}, State.ISSUE_OPEN, "saw the action issue open")
    OPEN_PULL = _step({State.APPROVED, State.PULL_CLOSED}, State.PULL_OPEN, "saw the pull request open")
    CLOSE_ISSUE = _step({State.ISSUE_OPEN}, State.ISSUE_CLOSED, "saw the issue closed without the change")
    CLOSE_PULL = _step({State.PULL_OPEN}, State.PULL_CLOSED, "saw the pull request closed unmerged")
    REWORD = _step({State.PULL_OPEN}, State.PULL_OPEN, "saw the rule reworded in the pull request")
    WITHDRAW = _step({State.PULL_OPEN}, State.APPROVED, "withdrew it from the pull request")
    DROP = _step({State.PULL_OPEN}, State.DROPPED, "saw the rule taken out of the pull request")
    LAND = _step(WAITING | UNDER_WAY | STALLED | GONE | {State.EDITED}, State.LANDED, "recorded that the rule landed")
    EDIT = _step({State.LANDED, State.EDITED}, State.EDITED, "saw the rule reworded")
    # Nothing leads from REMOVED to APPROVED: a rule that someone deleted is never put back.
    REMOVE = _step({State.LANDED, State.EDITED, State.PULL_OPEN}, State.REMOVED, "saw the rule removed")
    RETIRE = _step({State.LANDED, State.EDITED}, State.RETIRING, "chose to retire it")
    KEEP = _step({State.RETIRING}, State.LANDED, "recorded that the rule stays")
    FINISH_RETIRING = _step({State.RETIRING}, State.RETIRED, "recorded that the rule is retired")

    def is_legal_from(self, state: str) -> bool:
        return state in self.value.sources
