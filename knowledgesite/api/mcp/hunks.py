"""Repairs the hunks of a diff. A tool's argument is typed out by a model, which shortens hunks and miscounts."""

import re

from promotions.guidance.diffs import GIT_DETAIL

_HEADER_WITHOUT_HUNK = re.compile(
    r"^--- .*\n\+\+\+ .*\n(?!@@)"
    rf"|^diff --git .*\n(?:(?!@@|--- |Binary |{GIT_DETAIL})|(?:{GIT_DETAIL})++(?=[-+](?!--? )))",
    re.MULTILINE,
)
_HUNK = re.compile(r"^@@(?!@).*\n((?:(?!@@|diff |--- .*\n\+\+\+ ).*\n)*+)", re.MULTILINE)


def recounted(diff: str) -> str:
    """The same files and changed lines, under hunk headers that fit them. Line numbers are not kept."""
    return _HUNK.sub(_recount, _HEADER_WITHOUT_HUNK.sub(r"\g<0>@@\n", f"{diff}\n"))


def _recount(hunk: re.Match[str]) -> str:
    """One line of context keeps a hunk that was shortened to nothing, so that its file still counts as edited."""
    lines = [f"{line}\n" for line in hunk[1].split("\n") if line.startswith(("+", "-"))]
    added = sum(line.startswith("+") for line in lines)
    return f"@@ -1,{1 + len(lines) - added} +1,{1 + added} @@\n \n{''.join(lines)}"
