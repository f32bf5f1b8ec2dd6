"""Words a pattern's evidence as a rule, with no language model."""

from feedback.drafting.draft import Draft, draft_rule, imperative
from feedback.drafting.edits import Example

__all__ = ["Draft", "Example", "draft_rule", "imperative"]
