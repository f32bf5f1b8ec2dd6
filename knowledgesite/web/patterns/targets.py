"""What the target picker offers."""

from typing import Any

from promotions.proposals.service import ALWAYS_OFFERED, Proposer
from promotions.rulefiles.targets import TARGETS, targets_in_use


def target_context(proposer: Proposer) -> dict[str, Any]:
    suggested, why = proposer.suggestion
    first = {"agents", suggested, *targets_in_use(proposer.snapshot.files)}
    if proposer.uses_loreli:
        first.update(ALWAYS_OFFERED)
    groups = {
        "For this repository": [target for key, target in TARGETS.items() if key in first],
        "Other files": [target for key, target in TARGETS.items() if key not in first],
    }
    return {"target_groups": groups, "suggested": TARGETS[suggested], "suggested_why": why}
