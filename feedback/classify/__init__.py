"""Which kind of feedback a comment is."""

from feedback.classify.model import Classification, classify, classify_many

__all__ = ["Classification", "classify", "classify_many"]
