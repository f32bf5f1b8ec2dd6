"""Which paths a rule may be written to."""

import posixpath
import re

from promotions.rulefiles.records import RuleFileError

MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
MAX_NAME_BYTES = 255
MAX_PATH_LENGTH = 400


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def checked_path(typed: str) -> str:
    """Returns the path as git spells it. It must be a Markdown file inside the repository, and not a workflow."""
    path = typed.strip(" ")
    if not path:
        raise RuleFileError("Give the path of a Markdown file, such as docs/conventions.md.")
    if problem := _problem_with_spelling(path) or _problem_with_place(posixpath.normpath(path)):
        raise RuleFileError(f"{path[:MAX_PATH_LENGTH]!r} {problem}.")
    return posixpath.normpath(path)


def _problem_with_spelling(path: str) -> str:
    names = [name for name in path.split("/") if name != "."]
    if not path.isprintable():
        return "contains a control or invisible character"
    if "\\" in path:
        return "contains a backslash; separate folders with /"
    if re.match(r"/|~|[A-Za-z]:", path):
        return "is absolute; give a path from the root of the repository"
    if ".." in names:
        return "contains '..'; give a path inside the repository"
    if len(path) > MAX_PATH_LENGTH or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        return "is too long for a file name"
    if re.search(r'[<>:"|?*`]', path) or any(name.endswith((".", " ")) for name in names):
        return 'is not a portable name: avoid < > : " | ? * ` and a dot or space at the end of a name'
    if not is_markdown(path):
        return "is not a Markdown file (.md, .mdc or .markdown)"
    return ""


def _problem_with_place(path: str) -> str:
    names = path.casefold().split("/")
    if ".git" in names or "git~1" in names:  # Windows' short name for it.
        return "is inside git's own folder"
    if names[:2] == [".github", "workflows"]:
        return "is in .github/workflows, where even a Markdown file can run as a workflow"
    return ""
