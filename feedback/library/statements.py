"""Finds the sentence of a finding that stands without its diff. It becomes the title; with none, there is no entry."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.library import signs
from feedback.library.clauses import FEWEST_WORDS, is_order, stands, substance, without_preamble
from feedback.library.signs import any_of
from feedback.text.markdown import split_code_spans
from feedback.text.sentences import Prose, parse_prose

LONGEST_TITLE = 150
LONGEST_READ = 1200
LONG_COMMENT = 400
LEAST_PROSE = 0.55  # Of a title; the rest may be code.
MOST_CUTS = 5
FEWEST_TERMS_ABOUT_THE_CHANGE = 6

_ROUGH_SENTENCE = re.compile(r"(?:[^.?!]++|[.?!](?!\s|$))++[.?!]?")
_ROUGH_BREAK = re.compile(r"[;:()—\n]| - |, (?=so|and|which|e\.?g|i\.?e|see|like|as)| (?=because|since|but |so that)")
_HOPELESS = re.compile(r"\b(?:this|these|those|above|below|could|would|might|seems?|i'd|my|now|was)\b")
_FILE_SUFFIX = re.compile(r"(?<= )\.[a-z][\w.]*\w")
_ASIDE = re.compile(r" ?\((?![^()]*\b(?:only|unless|except|not)\b)[^()]*\)")
_DASH = re.compile(r"\s[-–—]+\s|—")
_TURN = any_of(r"[;:] |\s[-–—]+\s|—|,? (?:because|since|but) |, so ")
_AFTERTHOUGHT = any_of(
    r";|:(?= |$)",
    r", (?=(?:but|so|and (?:it|we|you|i|that|this|the)|which|e\.?g|i\.?e|see|like|as|since|because)\b)",
    r" (?=(?:because|so that|since|but) )",
)
_TRAILING_HEDGE = any_of(r",? (?:ii[ru]c|afai[a-z]+|unfortunately|too|as well|here)$")
_THIS_DOES = any_of(r"^(?:this|that) (?:change |PR |code )?(?=(?:\w+(?:s|ed)|broke|will|would|can|must|should) )")
_THIS_THING = any_of(r"\bth(?:is|ese) (?!(?:is|are|one|to|in|and|with|for|from|as|on|into|the|a) )(?=\w)")


@dataclass(frozen=True, slots=True)
class Statement:
    title: str
    weight: float


def lasting_statement(text: str, *, is_weighty: bool = False) -> str:
    """Less is asked of the wording where the finding blocked its PR or came before a revert."""
    text = text[:LONGEST_READ]
    if not (is_weighty or any(map(_is_promising, _ROUGH_SENTENCE.findall(text)))):
        return ""
    prose = parse_prose(_with_suffixes_as_code(text))
    statements = list(_statements(prose, is_weighty))
    best = max((statement.weight for statement in statements), default=-1)
    # In a long comment, such as a test report, some sentence will sound like a rule by chance.
    if best < (0 if is_weighty else signs.ENOUGH + 0.5 * (len(text) > LONG_COMMENT)):
        return _about_the_change(prose) if is_weighty else ""
    # People open with their point and then explain it, so an early sentence beats a slightly weightier one.
    good_enough = min(best, 0.5 if is_weighty else signs.ENOUGH)
    return next(each.title for each in statements if each.weight >= good_enough)


def _is_promising(sentence: str) -> bool:
    """A quick look, which spares most comments a closer one."""
    if sentence.endswith("?") or sentence.count(" ") < FEWEST_WORDS - 1:
        return False
    parts = _ROUGH_BREAK.split(sentence.lower())
    return any(not _HOPELESS.search(part) and signs.has_any(part) for part in parts)


def _with_suffixes_as_code(text: str) -> str:
    """The dot of "a .toml file" would be read as the end of a sentence."""
    pieces = split_code_spans(text)
    return "".join(piece if is_code else _FILE_SUFFIX.sub(r"`\g<0>`", piece) for piece, is_code in pieces)


def _statements(prose: Prose, is_weighty: bool) -> Iterator[Statement]:
    for whole, following in zip(prose.sentences, (*prose.sentences[1:], ""), strict=False):
        if "?" in whole or not (is_weighty or signs.has_any(whole)):
            continue
        sentence = _ASIDE.sub("", whole.removeprefix("("))
        starts = [0, *(turn.end() for turn in _TURN.finditer(sentence))]
        for start in starts[:MOST_CUTS]:
            if clause := _standing_part(sentence[start:], prose):
                weight = signs.weight(clause, sentence, following, is_order=is_order(clause))
                # What follows a turn often leans on what came before it.
                yield Statement(_title(clause, prose), weight - 0.5 * bool(start))


def _about_the_change(prose: Prose) -> str:
    """A sentence such as "This breaks…" points at the diff, yet stands if it says enough about what is at stake."""
    for sentence in prose.sentences:
        if "?" in sentence or not signs.has_any(sentence):
            continue
        plain = without_preamble(_ASIDE.sub("", sentence))
        clause = _standing_part(_THIS_THING.sub("the ", _THIS_DOES.sub("the code ", plain)), prose)
        if substance(clause) >= FEWEST_TERMS_ABOUT_THE_CHANGE:
            return _title(re.sub("^the code ", "the change ", clause), prose)
    return ""


def _standing_part(sentence: str, prose: Prose) -> str:
    """The longest beginning of the sentence that fits a title and makes sense alone."""
    text = without_preamble(_DASH.split(sentence)[0])
    ends = [gap.start() for gap in _AFTERTHOUGHT.finditer(text)][:MOST_CUTS]
    for end in (len(text), *reversed(ends)):
        clause = _TRAILING_HEDGE.sub("", text[:end].rstrip(" ,.!"))
        if stands(clause) and len(prose.restore(clause)) <= min(LONGEST_TITLE, len(clause) / LEAST_PROSE):
            return clause
    return ""


def _title(clause: str, prose: Prose) -> str:
    title = prose.restore(clause)
    keeps_its_spelling = re.match(r"\w*[A-Z\d]|\w+-", title)  # Such as "macOS", "x86" and a package's name.
    return title if keeps_its_spelling else title[:1].upper() + title[1:]
