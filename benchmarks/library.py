"""Times searches over a library of made-up entries."""

import random
import statistics
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from benchmarks.figures import Figure, seconds
from feedback.library.findings import LibraryFinding
from feedback.library.rooms import room_for
from feedback.library.search import Filters, mark_edited, search
from feedback.library.service import library_of
from feedback.library.store import entry_columns
from feedback.library.vectors import vectors_of
from feedback.models import Repository
from feedback.models.library import Entry, Status, Trigger
from feedback.storage import batched

START = datetime(2020, 1, 1, tzinfo=UTC)
ROUNDS = 5
AREAS = ("billing", "search", "accounts", "shipping", "reports", "catalog", "storage", "mail", "scheduler", "gateway")
THINGS = (
    *("tokens", "invoices", "uploads", "sessions", "migrations", "webhooks", "cursors", "templates", "queues", "locks"),
    *("timestamps", "passwords", "exports", "indexes", "fixtures", "translations", "thumbnails", "résumés", "refunds"),
)
DEMANDS = (
    *("be validated at the boundary", "never be written to a log", "be created inside one transaction"),
    *("carry an explicit timeout", "be encrypted at rest", "be loaded in batches", "expire after a fixed period"),
    *("be covered by a regression test", "not be shared between threads", "keep their public names"),
    *("be escaped before rendering", "be cleaned up on failure", "stay compatible with older clients"),
)
REASONS = (
    *(
        "a retry would repeat the side effect",
        "memory grows with the table",
        "a crash leaves half the rows",
    ),
    *(
        "anyone with the link could read them",
        "two workers race for the same row",
        "each item costs a query",
    ),
    *(
        "a slow peer holds the connection forever",
        "nobody knows what is live",
        "the café menu loses accents",
    ),
)
CATEGORIES = ("architecture", "security", "correctness", "performance", "testing", "style")
CASES = {
    "paraphrase": ("keep secrets out of the logs", Filters()),
    "identifier": ("load_refunds_7", Filters()),
    "accents": ("resume cafe", Filters()),
    "first letter": ("e", Filters()),
    "filtered": ("slow queries", Filters(room="lessons", tag="performance", person="reviewer-3", path="src/search")),
    "no query": ("", Filters()),
}


def searches(size: int) -> list[Figure]:
    """The median time of each search, without loading the word vectors."""
    repository = Repository.objects.create(full_name="benchmark/library")
    fill(repository, size)
    timings = [_timed(repository, name, query, filters) for name, (query, filters) in CASES.items()]
    return [*timings, _timed(repository, "first after a change", *CASES["paraphrase"], is_stale=True)]


def fill(repository: Repository, size: int) -> None:
    library_of(repository)
    for findings in batched(_made_up_findings(size)):
        vectors = vectors_of([finding.text for finding in findings])
        Entry.objects.bulk_create(
            Entry(
                repository=repository,
                key=finding.key,
                status=Status.CAPTURED,
                room=room_for(finding, 1),
                score=60 + 5 * (finding.number % 8),
                trigger=Trigger.RETROACTIVE,
                **entry_columns(finding, vector),
            )
            for finding, vector in zip(findings, vectors, strict=True)
        )
    mark_edited(repository)


def _made_up_findings(size: int) -> Iterator[LibraryFinding]:
    chance = random.Random(0)
    for index in range(size):
        area, thing, reviewer = chance.choice(AREAS), chance.choice(THINGS), f"reviewer-{chance.randrange(20)}"
        title = f"In {area}, {thing} must {chance.choice(DEMANDS)}"
        helper = f"{chance.choice(('load', 'save', 'check'))}_{thing}_{index % 50}"
        others = f"{chance.choice(THINGS).capitalize()} should {chance.choice(DEMANDS)}, or {chance.choice(REASONS)}."
        yield LibraryFinding(
            key=f"inline:{index}:0",
            number=1 + index // 3,
            said_at=START + timedelta(hours=4 * index),
            text=f"{title}. Otherwise {chance.choice(REASONS)}, so go through `{helper}()`. {others}",
            title=title,
            author=reviewer,
            participants=(reviewer, f"contributor-{chance.randrange(200)}"),
            category=chance.choice(CATEGORIES),
            path=f"src/{area}/{thing}.py",
            is_blocking=chance.random() < 0.3,
            is_trusted=True,
        )


def _timed(repository: Repository, name: str, query: str, filters: Filters, *, is_stale: bool = False) -> Figure:
    search([repository], query, filters)
    times = []
    for _ in range(ROUNDS):
        if is_stale:
            mark_edited(repository)
        times.append(seconds(lambda: search([repository], query, filters)))
    return Figure(f"Search: {name}", 1000 * statistics.median(times), "ms", has_growth_limit=True)
