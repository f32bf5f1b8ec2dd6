"""Files that stand for other files: symlinks and `@imports`."""

import posixpath
import re
from functools import lru_cache

from feedback.text.markdown import split_code_spans
from promotions.rulefiles.document import Document
from promotions.rulefiles.paths import is_markdown
from promotions.rulefiles.records import Files, RepoFile, RuleFileError

MAX_LINKS = 20
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")


def linked_paths(file: RepoFile) -> list[str]:
    """Lists the Markdown files in the repository that this one links to or imports."""
    names = [file.link_target] if file.link_target else _imports(Document(file.text))
    paths = (_joined(file.path, name) for name in names)
    return list(dict.fromkeys(path for path in paths if path and is_markdown(path)))


def follow_symlinks(files: Files, path: str) -> str:
    start = path
    for _ in range(MAX_LINKS):
        link = next((file for file in _files_along(files, path) if file.link_target), None)
        if link is None:
            return path
        path = _inside_repository(link.path, link.link_target) + path.removeprefix(link.path)
    raise RuleFileError(f"{start} is a symbolic link that goes round in a loop.")


def follow_links(files: Files, path: str) -> str:
    """Finds the file that holds the text, behind symlinks and files that do nothing but import another."""
    reads_imports = posixpath.basename(path) in ("CLAUDE.md", "GEMINI.md")
    start, path = path, follow_symlinks(files, path)
    # Other agents read AGENTS.md too, and they do not follow its imports.
    for _ in range(MAX_LINKS):
        if not reads_imports or path not in files or posixpath.basename(path) == "AGENTS.md":
            return path
        name = _sole_import(files[path].text)
        if not name:
            return path
        path = follow_symlinks(files, _inside_repository(path, name))
    raise RuleFileError(f"The imports of {start} go round in a loop.")


def _files_along(files: Files, path: str) -> list[RepoFile]:
    names = path.split("/")
    prefixes = ("/".join(names[:count]) for count in range(1, len(names) + 1))
    return [files[prefix] for prefix in prefixes if prefix in files]


def _imports(document: Document) -> list[str]:
    names = []
    for passage in document.passages:
        for piece, is_code in split_code_spans(passage.text):
            if not is_code:
                names += [name.replace("\\ ", " ").rstrip(".,;:)") for name in _IMPORT.findall(piece)]
    return names


@lru_cache(maxsize=128)  # The Rules page asks about every repository's files.
def _sole_import(text: str) -> str:
    document = Document(text)
    names = _imports(document)
    if len(names) == len(document.passages) == 1 and _IMPORT.fullmatch(document.passages[0].text):
        return names[0]
    return ""


def _joined(source: str, name: str) -> str | None:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
    if re.match(r"/|~|[A-Za-z]:", name) or path.split("/")[0] == "..":
        return None
    return path


def _inside_repository(source: str, name: str) -> str:
    path = _joined(source, name)
    if path is None:
        raise RuleFileError(f"{source} points to {name!r}, outside the repository. Choose another target.")
    return path
