"""How a PR can end, and the reward for each."""

from enum import StrEnum

from feedback.records import PullState


class OutcomeKind(StrEnum):
    MERGED_CLEAN = "merged_clean"
    MERGED_WITH_CHANGES = "merged_with_changes"
    CLOSED_UNMERGED = "closed_unmerged"
    REVERTED = "reverted"
    OPEN = "open"


REWARDS: dict[str, float | None] = {
    OutcomeKind.MERGED_CLEAN: 1.0,
    OutcomeKind.MERGED_WITH_CHANGES: 0.7,
    OutcomeKind.CLOSED_UNMERGED: 0.0,
    OutcomeKind.REVERTED: -1.0,
    OutcomeKind.OPEN: None,
}
LABELS: dict[str, str] = {
    OutcomeKind.MERGED_CLEAN: "Merged clean",
    OutcomeKind.MERGED_WITH_CHANGES: "Merged with changes",
    OutcomeKind.CLOSED_UNMERGED: "Closed unmerged",
    OutcomeKind.REVERTED: "Reverted",
    OutcomeKind.OPEN: "Open",
}


class RevertStatus(StrEnum):
    REVERTED = "reverted"
    RESTORED = "restored"  # Reverted, and then landed again.
    PARTIAL = "partial"


def outcome_of(state: str, *, changes_requested: bool, is_reverted: bool) -> OutcomeKind:
    if state == PullState.OPEN:
        return OutcomeKind.OPEN
    if state == PullState.CLOSED:
        return OutcomeKind.CLOSED_UNMERGED
    if is_reverted:
        return OutcomeKind.REVERTED
    return OutcomeKind.MERGED_WITH_CHANGES if changes_requested else OutcomeKind.MERGED_CLEAN
