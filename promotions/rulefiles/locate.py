"""Finds a rule in the files: by its hidden id, or else by its words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from feedback.text.markdown import split_code_spans
from promotions.rulefiles.document import Document, Passage
from promotions.rulefiles.paths import is_markdown
from promotions.rulefiles.records import Files, RepoFile, Rule
from promotions.rulefiles.wording import sentences_of

# Signs stay, because "use ==" and "use !=" are different rules.
_WORD = re.compile(r"\w+|[=<>+&%^]|!(?==)")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)[*_)\"”]{0,3}(\s+)(?![a-z\s])|(\n)(?=[A-Z][a-z])"
)

Span = tuple[int, int]


@dataclass(frozen=True)
class Location:
    path: str
    line: int  # From 1.
    text: str
    is_reworded: bool


@dataclass(frozen=True)
class Excerpt:
    """Whole sentences of a passage, or all of it."""

    passage: Passage
    span: Span

    @property
    def text(self) -> str:
        return " ".join(self.passage.text[slice(*self.span)].split())

    @property
    def line(self) -> int:
        return self.passage.start + self.passage.text.count("\n", 0, self.span[0]) + 1

    @property
    def is_whole(self) -> bool:
        return self.span == (0, len(self.passage.text))


def locate_rule(files: Files, rule: Rule) -> Location | None:
    found = [(path, excerpt) for path in sorted(files) if (excerpt := locate_in(files[path], rule))]
    if not found:
        return None
    path, excerpt = min(found, key=lambda pair: pair[1].passage.rule_id != rule.id)
    is_reworded = words_of(excerpt.text) not in map(words_of, _wordings(rule))
    return Location(path, excerpt.line, excerpt.text, is_reworded)


def locate_in(file: RepoFile, rule: Rule) -> Excerpt | None:
    passages = passages_of(file)
    for passage in passages:
        if passage.rule_id == rule.id:
            return Excerpt(passage, (0, len(passage.text)))
    unclaimed = [passage for passage in passages if not passage.rule_id and not passage.is_negated]
    for wording in _wordings(rule):
        if excerpt := find_words(unclaimed, wording):
            return excerpt
    return None


def similar_lines(files: Files, text: str) -> list[Location]:
    """Lists every passage that could be followed as a rule, those that share most words with `text` first."""
    wanted = words_of(text).split()
    lines = []
    for path in filter(is_markdown, sorted(files)):
        for passage in passages_of(files[path]):
            if not (passage.rule_id or passage.is_negated) and re.search(r"\w", passage.text):
                excerpt = Excerpt(passage, (0, len(passage.text)))
                lines.append(Location(path, excerpt.line, excerpt.text, is_reworded=True))
    return sorted(lines, key=lambda line: -SequenceMatcher(None, wanted, words_of(line.text).split()).quick_ratio())


@lru_cache(maxsize=256)  # Every rule is looked for in every file.
def passages_of(file: RepoFile) -> tuple[Passage, ...]:
    return () if file.link_target else tuple(Document(file.text).passages)


def find_words(passages: list[Passage], text: str) -> Excerpt | None:
    """Finds the first run of whole sentences that says just this. "Never use tabs" does not hold "Use tabs"."""
    wanted = words_of(text)
    for passage in passages:
        if not wanted or wanted not in words_of(passage.text):
            continue
        spans = list(sentence_spans(passage.text))
        for first, (start, _) in enumerate(spans):
            for last in range(first, len(spans)):
                words = words_of(passage.text[start : spans[last][1]])
                if words == wanted:
                    return Excerpt(passage, (start, spans[last][1]))
                if not words or not wanted.startswith(words):
                    break
    return None


def sentence_spans(text: str) -> Iterator[Span]:
    prose = "".join("`" * len(piece) if is_code else piece for piece, is_code in split_code_spans(text))
    start = 0
    for match in _SENTENCE_BREAK.finditer(prose):
        yield start, match.start(match.lastindex or 0)
        start = match.end()
    yield start, len(text)


@lru_cache(maxsize=8192)
def words_of(text: str) -> str:
    """Returns the text without case, wrapping, emphasis or punctuation."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(word.strip("_") for word in _WORD.findall(plain))


def _wordings(rule: Rule) -> list[str]:
    """Lists the ways to write the rule, fullest first, so that retiring takes the reason away with the rule."""
    bare = Rule(rule.id, rule.text)
    return list(dict.fromkeys(sentences_of(each, scoped) for each in (rule, bare) for scoped in (True, False)))
