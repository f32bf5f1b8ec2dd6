"""The comments that the classifier learns from.

examples/ holds model-written comments, one to a line, with \\n for a line break. relabelled.json holds model-made
labels for comments of awesome-reviewers, by a hash of their text.
"""

import hashlib
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from feedback.categories import CATEGORIES, NONE

FOLDER = Path(__file__).parent
# Our labels follow each comment, the published ones its group. aacr-bench is long, alike and nearly all defects.
SOURCE_WEIGHTS = {"awesome-reviewers": 1.0, "relabelled": 2.0, "aacr-bench": 0.3, "written": 1.0}
SHARE_WITH_PATH = 0.6


@dataclass(frozen=True, slots=True)
class LabelledComment:
    text: str
    path: str
    label: str
    source: str
    group: str  # Cross-validation keeps a group on one side.
    share: float = 1.0  # Of its comment, when that has several labels.

    @property
    def weight(self) -> float:
        return SOURCE_WEIGHTS[self.source] * self.share


def load_examples(labelled: Path) -> list[LabelledComment]:
    reviews = _json_lines(labelled / "awesome-reviewers.jsonl")
    defects = _json_lines(labelled / "aacr-bench.jsonl")
    return [
        *_review_examples(reviews),
        *(LabelledComment(row["body"], row["path"] or "", row["category"], "aacr-bench", "") for row in defects),
        *_written_examples([row["path"] or "" for row in reviews]),
    ]


def _json_lines(file: Path) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _review_examples(rows: Sequence[dict[str, Any]]) -> Iterator[LabelledComment]:
    """A comment with both a published label and ours counts half for each."""
    hashes_by_label = json.loads((FOLDER / "relabelled.json").read_text(encoding="utf-8"))
    our_labels = {digest: label for label, digests in hashes_by_label.items() for digest in digests}
    for row in rows:
        digest = hashlib.sha256(row["body"].encode()).hexdigest()[:12]
        candidates = {"awesome-reviewers": row["category"], "relabelled": our_labels.get(digest)}
        labels = {source: label for source, label in candidates.items() if label}
        for source, label in labels.items():
            yield LabelledComment(row["body"], row["path"] or "", label, source, row["repository"], 1 / len(labels))


def _written_examples(real_paths: Sequence[str]) -> Iterator[LabelledComment]:
    """The made-up examples. They borrow paths at random, or having none would point to the labels that they teach."""
    for label in (*CATEGORIES, NONE):
        for line in (FOLDER / "examples" / f"{label}.txt").read_text(encoding="utf-8").splitlines():
            chance = random.Random(line)
            path = chance.choice(real_paths) if chance.random() < SHARE_WITH_PATH else ""
            yield LabelledComment(line.replace("\\n", "\n"), path, label, "written", line)
