"""What agents are told: the rules and entries for some files, and the checklist for a diff."""

from promotions.guidance.checklist import DEFAULT_LENGTH, Checklist, checklist_for
from promotions.guidance.diffs import LONGEST_PATH, decoded
from promotions.guidance.errors import GuidanceError
from promotions.guidance.prompt import (
    DEFAULT_BUDGET,
    SMALLEST_BUDGET,
    as_prompt,
    checklist_as_prompt,
    matches_as_prompt,
)
from promotions.guidance.search import matches_for
from promotions.guidance.service import Guidance, guidance_for, guidance_rows

__all__ = [
    "DEFAULT_BUDGET",
    "DEFAULT_LENGTH",
    "LONGEST_PATH",
    "SMALLEST_BUDGET",
    "Checklist",
    "Guidance",
    "GuidanceError",
    "as_prompt",
    "checklist_as_prompt",
    "checklist_for",
    "decoded",
    "guidance_for",
    "guidance_rows",
    "matches_as_prompt",
    "matches_for",
]
