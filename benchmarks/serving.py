"""How quickly the library is searched and the pages answer."""

from benchmarks.figures import Figure
from benchmarks.library import measure_search
from benchmarks.pages import TARGET_MS, fill_database, measure_pages
from feedback.models import Repository


def library_search(size: int) -> list[Figure]:
    timings = measure_search(Repository.objects.create(full_name="benchmark/library"), size)
    return [Figure(f"Search: {timing.name}", timing.milliseconds, "ms", 200) for timing in timings]


def pages(size: int) -> list[Figure]:
    fill_database(size)
    results = measure_pages()
    slowest_first = max(results, key=lambda page: page.first_ms)
    return [
        *(Figure(page.name, page.p95_ms, "ms", TARGET_MS) for page in results),
        Figure("The slowest first request", slowest_first.first_ms, "ms"),
        Figure("The most queries for one page", max(page.queries for page in results)),
    ]
