"""Reads a labelled history, and scores groups against its answer key."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from feedback.classify.markers import Conversation, Policy, find_markers_in
from feedback.collect.rest_objects import parse_object
from feedback.markers import MarkerRecord, comment_of
from feedback.records import CommentKind, CommentRecord, PullRecord

EXPORTS = ("pulls", "review_comments", "reviews", "issue_comments")
MIN_PRS, FREQUENT_PRS = 3, 5
TOP, DEPTH = 10, 50
PASSED_OVER_IN_TOP, PASSED_OVER_BELOW = 3, 12


@dataclass(frozen=True)
class KeyMatch:
    convention: int  # The one that most of the group's judged comments make.
    purity: float
    pr_count: int  # On which the group makes that convention.
    is_judged: bool  # At least a third of its comments are in the key.

    @property
    def is_match(self) -> bool:
        return self.pr_count >= MIN_PRS and self.purity >= 0.5


@dataclass(frozen=True)
class History:
    name: str
    markers: list[MarkerRecord]
    judged: dict[int, int]  # The PR of each comment that the key covers.
    conventions: list[set[int]]

    def pr_count(self, comments: set[int]) -> int:
        return len({self.judged[comment] for comment in comments})

    def judge(self, markers: Sequence[MarkerRecord]) -> KeyMatch:
        evidence = {comment_id(marker) for marker in markers if marker.kind == CommentKind.INLINE} & self.judged.keys()
        best = max(range(len(self.conventions)), key=lambda each: len(self.conventions[each] & evidence))
        shared = self.conventions[best] & evidence
        purity = len(shared) / max(len(evidence), 1)
        return KeyMatch(best, purity, self.pr_count(shared), 3 * len(evidence) >= len(markers))

    def figures(self, groups: Iterable[Sequence[MarkerRecord]]) -> dict[str, float]:
        """A group is right when it matches a convention that no higher one has claimed."""
        coverage: dict[int, float] = {}
        right: list[bool] = []
        passed_over: Counter[bool] = Counter()
        for match in map(self.judge, groups):
            if len(right) == DEPTH:
                break
            in_top = len(right) < TOP
            may_pass = passed_over[in_top] < (PASSED_OVER_IN_TOP if in_top else PASSED_OVER_BELOW)
            if not match.is_match and not match.is_judged and may_pass:
                passed_over[in_top] += 1
                continue
            right.append(match.is_match and match.convention not in coverage)
            if right[-1]:
                coverage[match.convention] = match.pr_count / self.pr_count(self.conventions[match.convention])
        frequent = {i for i, comments in enumerate(self.conventions) if self.pr_count(comments) >= FREQUENT_PRS}
        return {
            "precision_at_10": sum(right[:TOP]) / TOP,
            "recall_at_50": len(frequent & coverage.keys()) / min(len(frequent), DEPTH),
            "evidence_coverage": fmean(coverage.values()) if coverage else 0.0,
        }


def comment_id(marker: MarkerRecord) -> int:
    return comment_of(marker.key)[1]


def read_history(folder: Path) -> History:
    pulls: list[PullRecord] = []
    comments: dict[int, list[CommentRecord]] = defaultdict(list)
    for file in filter(Path.exists, (folder / f"{name}.jsonl" for name in EXPORTS)):
        for line in file.read_bytes().splitlines():
            record = parse_object(json.loads(line)).record
            if isinstance(record, PullRecord):
                pulls.append(record)
            elif isinstance(record, CommentRecord):
                comments[record.number].append(record)
    conversations = [Conversation(pull.number, pull.author, comments[pull.number]) for pull in pulls]
    key = json.loads((folder / "conventions.json").read_bytes())
    return History(
        name=folder.name,
        markers=[marker.record for marker in find_markers_in(conversations, Policy())],
        judged={int(comment): number for comment, number in key["judged"].items()},
        conventions=[set(convention["comments"]) for convention in key["conventions"]],
    )
