"""Reads a unified diff into the files that it changes and the lines that it adds."""

import codecs
import json
import re
from dataclasses import dataclass
from textwrap import shorten

from unidiff.constants import DEV_NULL
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from promotions.guidance.errors import GuidanceError

LONGEST_PATH = 1000
GIT_DETAIL = r"(?:old|new|deleted|index|similarity|dissimilarity|rename|copy) .*\n"
_GIT_HEADER = re.compile(rf"^diff --git (.*)\n((?:{GIT_DETAIL})*+)(--- .*\n\+\+\+ .*\n)?", re.MULTILINE)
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
        patch = PatchSet(_GIT_HEADER.sub(_unambiguous, f"{diff}\n") if diff.strip() else "")
    except (UnidiffParseError, ValueError) as error:
        raise GuidanceError(f"The diff cannot be read, and may be cut off: {shorten(str(error), 200)!r}.") from error
    if (diff.strip() and not patch) or ("@@ -" in diff and not any(patch)):
        raise GuidanceError("This is not a unified diff. Give what `git diff` prints, with no `--stat` or diff tool.")
    hunks: dict[str, list[list[str]]] = {}
    for file in patch:  # A series of commits can change one file many times.
        added = [[line.value for line in hunk if line.is_added] for hunk in file]
        hunks.setdefault(_path_of(file), []).extend([] if file.target_file == DEV_NULL else added)
    return [ChangedFile(*each) for each in hunks.items()]


def _unambiguous(header: re.Match[str]) -> str:
    """Git puts two unquoted names on one line, and unidiff splits it in the wrong place if they hold spaces."""
    names, details, has_lines = header.groups()
    if has_lines and not header.string.startswith("@@", header.end()):
        raise UnidiffParseError(f"No hunk follows {names}")
    old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
    if moved := re.search(r"^(?:rename|copy) to (.*)", details, re.MULTILINE):
        name = moved[1]
    elif old == new:  # There is no prefix, as with `diff.noprefix`.
        name = new
    elif old.partition("/")[2] == new.partition("/")[2] != "":
        name = re.sub(r'^("?)[^/]*/', r"\1", new)
    else:
        return header[0]
    escaped = (name[1:-1] if name.startswith('"') else name.replace("\\", "\\\\")).replace(" ", r"\040")
    return f'diff --git "a/{escaped}" "b/{escaped}"\n{details}'


def _path_of(file: PatchedFile) -> str:
    path = _unquoted(file.path) if file.path.startswith('"') else file.path.strip()
    if not 0 < len(path) <= LONGEST_PATH:
        raise GuidanceError(f"A file in the diff has no name, or one of over {LONGEST_PATH:,} characters.")
    return path


def _unquoted(name: str) -> str:
    """Git quotes a name that is not plain ASCII, and escapes its bytes as C does."""
    unescaped = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape", "replace")
    return unescaped.encode("latin-1", "replace").decode(errors="replace")
