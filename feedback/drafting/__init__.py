"""Words a pattern's evidence as a rule with no language model, or else picks a quotation from it."""

from feedback.drafting.draft import Draft, draft_rule
from feedback.drafting.suggestions import Example

__all__ = ["Draft", "Example", "draft_rule"]
