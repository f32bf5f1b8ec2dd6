"""The kinds of feedback."""

LORELI_CATEGORIES = ("naming", "architecture", "testing", "documentation", "performance", "security")
EXTRA_CATEGORIES = ("correctness", "style", "process")
CATEGORIES = LORELI_CATEGORIES + EXTRA_CATEGORIES
NONE = "none"  # Text that asks for nothing.
