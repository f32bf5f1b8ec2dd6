from feedback.models.audit import AuditEvent
from feedback.models.connection import Access, Connection
from feedback.models.files import RepositoryFile, Tree
from feedback.models.history import Comment, Commit, Discussion, PullRequest
from feedback.models.patterns import (
    RANK_ORDER,
    CategoryCorrection,
    DetectionState,
    Evidence,
    Marker,
    ModelReply,
    Pattern,
    Pin,
)
from feedback.models.repository import Membership, Repository, Role, parse_full_name
from feedback.models.work import Heartbeat, Schedule, Upload, UploadChunk

__all__ = [
    "RANK_ORDER",
    "Access",
    "AuditEvent",
    "CategoryCorrection",
    "Comment",
    "Commit",
    "Connection",
    "DetectionState",
    "Discussion",
    "Evidence",
    "Heartbeat",
    "Marker",
    "Membership",
    "ModelReply",
    "Pattern",
    "Pin",
    "PullRequest",
    "Repository",
    "RepositoryFile",
    "Role",
    "Schedule",
    "Tree",
    "Upload",
    "UploadChunk",
    "parse_full_name",
]
