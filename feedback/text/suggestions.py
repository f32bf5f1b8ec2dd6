"""The edit that a comment proposes, and the lines that it is about."""

from feedback.text.markdown import BlockKind, normalise, split_blocks


def read_suggestion(body: str) -> str | None:
    """What the first suggestion block puts in place of the lines commented on. An empty block deletes them."""
    for block in split_blocks(body):
        if block.kind is BlockKind.FENCE and block.language.partition(":")[0] == "suggestion":
            return block.text
    return None


def read_patch(body: str) -> tuple[str, str] | None:
    """The lines that the first `diff` block removes, and those that it adds."""
    for block in split_blocks(body):
        if block.kind is BlockKind.FENCE and block.language in ("diff", "patch"):
            rows = [row for row in block.text.split("\n") if not row.startswith(("--- ", "+++ "))]
            removed = [row[1:] for row in rows if row.startswith("-")]
            added = [row[1:] for row in rows if row.startswith("+")]
            if removed or added:
                return "\n".join(removed), "\n".join(added)
    return None


def commented_code(diff_hunk: str, line: int | None, start_line: int | None) -> str:
    """GitHub ends a comment's hunk at its last line. Lines from the other side of the diff are not counted."""
    rows = normalise(diff_hunk).removesuffix("\n").split("\n")
    rows = [row for row in rows if not row.startswith(("@@", "\\"))]
    if not rows:
        return ""
    other_side = "+" if rows[-1].startswith("-") else "-"
    count = max(line - start_line + 1, 1) if line and start_line else 1
    same_side = [row[1:] for row in rows if not row.startswith(other_side)]
    return "\n".join(same_side[-count:])
