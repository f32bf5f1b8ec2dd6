"""What the instruction files already say about a request."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from feedback.text.embedding import embed
from feedback.text.stance import opposes
from promotions.rulefiles.locate import Excerpt, passages_of, sentence_spans
from promotions.rulefiles.records import Files

MIN_SIMILARITY = 0.55
MIN_COVERAGE = 0.66
MIN_COVERAGE_WITH_A_SWAP = 0.75
SAME_WORD_SIMILARITY = 0.55
MAX_CANDIDATES = 12
MAX_LINES = 3
MAX_STATEMENT_LENGTH = 500
MIN_STATEMENT_WORDS = 2
MAX_TITLE_LENGTH = 25

# Words that set a rule's tone or direction, not its subject.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about add all also always an and any are as at avoid be been being but by can do does don dont e each
        ensure every for from g get go goes has have i if in include instead into is it its just keep make may must
        need needs never no not of on only or our over own please prefer provide put rather s should so sure t than
        that the their them then there these they this those through to up use used uses using via we when whenever
        where which will with write you your""",
    )
)
_FORBIDS = re.compile(r"\W*(?:don.?t|do not|never|avoid|no|remove|delete)\b|.*\b(?:must|should) (?:not|never)\b", re.I)
_ANY_NEGATIVE = re.compile(r"n.t\b|\b(?:dont|not|never|avoid|no|remove|delete|omit|out|instead|rather|over)\b", re.I)
_IDENTIFIER = re.compile(r"`([^`]+)`|\b(\w++(?:\.\w\w++)++|\w++(?=\()|[A-Za-z]++_\w++)")


@dataclass(frozen=True)
class RelatedLine:
    path: str
    line: int
    text: str
    relation: Literal["covers", "conflicts"]
    rule_id: str = ""  # Set when the line is one of our rules.


@dataclass(frozen=True)
class _Statement:
    path: str
    excerpt: Excerpt
    meaning: str


class WrittenRules:
    def __init__(self, files: Files) -> None:
        self._statements = [statement for path in sorted(files) for statement in _statements_in(files, path)]
        self._vectors = embed([_subject(each.meaning) for each in self._statements]) if self._statements else None

    def compare(self, rule_text: str) -> list[RelatedLine]:
        """Finds the lines that ask for this or for its opposite, closest first. A shared topic is not enough."""
        if self._vectors is None:
            return []
        similarities = self._vectors @ embed([_subject(rule_text)])[0]
        lines: dict[tuple[str, int], RelatedLine] = {}
        for index in np.argsort(-similarities, kind="stable")[:MAX_CANDIDATES]:
            if similarities[index] < MIN_SIMILARITY:
                break
            statement = self._statements[index]
            excerpt = statement.excerpt
            if relation := _relation(rule_text, statement.meaning):
                line = RelatedLine(statement.path, excerpt.line, excerpt.text, relation, excerpt.passage.rule_id)
                lines.setdefault((statement.path, excerpt.passage.start), line)
        return list(lines.values())[:MAX_LINES]


def _statements_in(files: Files, path: str) -> list[_Statement]:
    statements = []
    for passage in passages_of(files[path]):
        for span in sentence_spans(passage.text):
            excerpt = Excerpt(passage, span)
            text = re.sub(r"\]\([^()\s]*+\)", "", excerpt.text)
            is_title = text.rstrip("*_").endswith(":") or (
                re.fullmatch(r"\*\*[^*]++\*\*", text) and len(text) < MAX_TITLE_LENGTH
            )
            if len(text.split()) >= MIN_STATEMENT_WORDS and len(text) <= MAX_STATEMENT_LENGTH and not is_title:
                statements.append(_Statement(path, excerpt, "Don't " + text if passage.is_negated else text))
    return statements


def _relation(rule_text: str, written: str) -> Literal["covers", "conflicts"] | None:
    asked_names, written_names = _identifiers(rule_text), _identifiers(written)
    if asked_names and written_names and not asked_names & written_names:
        return None
    asked, found = _coverage(rule_text, written)
    # When each has a word that the other lacks, that word may be the point: "mock time", "mock the database".
    if max(asked, found) < MIN_COVERAGE_WITH_A_SWAP:
        return None
    if opposes(rule_text, written):
        return "conflicts"
    # Too loose to call a conflict, but a ban never covers a plain request, nor the other way round.
    for one, other in ((rule_text, written), (written, rule_text)):
        if _FORBIDS.match(one) and not _ANY_NEGATIVE.search(other):
            return None
    return "covers" if asked >= MIN_COVERAGE else None


def _coverage(first: str, second: str) -> tuple[float, float]:
    """Returns, for each text, the share of its words that the other has too, in some form."""
    ours, theirs = _subject(first).split(), _subject(second).split()
    if not ours or not theirs:
        return 0.0, 0.0
    same = embed(ours) @ embed(theirs).T >= SAME_WORD_SIMILARITY
    return float(same.any(axis=1).mean()), float(same.any(axis=0).mean())


@lru_cache(maxsize=4096)
def _subject(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower())
    return " ".join(dict.fromkeys(word for word in words if word not in _FILLER))


def _identifiers(text: str) -> set[str]:
    return {re.sub(r"\W", "", (span or bare).rpartition(".")[2]).lower() for span, bare in _IDENTIFIER.findall(text)}
