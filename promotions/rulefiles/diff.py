"""Writes an edit as a patch that `git apply` accepts."""

import re
from difflib import unified_diff as diff_lines

from promotions.rulefiles.records import FileEdit


def unified_diff(edit: FileEdit, context: int = 3) -> str:
    """Writes the edit as a patch. Save it without translating line endings, since it may hold CRs."""
    if edit.changes_nothing:
        return ""
    old_name, new_name = _quoted(f"a/{edit.path}"), _quoted(f"b/{edit.path}")
    patch = [f"diff --git {old_name} {new_name}\n"]
    if edit.before is None:
        patch.append("new file mode 100644\n")
        old_name = "/dev/null"
    if edit.after is None:
        patch.append("deleted file mode 100644\n")
        new_name = "/dev/null"
    for line in diff_lines(
        git_lines(edit.before), git_lines(edit.after), _header_name(old_name), _header_name(new_name), n=context
    ):
        patch.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(patch)


def git_lines(text: str | None) -> list[str]:
    """Splits the text as git does, at line feeds only."""
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def _header_name(name: str) -> str:
    """Adds the tab that tells `patch` where a name with spaces ends."""
    return name + "\t" if " " in name else name


def _quoted(name: str) -> str:
    if name.isascii() and name.isprintable() and not re.search(r'["\\]', name):
        return name
    escaped = (chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03o}" for byte in name.encode())
    return '"' + "".join(escaped) + '"'
