"""Picks the rules out of instruction files, and leaves their headings, descriptions and set-up steps."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.text.cleaning import clean
from feedback.text.credentials import mask_credentials
from feedback.text.requests import requests_in
from feedback.text.sentences import any_of
from promotions.rulefiles.document import Document
from promotions.rulefiles.links import loaded_paths
from promotions.rulefiles.locate import words_of
from promotions.rulefiles.records import Files, RepoFile
from promotions.rulefiles.targets import target_of
from promotions.rulefiles.written import statements_in

# These apply to the folder that they are in.
_NESTED_TARGETS = ("agents", "claude", "gemini", "bugbot")
_AGENT_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|gemini)$")
# Cursor's front matter is not YAML, since a glob may begin with an unquoted star.
_SCOPE_FIELD = re.compile(r"^(paths|globs|applyTo):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_GLOB = re.compile(r"""(?:\{[^{}]*\}|\[[^\[\]"',*]+\]|[^\s,"'\[\]])+""")
_ALWAYS_APPLIES = re.compile(r"^alwaysApply: *true", re.MULTILINE)

_INSISTS = any_of(r"\b(?:must|never|always|do not|don.t|avoid)\b|^no \S|\bbefore (?:you )?(?:commit|push|open|submit)")
_SET_UP_TITLE = any_of(
    r"\b(?:set(?:ting)? ?up|install\w*|build(?:ing)?|commands?|running|getting started|quick ?start|prerequisites"
    r"|licen[sc]\w+|conduct|support|contact|report\w*)\b"
)
_STEP = any_of(
    r"(?:then )?(?:run|install|clone|fork|start|open|build|see|read|look|refer|check out|join|feel free|you can)\b",
    r"(?:use|follow) `[^`]+` (?:to|for) (?:run|build|start|serve|install|get)",
)
_LEANS_ON_ANOTHER = any_of(r"^(?:it|they|th(?:is|at|ese|ose)|otherwise|instead|if (?:so|not))\b")


@dataclass(frozen=True)
class Directive:
    text: str
    path: str
    line: int
    scope: tuple[str, ...]

    @property
    def identity(self) -> tuple[str, tuple[str, ...]]:
        """What stays the same when it is moved, wrapped anew or copied into another file."""
        return words_of(self.text), self.scope


def directives_in(files: Files) -> list[Directive]:
    """The rules of the instruction files and of the files that those import, each once. The root's come first."""
    found: dict[tuple[str, tuple[str, ...]], Directive] = {}
    for owner in sorted(filter(target_of, files), key=lambda path: (path.count("/"), path)):
        scope = scope_of(files[owner])
        for path in sorted(loaded_paths(files, owner) & files.keys()):
            for directive in _directives(files[path], scope):
                if (directive.identity[0], ()) not in found:
                    found.setdefault(directive.identity, directive)
    return list(found.values())


def scope_of(file: RepoFile) -> tuple[str, ...]:
    """The globs of the paths that an instruction file is for, or none if it is for them all."""
    document, target = Document(file.text), target_of(file.path)
    front_matter = "\n".join(document.lines[1 : max(document.body_start - 1, 0)])
    if (field := _SCOPE_FIELD.search(front_matter)) and not _ALWAYS_APPLIES.search(front_matter):
        globs = [glob for glob in _GLOB.findall(re.sub(r"\s#.*", "", field[2])) if glob != "-"]
        globs = [f"**/{glob}" if field[1] == "globs" and "/" not in glob else glob for glob in globs]
        return () if {"**", "**/*"} & set(globs) else tuple(globs)
    folder = _AGENT_FOLDER.sub("", posixpath.dirname(file.path))
    return (f"{folder}/**",) if folder and target and target.key in _NESTED_TARGETS else ()


def _directives(file: RepoFile, scope: tuple[str, ...]) -> Iterator[Directive]:
    document = Document(file.text)
    titles = [(block.start, document.lines[block.start]) for block in document.blocks if block.kind == "heading_open"]
    for statement in statements_in(file):
        excerpt = statement.excerpt
        title = next((title for start, title in reversed(titles) if start < excerpt.line), "")
        if not excerpt.passage.is_table_row and _is_rule(clean(statement.meaning), title):
            # The digest quotes it outside the repository.
            yield Directive(mask_credentials(statement.wording), file.path, excerpt.line, scope)


def _is_rule(sentence: str, title: str) -> bool:
    if _LEANS_ON_ANOTHER.search(sentence) or sentence.endswith("?"):
        return False
    if _INSISTS.search(sentence):
        return True
    return not (_SET_UP_TITLE.search(title) or _STEP.match(sentence)) and bool(requests_in(sentence))
