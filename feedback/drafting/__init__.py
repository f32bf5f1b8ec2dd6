"""Words a pattern's evidence as a rule with no language model, or else picks a quotation from it."""

from feedback.drafting.draft import Draft, draft_rule
from feedback.drafting.suggestions import DraftExample

__all__ = ["Draft", "DraftExample", "draft_rule"]
