"""Paths that a rule mentions and the repository no longer has."""

import posixpath
import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from feedback.text.markdown import split_code_spans
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.scoped import expand_braces

_PATH = re.compile(r"[\w.*?\[\]{},/+-]+")
_FILE_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,5}$")
# Without a folder, only these mark a file: `os.path`, `response.json` and `Node.js` are not paths.
_SURE_SUFFIXES = (".md", ".rst", ".txt", ".toml", ".yml", ".yaml", ".ini", ".cfg", ".py", ".rs", ".cpp", ".tsx", ".sh")
_NOT_IN_THE_TREE = re.compile(
    r"/|\.\./|[\w.-]+\.(?:com|org|net|io|dev)/|(?:\./)?(?:node_modules|dist|build|target|\.venv|\.git|path/to)/"
)


def missing_paths(rule_text: str, scope: Sequence[str], tree_paths: Collection[str]) -> list[str]:
    """Lists the scope's globs, and the code spans that look like paths, that match no file or folder."""
    if not tree_paths:  # The tree has not been read, which says nothing about the rule.
        return []
    spans = [piece.strip("` ") for piece, is_code in split_code_spans(rule_text) if is_code]
    missing = [glob for glob in scope if not _matches_any(glob, tree_paths, anywhere=False)]
    # People write `utils/dates.py` for src/app/utils/dates.py, and mean any folder by `*.py`.
    missing += [span for span in spans if _is_path(span) and not _matches_any(span, tree_paths, anywhere=True)]
    return list(dict.fromkeys(missing))


def is_in_scope(scope: Sequence[str], *paths: str) -> bool:
    """Whether any of the paths is."""
    return any(_matches_any(glob, paths, anywhere=False) for glob in scope)


def _is_path(span: str) -> bool:
    if not _PATH.fullmatch(span) or _NOT_IN_THE_TREE.match(span) or not re.search(r"[A-Za-z]", span):
        return False
    if "/" not in span:
        return not span.startswith(".") and span.endswith(_SURE_SUFFIXES)
    # `try/except` and `application/json` have a slash too, and <sys/types.h> is not ours.
    is_file = bool(_FILE_SUFFIX.search(span)) and not span.endswith(".h")
    return is_file or span.endswith("/") or span.startswith("./") or "**" in span


def _matches_any(glob: str, tree_paths: Collection[str], anywhere: bool) -> bool:
    try:
        choices = expand_braces(glob.strip())
    except RuleFileError:
        return True  # Too many to try, so not known to be missing.
    patterns = [["**"] * anywhere + posixpath.normpath(choice).strip("/").split("/") for choice in choices]
    for pattern in patterns:
        candidates = tree_paths
        for literal in (each for part in pattern if "[" not in part for each in re.findall(r"[^*?]+", part)):
            candidates = [path for path in candidates if literal in path]
        if any(_matches(pattern, path.split("/")) for path in candidates):
            return True
    return False


def _matches(pattern: list[str], names: list[str]) -> bool:
    """Whether the pattern names the path or one of its folders. Only `**` crosses folders."""
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            # Brackets may be a character class, or part of a name such as app/[id]/.
            within = (depth for depth in reached if depth < len(names))
            reached = {depth + 1 for depth in within if names[depth] == part or fnmatchcase(names[depth], part)}
        if not reached:
            return False
    return True
