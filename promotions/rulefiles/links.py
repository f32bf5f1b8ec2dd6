"""Files that stand for other files: symlinks, `@imports`, pointers and generated files."""

import posixpath
import re
from functools import lru_cache

from feedback.text.markdown import split_code_spans
from promotions.rulefiles.document import Document
from promotions.rulefiles.locate import sentence_spans
from promotions.rulefiles.ownership import generated
from promotions.rulefiles.paths import is_markdown
from promotions.rulefiles.records import Files, RepoFile, RuleFileError

MAX_LINKS = 20
MAX_POINTER_CHARACTERS = 800
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")
_NAME = re.compile(r"(?<![\w:/.-])(?:[\w.-]*+/)*+[\w.-]+\.(?:mdc?|markdown)\b", re.IGNORECASE)
_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]*)\)")
_ONLY_POINTS = re.compile(r"\W*(?:please )?(?:see|read|follow|refer to|use)?\W*", re.IGNORECASE)
_OF_INSTRUCTIONS = re.compile(r"\b(?:instructions|guidelines|guidance|source of truth|moved)\b", re.IGNORECASE)
_OF_THIS_FILE = re.compile(r"\b(?:this file|here|there|that file|source of truth|duplicat\w+)\b", re.IGNORECASE)
_READS_IMPORTS = ("CLAUDE.md", "GEMINI.md")
_AGENT_FILES = ("AGENTS.md", "copilot-instructions.md", *_READS_IMPORTS)
_READ_ALONE = ("REVIEW.md", "BUGBOT.md")  # Review bots open no file that these name.


def linked_paths(file: RepoFile) -> list[str]:
    """Lists the Markdown files in the repository that this one links to, imports, points to or is generated from."""
    named = (path for name in (_pointer(file.text), *_sources(file)) for path in _meanings(file.path, name))
    return list(dict.fromkeys(path for path in (*_included_paths(file), *named) if is_markdown(path)))


def loaded_paths(files: Files, path: str) -> set[str]:
    """Finds all that an agent which follows imports loads with this file."""
    found, queue = set(), [path]
    while queue:
        if (path := queue.pop()) not in found:
            found.add(path)
            queue += _included_paths(files[path]) if path in files else []
    return found


def source_paths(files: Files, path: str) -> list[str]:
    """Lists the files that a generated one names as its source, and that can take a rule themselves."""
    named = (
        each
        for name in (_sources(files[path]) if path in files else ())
        for each in _meanings(path, name)
        if is_markdown(each)
    )
    return [each for each in named if each in files and files[each].is_editable and not generated(files[each])]


def follow_symlinks(files: Files, path: str) -> str:
    start = path
    for _ in range(MAX_LINKS):
        link = next((file for file in _files_along(files, path) if file.link_target), None)
        if link is None:
            return path
        path = _inside_repository(link.path, link.link_target) + path.removeprefix(link.path)
    raise RuleFileError(f"{start} is a symbolic link that goes round in a loop.")


def follow_links(files: Files, path: str) -> str:
    """Finds the file that holds the text, behind symlinks and files that do nothing but import or name another."""
    reads_imports = posixpath.basename(path) in _READS_IMPORTS
    start, path = path, follow_symlinks(files, path)
    for _ in range(MAX_LINKS):
        if path not in files or posixpath.basename(start) in _READ_ALONE:
            return path
        # An import is followed even to a file that is still to be created. Other agents do not know imports.
        if reads_imports and posixpath.basename(path) != "AGENTS.md" and (name := _sole_import(files[path].text)):
            following = _inside_repository(path, name)
        else:
            meant = _meanings(path, _pointer(files[path].text))
            following = next((each for each in meant if each in files and each != path), "")
        if not following:
            return path
        path = follow_symlinks(files, following)
    raise RuleFileError(f"The files that {start} points to go round in a loop.")


def _included_paths(file: RepoFile) -> list[str]:
    names = [file.link_target] if file.link_target else _imports(Document(file.text))
    return [path for name in names if (path := _joined(file.path, name))]


def _sources(file: RepoFile) -> tuple[str, ...]:
    notice = generated(file)
    return notice.sources if notice else ()


def _meanings(source: str, name: str) -> list[str]:
    """People write a path from the file's folder, or from the root."""
    paths = (_joined(source, name), _joined("", name.lstrip("/"))) if name else ()
    return [path for path in paths if path]


@lru_cache(maxsize=128)
def _pointer(text: str) -> str:
    """Returns the name of the one file that a text sends its reader to, if it says nothing else."""
    document = Document(text) if len(text) <= MAX_POINTER_CHARACTERS else Document("")
    texts = [_LINK.sub(r"\1", passage.text) for passage in document.passages]
    names: set[str] = {posixpath.normpath(name) for each in texts for name in _NAME.findall(each)}
    if len(names) > 1:
        names -= set(_READS_IMPORTS)  # It may name itself.
    if len(names) != 1 or document.code_lines or any(passage.rule_id for passage in document.passages):
        return ""
    [name] = names
    for sentence in (each[slice(*span)] for each in texts for span in sentence_spans(each)):
        if not _NAME.search(sentence):
            points = bool(_OF_THIS_FILE.search(sentence))
        else:
            rest = _NAME.sub("", sentence)
            is_for_agents = posixpath.basename(name) in _AGENT_FILES
            points = is_for_agents or bool(_ONLY_POINTS.fullmatch(rest) or _OF_INSTRUCTIONS.search(rest))
        if not points:
            return ""
    return name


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
