"""Finds the rules that people with write access state with `/remember`."""

from zlib import crc32

from feedback.classify.candidates import Candidate, Odds
from feedback.classify.trust import HUMAN, Policy
from feedback.records import CommentKind, CommentRecord
from feedback.text.findings import Finding
from feedback.text.remember import remembered_rules, rule_identity

FIRST_POSITION = 1000  # Past those of a comment's findings and tags.


def read_remembered(comment: CommentRecord, policy: Policy) -> list[Candidate]:
    """A bot never states a rule, even a trusted one, since it may be repeating what an outsider wrote."""
    is_from_person = not comment.author.is_bot and policy.provider_of(comment.author) == HUMAN
    if comment.kind is CommentKind.DISCUSSION or not (is_from_person and policy.believes(comment)):
        return []
    # The words give the position, so that an edit cannot put another rule under a decision that was made on this one.
    return [
        Candidate(comment, FIRST_POSITION + crc32(rule_identity(rule).encode()), Finding(rule), HUMAN, Odds.CERTAIN)
        for rule in remembered_rules(comment.body)
    ]
