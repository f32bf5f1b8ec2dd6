"""The part of the tree that a pattern's evidence is confined to.

Most comments of any pattern fall on the main source folder and the main language, and the evidence alone cannot tell
which those are. So only a place with a purpose of its own counts as a scope.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from feedback.markers import MarkerRecord

MIN_PRS = 5
MIN_PRS_IN_ONE_FILE = 10  # Fewer land in one busy file by chance too often.
MIN_FILES = 3
SHARE = 0.9  # Leaves room for a stray.
_PLAIN_PATH = re.compile(r"[\w./+@-]+")  # Anything else would need escaping in a glob.
_SPECIAL_FOLDER = re.compile(
    r"docs?|documentation|tests?|__tests__|specs?|e2e|examples?|samples?|bench(?:es|marks?)?|migrations|scripts|tools"
    r"|\.github|ci|locales?|i18n|translations|templates|charts|frontend|backend|web",
    re.IGNORECASE,
)
_SPECIAL_KINDS = (
    {".md", ".mdx", ".rst", ".adoc"},
    {".yml", ".yaml"},
    {".css", ".scss", ".less"},
    {".sh", ".bash"},
    {".sql"},
    {".proto"},
    {".tf"},
)


def _dominant(values: Sequence[str]) -> str:
    value, count = Counter(values).most_common(1)[0]
    return value if count >= SHARE * len(values) else ""


def _folder(paths: Sequence[PurePosixPath]) -> str:
    depths = (_dominant(["/".join(path.parent.parts[:depth]) for path in paths]) for depth in range(1, 5))
    return next((folder for folder in depths if _SPECIAL_FOLDER.fullmatch(folder.rpartition("/")[2])), "")


def scope_of(markers: Sequence[MarkerRecord]) -> tuple[str, ...]:
    places = sorted({(marker.number, marker.path) for marker in markers if _PLAIN_PATH.fullmatch(marker.path)})
    prs = len({number for number, _ in places})
    if prs < MIN_PRS or prs < 0.75 * len({marker.number for marker in markers}):
        return ()
    if prs >= MIN_PRS_IN_ONE_FILE and (file := _dominant([path for _, path in places])):
        return (file,)
    paths = [PurePosixPath(path) for _, path in places]
    if len(set(paths)) < MIN_FILES:
        return ()
    if folder := _folder(paths):
        return (f"{folder}/**",)
    for kind in _SPECIAL_KINDS:
        suffixes = [path.suffix for path in paths if path.suffix in kind]
        if len(suffixes) >= SHARE * len(paths):
            return tuple(f"**/*{suffix}" for suffix in sorted(set(suffixes)))
    return ()
