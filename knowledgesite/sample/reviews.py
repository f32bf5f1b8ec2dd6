"""Writes what is said on a PR or a discussion: the reviewers' notes, and the talk around them."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any

from feedback.records import (
    CHANGES_REQUESTED,
    Author,
    CommentKind,
    CommentRecord,
    DiscussionRecord,
    PullRecord,
    PullState,
)
from knowledgesite.sample import team
from knowledgesite.sample.script import Area, Note

_REVIEW_BOTS = {"coderabbit": team.CODERABBIT, "copilot": team.COPILOT}

_CODERABBIT_FINDING = """\
_⚠️ Potential issue_ | _{severity}_

**{headline}.**

{detail}

<details>
<summary>🤖 Prompt for AI Agents</summary>

```
In {path}, check the finding above against the current code and fix it if it still applies.
```

</details>

<!-- This is an auto-generated comment by CodeRabbit -->"""

_COVERAGE_REPORT = """\
## Codecov Report

All modified and coverable lines are covered by tests.
Project coverage is {percent:.2f}%. Comparing base to head (`{sha:.7}`)."""

# How far through the life of a PR each step comes.
_COVERAGE, _REVIEW, _REPLY, _VERDICT = 0.05, 0.3, 0.6, 0.9

Thread = PullRecord | DiscussionRecord


class CommentWriter:
    """Collects the comments of one history, with ids that are unique across kinds."""

    def __init__(self, phrases: dict[str, list[str]], random: Random) -> None:
        self.comments: list[CommentRecord] = []
        self.ids_by_request: defaultdict[str, set[int]] = defaultdict(set)
        self._phrases = phrases
        self._random = random
        self._ids = count(100_001)

    def review(self, pull: PullRecord, area: Area, notes: list[Note]) -> None:
        reviewer = team.member(self._random.choice(area.reviewers))
        if self._random.random() < 0.15:
            report = _COVERAGE_REPORT.format(percent=self._random.uniform(86, 89), sha=pull.head_sha)
            self._add(pull, CommentKind.CONVERSATION, team.COVERAGE_BOT, report, _COVERAGE)
        for note in notes:
            self._raise(pull, note, _speaker(note, reviewer, self._random))
        if pull.state is PullState.MERGED:
            praise = self._phrase("approvals") if self._random.random() < 0.4 else ""
            self._add(pull, CommentKind.REVIEW, reviewer, praise, _VERDICT, review_state="APPROVED")
        elif pull.state is PullState.CLOSED:
            self._add(pull, CommentKind.CONVERSATION, pull.author, self._phrase("withdrawals"), _VERDICT)

    def remark(self, pull: PullRecord, note: Note) -> None:
        self._raise(pull, note, _speaker(note, team.MAINTAINER, self._random))

    def discuss(self, discussion: DiscussionRecord, notes: list[Note]) -> None:
        for note in notes:
            speaker = _speaker(note, team.MAINTAINER, self._random)
            self._credit(note, self._add(discussion, note.kind, speaker, _body(note), _REVIEW))
        self._add(discussion, CommentKind.DISCUSSION, discussion.author, self._phrase("plan_replies"), _REPLY)

    def _raise(self, pull: PullRecord, note: Note, speaker: Author) -> None:
        # A reverted PR's warning has no request and does not block: that is how it came to be merged.
        insists = note.is_blocking or (bool(note.request) and self._random.random() < 0.45)
        state = CHANGES_REQUESTED if insists and not speaker.is_bot else "COMMENTED"
        if note.kind is CommentKind.INLINE:
            comment = self._raise_inline(pull, note, speaker, state)
        else:
            state = state if note.kind is CommentKind.REVIEW else ""
            comment = self._add(pull, note.kind, speaker, _body(note), _REVIEW, review_state=state)
        self._credit(note, comment)

    def _raise_inline(self, pull: PullRecord, note: Note, speaker: Author, state: str) -> CommentRecord:
        account = team.COPILOT_REVIEWS if speaker == team.COPILOT else speaker
        review = self._add(pull, CommentKind.REVIEW, account, "", _REVIEW, review_state=state)
        line = self._random.randint(12, 180)
        hunk = f"@@ -{line - 1},0 +{line},1 @@\n+{note.code}"
        place = {"path": note.path, "line": line, "diff_hunk": hunk}
        comment = self._add(pull, note.kind, speaker, _body(note), _REVIEW, review_id=review.github_id, **place)
        is_addressed = pull.state is PullState.MERGED and (note.request or note.is_blocking)
        if note.refusal:
            self._add(pull, note.kind, team.MAINTAINER, note.refusal, _REPLY, reply_to_id=comment.github_id, **place)
        elif is_addressed and self._random.random() < 0.6:
            self.comments[-1] = replace(comment, is_resolved=True)
            reply = self._phrase("replies")
            self._add(pull, note.kind, pull.author, reply, _REPLY, reply_to_id=comment.github_id, **place)
        return comment

    def _add(
        self, thread: Thread, kind: CommentKind, author: Author, body: str, progress: float, **details: Any
    ) -> CommentRecord:
        at = (thread.created_at + (thread.updated_at - thread.created_at) * progress).replace(microsecond=0)
        comment = CommentRecord(kind, next(self._ids), thread.number, author, body, at, at, **details)
        self.comments.append(comment)
        return comment

    def _credit(self, note: Note, comment: CommentRecord) -> None:
        if note.request:
            self.ids_by_request[note.request].add(comment.github_id)

    def _phrase(self, kind: str) -> str:
        return self._random.choice(self._phrases[kind])


def _speaker(note: Note, reviewer: Author, random: Random) -> Author:
    if note.by:
        return _REVIEW_BOTS.get(note.by, team.REVIEW_AGENT)
    if note.category == "security" and random.random() < 0.75:
        return team.SECURITY_REVIEWER
    return reviewer


def _body(note: Note) -> str:
    if note.by == "coderabbit":
        headline, _, detail = note.text.partition(". ")
        severity = "🟠 Major" if note.category in ("security", "correctness", "performance") else "🟡 Minor"
        return _CODERABBIT_FINDING.format(severity=severity, headline=headline, detail=detail, path=note.path)
    if note.by and note.by not in _REVIEW_BOTS:
        source = "plan" if note.kind is CommentKind.DISCUSSION else "pr"
        attributes = f'category="{note.category}" confidence="0.85" provider="{note.by}" source="{source}"'
        return f"{note.text}\n\n<!-- loreli:feedback {attributes} -->"
    if note.fix:
        return f"{note.text}\n\n```suggestion\n{note.fix}\n```"
    return note.text
