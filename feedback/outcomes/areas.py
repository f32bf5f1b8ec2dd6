"""The part of a repository that a PR is mostly about."""

from collections import Counter
from collections.abc import Iterable

ROOT = "/"
LONGEST_AREA = 200
SUPPORTING_FOLDERS = frozenset({"test", "tests", "spec", "__tests__", "doc", "docs", "changelog", ".changeset"})


def area_of(paths: Iterable[str]) -> str:
    """The folder, two levels deep at most, with most of the files. Tests, docs and top-level files come second."""
    files = Counter("/".join(path.split("/")[:-1][:2])[:LONGEST_AREA] or ROOT for path in set(paths) if path)
    return min(files, key=lambda area: (_is_supporting(area), -files[area], area == ROOT, area), default="")


def _is_supporting(area: str) -> bool:
    return area == ROOT or not SUPPORTING_FOLDERS.isdisjoint(area.lower().split("/"))
