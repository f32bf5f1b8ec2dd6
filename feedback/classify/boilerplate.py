"""Learns the lines that tools and people put around whatever they say, such as a footer, from their repetition.

A request that a reviewer pastes word for word repeats too. So a line must also look like no request, and come with
different texts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from feedback.categories import NONE
from feedback.classify import classify
from feedback.digests import digest_of
from feedback.text.bots import read_finding
from feedback.text.chatter import asks_for_something, drop_courtesies
from feedback.text.cleaning import clean
from feedback.text.markdown import BlockKind, split_blocks

FEWEST_PULLS = 3
FOOTER_LINES = 4
HABIT_SHARE = 0.8  # Of an author's comments. Nobody has the same request on so many.
SURE_REQUEST = 0.7  # The classifier's confidence.

_VARYING = re.compile(r"https?://\S++|\b[a-f]{0,40}+\d[\w-]*+|[\W_]")
_RULE = re.compile(r"(?:[-*_] ?){3,}+|<hr ?/?>")
_SMALL_PRINT = re.compile(
    r"(?:\W{1,3} )?(?:([*_])[^*_].*\1|<(?:sub|sup|small|i|em)>.*|\[[^\]]++\]\(\S++\))|(?:—|--) .*"
)
_ABOUT_ITSELF = re.compile(
    r"🤖|👍.{0,20}👎|^\W*+(?:this (?:comment|review|message) (?:was|is) )?(?:\w++ly |auto-?|ai[- ])?"
    r"(?:generated|posted|reviewed|written|powered|sent) (?:by|with|via|using|from)\b"
    r"|\b(?:(?:automated|ai[- ]generated|ai[- ]assisted) (?:code )?(?:review|comment|message)|react with)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class PostedComment:
    number: int
    author: str
    body: str
    is_from_bot: bool = False


@dataclass(slots=True)
class _Line:
    text: str
    is_set_apart: bool = True
    is_first: bool = False
    samples: list[PostedComment] = field(default_factory=list)


def learn_boilerplate(samples: Iterable[PostedComment]) -> set[str]:
    """Returns the boilerplate in these comments, as the keys that `without_boilerplate` takes."""
    lines: dict[str, _Line] = {}
    bodies: dict[str, int] = defaultdict(int)
    for sample in samples:
        bodies[sample.author] += 1
        for text, is_set_apart, is_first in _edges(sample.body):
            line = lines.setdefault(_gist(text), _Line(text))
            line.is_set_apart &= is_set_apart
            line.is_first |= is_first
            line.samples.append(sample)
    repeated = (line for gist, line in lines.items() if gist and len({s.number for s in line.samples}) >= FEWEST_PULLS)
    return {_key(text) for line in repeated if _is_boilerplate(line, bodies) for text in clean(line.text).split("\n")}


def without_boilerplate(text: str, boilerplate: frozenset[str]) -> str:
    """Takes the learned lines out of a cleaned text."""
    return "\n".join(line for line in text.split("\n") if _key(line) not in boilerplate) if boilerplate else text


def _edges(body: str) -> Iterator[tuple[str, bool, bool]]:
    """A comment's first line and its last few, each with whether its layout sets it apart and whether it is first."""
    blocks = split_blocks(body)
    lines = [line.strip() for b in blocks for line in (b.text.split("\n") if b.kind is BlockKind.PROSE else ["```"])]
    lines = list(filter(None, lines))
    is_below_rule = False
    for index, line in enumerate(lines):
        if index == 0 or index >= len(lines) - FOOTER_LINES - 1:
            yield line, is_below_rule or bool(_SMALL_PRINT.fullmatch(line)), index == 0
            is_below_rule |= index > 0 and bool(_RULE.fullmatch(line))


def _is_boilerplate(line: _Line, bodies: dict[str, int]) -> bool:
    text, example = clean(line.text), line.samples[0]
    # What is dropped anyway is not learned, since each new line has the whole history classified again.
    if not drop_courtesies(text) or (example.is_from_bot and text not in read_finding(example.body).text):
        return False
    gists = {_gist(clean(sample.body)) for sample in line.samples}
    if len(gists) < 2 or _gist(text) in gists:  # It is all that someone had to say.
        return False
    is_habit = len(line.samples) >= HABIT_SHARE * sum(bodies[name] for name in {s.author for s in line.samples})
    is_habitual_ending = is_habit and not line.is_first
    if _ABOUT_ITSELF.search(text):
        return True
    if line.is_set_apart:
        return is_habitual_ending or not asks_for_something(text)
    return is_habitual_ending and len(gists) >= FEWEST_PULLS and not _may_be_request(text)


def _may_be_request(text: str) -> bool:
    """Whether a line may ask for something. Only English can be judged, so a line in another alphabet may."""
    if asks_for_something(text) or not _gist(text).isascii():
        return True
    classification = classify(text)
    return classification.category != NONE and classification.confidence >= SURE_REQUEST


def _gist(text: str) -> str:
    """The letters of a line, without the addresses, numbers and ids that differ from one comment to the next."""
    return _VARYING.sub("", text.lower())


def _key(line: str) -> str:
    return digest_of(_gist(line))[:16]
