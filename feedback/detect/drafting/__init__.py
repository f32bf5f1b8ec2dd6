"""Words a pattern's evidence as a rule, with no language model."""

from feedback.detect.drafting.draft import Draft, Example, draft_rule, imperative

__all__ = ["Draft", "Example", "draft_rule", "imperative"]
