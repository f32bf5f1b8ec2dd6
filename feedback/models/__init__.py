from feedback.models import library, outcomes  # noqa: F401 - Imported so that Django finds their models.
from feedback.models.audit import AuditEvent
from feedback.models.connection import Access, CommitWalk, Connection, ListedItem, Listing
from feedback.models.files import RepositoryFile, Tree, WrittenRule
from feedback.models.history import Comment, Commit, Discussion, PullRequest
from feedback.models.patterns import (
    CategoryCorrection,
    Correction,
    DetectionState,
    Evidence,
    FormerPattern,
    Marker,
    Pattern,
    Pin,
    Twin,
)
from feedback.models.reading import Question, Reading, ReadingState, SentenceGroup
from feedback.models.repository import Membership, Repository, Role, parse_full_name
from feedback.models.work import Heartbeat, Schedule, Upload, UploadChunk

__all__ = [
    "Access",
    "AuditEvent",
    "CategoryCorrection",
    "Comment",
    "Commit",
    "CommitWalk",
    "Connection",
    "Correction",
    "DetectionState",
    "Discussion",
    "Evidence",
    "FormerPattern",
    "Heartbeat",
    "ListedItem",
    "Listing",
    "Marker",
    "Membership",
    "Pattern",
    "Pin",
    "PullRequest",
    "Question",
    "Reading",
    "ReadingState",
    "Repository",
    "RepositoryFile",
    "Role",
    "Schedule",
    "SentenceGroup",
    "Tree",
    "Twin",
    "Upload",
    "UploadChunk",
    "WrittenRule",
    "parse_full_name",
]
