"""Reads a unified diff into the files that it changes and the lines that it adds."""

import codecs
import json
import re
from dataclasses import dataclass
from textwrap import shorten

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from promotions.guidance.errors import GuidanceError

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class ChangedFile:
    path: str  # The new one, if it was renamed.
    hunks: list[list[str]]  # The lines that each adds. There is none if the file is binary, deleted or only renamed.


def decoded(diff: bytes) -> str:
    """A diff holds each file's own bytes, so it need not be valid in any encoding."""
    return diff.decode(json.detect_encoding(diff), "replace")


def changed_files(diff: str) -> list[ChangedFile]:
    diff = _COLOUR.sub("", diff).replace("\r\n", "\n")
    if "\n@@@ " in diff:
        raise GuidanceError("This is the combined diff of a merge. Compare with one branch, as in `git diff main`.")
    try:
        patch = PatchSet(f"{diff}\n" if diff.strip() else "")
    except UnidiffParseError as error:
        raise GuidanceError(f"The diff cannot be read, and may be cut off: {shorten(str(error), 200)!r}.") from error
    if (diff.strip() and not patch) or ("@@ -" in diff and not any(patch)):
        raise GuidanceError("This is not a unified diff. Give what `git diff` prints, with no `--stat` or diff tool.")
    hunks: dict[str, list[list[str]]] = {}
    for file in patch:  # A series of commits can change one file many times.
        added = [[line.value for line in hunk if line.is_added] for hunk in file]
        hunks.setdefault(_path_of(file), []).extend([] if file.is_removed_file else added)
    return [ChangedFile(*each) for each in hunks.items()]


def _path_of(file: PatchedFile) -> str:
    """Git quotes a name that is not plain ASCII, and escapes its bytes as C does."""
    if not file.path.startswith('"'):
        return file.path.strip()
    name = codecs.decode(file.path[1:-1].encode(errors="replace"), "unicode_escape", "replace")
    return name.encode("latin-1", "replace").decode(errors="replace")
