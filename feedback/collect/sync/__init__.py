"""Reads a connected repository from GitHub into the store, in steps that can be interrupted anywhere."""

from feedback.collect.sync.mirror import reread
from feedback.collect.sync.service import SyncResult, sync
from feedback.collect.sync.steps import Progress

__all__ = ["Progress", "SyncResult", "reread", "sync"]
