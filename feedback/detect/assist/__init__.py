"""Optional help from a language model, through any OpenAI-compatible endpoint."""

from feedback.detect.assist.advice import Advice, Candidate, Verdict
from feedback.detect.assist.assistant import Assistant, Cache
from feedback.detect.assist.endpoint import Endpoint

__all__ = ["Advice", "Assistant", "Cache", "Candidate", "Endpoint", "Verdict"]
