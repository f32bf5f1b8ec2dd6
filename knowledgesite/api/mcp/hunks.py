"""Repairs the line counts of a diff. A tool's argument is typed out by a model, which shortens hunks and miscounts."""

import re

_HUNK = re.compile(r"^@@(?!@).*\n((?:(?!@@|diff |--- .*\n\+\+\+ ).*\n)*+)", re.MULTILINE)


def recounted(diff: str) -> str:
    """The same files and changed lines, under hunk headers that fit them. Line numbers are not kept."""
    return _HUNK.sub(_recount, f"{diff}\n")


def _recount(hunk: re.Match[str]) -> str:
    lines = [f"{line}\n" for line in hunk[1].split("\n") if line.startswith(("+", "-"))]
    added = sum(line.startswith("+") for line in lines)
    return f"@@ -1,{len(lines) - added} +1,{added} @@\n{''.join(lines)}" if lines else ""
