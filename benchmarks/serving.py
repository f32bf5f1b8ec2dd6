"""How quickly the library is searched and the pages answer."""

from importlib import import_module

from benchmarks.figures import Figure
from benchmarks.library import measure_search
from benchmarks.pages import TARGET_MS, fill_database, measure_pages
from feedback.models import Repository


def library_search(size: int) -> list[Figure]:
    timings = measure_search(Repository.objects.create(full_name="benchmark/library"), size)
    return [Figure(f"Search: {timing.name}", timing.milliseconds, "ms", 200) for timing in timings]


def pages(size: int) -> list[Figure]:
    fill_database(size)
    import_module("knowledgesite.wsgi")  # Starts up as a server does.
    return [Figure(page.name, page.p95_ms, "ms", TARGET_MS) for page in measure_pages()]
