"""The part of the tree that a pattern's evidence is confined to."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from feedback.remarks import Remark

MIN_PRS = 5  # Fewer land in one folder by chance too often.
MIN_FILES = 3
MIN_PRS_FOR_DETAIL = 8  # A subfolder or a single file is a stronger claim.
SHARE = 0.9  # Leaves room for a stray.
_PLAIN_PATH = re.compile(r"[\w./+@-]+")  # Anything else would need escaping in a glob.
_SOURCE_ROOTS = frozenset({"src", "lib", "source", "app", "pkg", "packages", "internal", "crates"})
_SAME_LANGUAGE = (
    {".c", ".h", ".cc", ".cpp", ".cxx", ".hpp"},
    {".js", ".jsx", ".ts", ".tsx"},
    {".yml", ".yaml"},
)


def _dominant(values: Sequence[str]) -> str:
    value, count = Counter(values).most_common(1)[0]
    return value if count >= SHARE * len(values) else ""


def _folder(paths: Sequence[PurePosixPath], depth: int) -> str:
    folder = ""
    for level in range(1, depth + 1):
        if not (deeper := _dominant(["/".join(path.parent.parts[:level]) for path in paths])):
            break
        folder = deeper
    return "" if folder in _SOURCE_ROOTS else folder


def _suffixes(paths: Sequence[PurePosixPath]) -> list[str]:
    seen = [path.suffix for path in paths]
    for family in _SAME_LANGUAGE:
        if sum(suffix in family for suffix in seen) >= SHARE * len(seen):
            return sorted(family.intersection(seen))
    return list(filter(None, [_dominant(seen)]))


def scope_of(remarks: Sequence[Remark]) -> tuple[str, ...]:
    places = sorted({(remark.number, remark.path) for remark in remarks if _PLAIN_PATH.fullmatch(remark.path)})
    prs = len({number for number, _ in places})
    if prs < MIN_PRS or prs < 0.75 * len({remark.number for remark in remarks}):
        return ()
    paths = [PurePosixPath(path) for _, path in places]
    detailed = prs >= MIN_PRS_FOR_DETAIL
    if detailed and (file := _dominant([path for _, path in places])):
        return (file,)
    if len(set(paths)) < MIN_FILES:
        return ()
    if folder := _folder(paths, depth=2 if detailed else 1):
        return (f"{folder}/**",)
    return tuple(f"**/*{suffix}" for suffix in _suffixes(paths)) if detailed else ()
