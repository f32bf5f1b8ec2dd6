"""Detection in one large repository of made-up comments, through the store and the whole pipeline."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice

from benchmarks.comments import Comment, generate
from benchmarks.figures import Figure, peak_megabytes, seconds
from feedback.classify.service import classify_repository
from feedback.collect import store
from feedback.detect import service
from feedback.models import Repository
from feedback.records import Author, CommentKind, CommentRecord, PullRecord, PullState, Record
from feedback.scheduling import lease
from knowledgesite.pipeline import Run

NEW_COMMENTS = 20


def detect_and_place(size: int) -> list[Figure]:
    repository = Repository.objects.create(full_name="benchmark/large")
    comments = enumerate(generate(size + NEW_COMMENTS), 1)
    service.ALWAYS_DETECT_UP_TO = 0  # So that the smaller size places new comments too, and the two compare.

    def classify_and_detect() -> None:
        classify_repository(repository)
        service.detect_patterns(repository)

    def run_pipeline() -> None:
        with lease(repository) as schedule:
            Run(repository, schedule).advance()

    storing = seconds(lambda: store.save(repository, _records(islice(comments, size))))
    detecting, others = seconds(classify_and_detect), seconds(run_pipeline)
    memory = peak_megabytes()
    store.save(repository, _records(comments))
    placing, following = seconds(classify_and_detect), seconds(run_pipeline)
    if repository.markers.filter(is_placed=False).exists() or not repository.patterns.exists():
        raise RuntimeError("Detection left its work undone.")
    return [
        Figure("Storing the comments", storing, "s"),
        Figure("Classifying and detecting", detecting, "s", has_growth_limit=True),
        Figure("The other stages (outcomes, library, files)", others, "s"),
        Figure("Peak memory of all that", memory, "MB", 1500),
        Figure(f"Classifying and placing {NEW_COMMENTS} new comments", placing, "s", has_growth_limit=True),
        Figure("The other stages after them", following, "s"),
        Figure("Patterns found", repository.patterns.count()),
    ]


def _records(comments: Iterable[tuple[int, Comment]]) -> Iterator[Record]:
    number = 0
    for github_id, comment in comments:
        at = datetime.fromisoformat(comment["created_at"])
        if comment["pr"] != number:
            number = comment["pr"]
            yield PullRecord(number, f"Change {number}", Author("contributor"), PullState.MERGED, at, at, merged_at=at)
        author = Author(comment["author"], association="MEMBER")
        path, hunk = comment["path"], comment["diff_hunk"]
        yield CommentRecord(
            CommentKind.INLINE, github_id, number, author, comment["body"], at, at, path=path, diff_hunk=hunk
        )
