"""What the instruction files already say about a request."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from feedback.text.embedding import embed
from feedback.text.sameness import relation, subject_of
from promotions.rulefiles.locate import Excerpt, passages_of, sentence_spans
from promotions.rulefiles.records import Files, RepoFile

MIN_SIMILARITY = 0.55
MAX_CANDIDATES = 12
MAX_LINES = 3
MAX_STATEMENT_LENGTH = 500
MIN_STATEMENT_WORDS = 2
MAX_TITLE_LENGTH = 25

_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_FIRST_CAPITAL = re.compile(r"^[*_\[]*[A-Z](?=[a-z]*(?:[\s*_,:\]-]|$))")  # Not that of "API" or "GitHub".


@dataclass(frozen=True)
class RelatedLine:
    path: str
    line: int
    text: str
    relation: Literal["covers", "conflicts"]
    rule_id: str = ""  # Set when the line is one of our rules.


@dataclass(frozen=True)
class Statement:
    path: str
    excerpt: Excerpt
    wording: str  # As it reads outside its list.

    @property
    def meaning(self) -> str:
        return _LINK_TARGET.sub("", self.wording)


class WrittenRules:
    def __init__(self, files: Files) -> None:
        self._statements = [statement for path in sorted(files) for statement in statements_in(files[path])]
        self._vectors = embed([subject_of(each.meaning) for each in self._statements]) if self._statements else None

    def compare(self, rule_text: str) -> list[RelatedLine]:
        """Finds the lines that ask for this or for its opposite, closest first. A shared topic is not enough."""
        if self._vectors is None:
            return []
        similarities = self._vectors @ embed([subject_of(rule_text)])[0]
        lines: dict[tuple[str, int], RelatedLine] = {}
        for index in np.argsort(-similarities, kind="stable")[:MAX_CANDIDATES]:
            if similarities[index] < MIN_SIMILARITY:
                break
            statement = self._statements[index]
            excerpt = statement.excerpt
            if found := relation(rule_text, statement.meaning):
                line = RelatedLine(statement.path, excerpt.line, excerpt.text, found, excerpt.passage.rule_id)
                lines.setdefault((statement.path, excerpt.passage.start), line)
        return list(lines.values())[:MAX_LINES]


def statements_in(file: RepoFile) -> list[Statement]:
    statements = []
    for passage in passages_of(file):
        if passage.sense.is_unclear and not passage.rule_id:
            continue
        for span in sentence_spans(passage.text):
            excerpt = Excerpt(passage, span)
            text = _LINK_TARGET.sub("", excerpt.text)
            is_title = text.rstrip("*_").endswith(":") or (
                re.fullmatch(r"\*\*[^*]++\*\*", text) and len(text) < MAX_TITLE_LENGTH
            )
            if len(text.split()) >= MIN_STATEMENT_WORDS and len(text) <= MAX_STATEMENT_LENGTH and not is_title:
                statements.append(Statement(file.path, excerpt, _wording(excerpt)))
    return statements


def _wording(excerpt: Excerpt) -> str:
    """In a list of don'ts only an item's first sentence is a ban. The rest gives a reason, or says what to do."""
    text = excerpt.text.removeprefix("[ ] ")
    if not excerpt.passage.is_negated or excerpt.span[0] > 0:
        return text
    return f"{excerpt.passage.sense.negation} {_FIRST_CAPITAL.sub(lambda found: found[0].lower(), text)}"
