"""The rules and entries that apply to some files."""

from promotions.guidance.prompt import DEFAULT_BUDGET, SMALLEST_BUDGET, as_prompt
from promotions.guidance.service import Guidance, GuidanceError, guidance_for, guidance_rows

__all__ = [
    "DEFAULT_BUDGET",
    "SMALLEST_BUDGET",
    "Guidance",
    "GuidanceError",
    "as_prompt",
    "guidance_for",
    "guidance_rows",
]
