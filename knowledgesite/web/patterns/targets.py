"""What the target picker offers."""

from typing import Any

from promotions.models import WrittenLine
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer, promotion_of
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.targets import LORELI_TARGETS, TARGETS, can_be_edited, targets_in_use


def target_context(proposer: Proposer) -> dict[str, Any]:
    """Loreli's prompts are folded away unless Loreli is used, or one of them was chosen before."""
    files, suggestion, promotion = proposer.snapshot.files, proposer.suggestion, promotion_of(proposer.pattern)
    first = {"agents", suggestion.key, promotion and promotion.target, *targets_in_use(files)}
    if proposer.uses_loreli:
        first.update(LORELI_TARGETS)
    groups = {
        "For this repository": [target for key, target in TARGETS.items() if key in first],
        "Other files": [target for key, target in TARGETS.items() if key not in {*first, *LORELI_TARGETS}],
    }
    return {
        "target_groups": groups,
        "folded_targets": [TARGETS[key] for key in LORELI_TARGETS if key not in first],
        "closed_targets": [key for key, target in TARGETS.items() if not can_be_edited(files, target.path)],
        "fixed_lines": [
            line.place for line in proposer.pattern.written_lines.all() if not _can_sharpen(proposer, line)
        ],
        "suggested": suggestion.custom_path or TARGETS[suggestion.key].label,
        "suggested_why": suggestion.why,
    }


def _can_sharpen(proposer: Proposer, line: WrittenLine) -> bool:
    try:
        proposer.edit(Choice(line.text, "custom").sharpening(line.path, line.text))
    except RuleFileError:
        return False
    return True
