"""Reads an untagged comment for what might be feedback, before any of it is classified."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from feedback.bots import REVIEW_BOTS
from feedback.classify.boilerplate import without_boilerplate
from feedback.classify.trust import HUMAN
from feedback.records import CHANGES_REQUESTED, CommentKind, CommentRecord
from feedback.text.bots import is_labelled, read_finding
from feedback.text.chatter import asks_for_something, drop_chatter, drop_courtesies
from feedback.text.cleaning import clean
from feedback.text.findings import Finding
from feedback.text.markdown import BlockKind, split_blocks
from feedback.text.severity import split_severity
from feedback.text.suggestions import read_patch, read_suggestion
from feedback.text.summaries import read_summary
from feedback.text.translation import in_english, is_english

_SHARED_WORDS_OF_A_REPEAT = 0.7
_FEWEST_WORDS_OF_A_REPEAT = 3
_LONGEST_VERDICT = 160
_CONVERSATIONAL = re.compile(r"\b(?:I|my|me|yes)\b|https?:|[?@]", re.IGNORECASE)
_WORD = re.compile(r"\w{3,}")
# Scripts that post under a person's account open with a hidden key, to find their comment again.
_SCRIPT_KEY = re.compile(r"\s*+<!--(?!\s*+loreli:)[^\n]{0,100}-->")


class Odds(Enum):
    """How likely it is to be a request, going by where it stands and how it is worded."""

    CERTAIN = auto()
    PRESUMED = auto()
    LIKELY = auto()
    DOUBTFUL = auto()


@dataclass(frozen=True, slots=True)
class Candidate:
    comment: CommentRecord
    position: int
    finding: Finding
    provider: str
    odds: Odds


def read_candidates(comment: CommentRecord, provider: str, boilerplate: frozenset[str]) -> list[Candidate]:
    if provider != HUMAN:
        findings = (replace(each, text=without_boilerplate(each.text, boilerplate)) for each in _bot_findings(comment))
        said = ((position, each) for position, each in enumerate(findings) if each.text or each.suggestion is not None)
        return [Candidate(comment, position, finding, provider, Odds.CERTAIN) for position, finding in said]
    if comment.kind is CommentKind.CONVERSATION and _SCRIPT_KEY.match(comment.body):
        return []
    finding = read_person(comment, boilerplate)
    odds = _odds(comment, finding)
    return [] if odds is None else [Candidate(comment, 0, finding, provider, odds)]


def read_person(comment: CommentRecord, boilerplate: frozenset[str] = frozenset()) -> Finding:
    severity, text = split_severity(without_boilerplate(clean(comment.body), boilerplate))
    text = drop_courtesies(text) if _opens_thread(comment) else drop_chatter(text)
    if not severity:  # The label may have stood behind an approval.
        severity, text = split_severity(text)
    finding = Finding(text, severity, read_suggestion(comment.body))
    return _with_shown_code(finding, comment.body) if _opens_thread(comment) else finding


def without_repeats(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Drops what a bot's summary repeats from that bot's inline comments or from an earlier summary."""
    from_bots = [candidate for candidate in candidates if candidate.provider != HUMAN]
    said: dict[str, list[frozenset[str]]] = {}
    repeats = set()
    for candidate in sorted(from_bots, key=lambda each: each.comment.kind is not CommentKind.INLINE):
        words = frozenset(_WORD.findall(candidate.finding.text.lower()))
        earlier = said.setdefault(candidate.provider, [])
        if candidate.comment.kind is not CommentKind.INLINE and any(_repeats(words, other) for other in earlier):
            repeats.add(candidate)
        else:
            earlier.append(words)
    return [candidate for candidate in candidates if candidate not in repeats] if repeats else list(candidates)


def _with_shown_code(finding: Finding, body: str) -> Finding:
    """On a line of code, a patch is a suggestion, and so is code that comes without a word."""
    if finding.suggestion is not None:
        return finding
    if patch := read_patch(body):
        return replace(finding, code=patch[0], suggestion=patch[1])
    if finding.text or clean(body):
        return finding
    fences = (block.text for block in split_blocks(body) if block.kind is BlockKind.FENCE)
    return replace(finding, suggestion=next(filter(str.strip, fences), None))


def _repeats(words: frozenset[str], other: frozenset[str]) -> bool:
    fewest = min(len(words), len(other))
    is_alike = fewest >= _FEWEST_WORDS_OF_A_REPEAT and len(words & other) >= _SHARED_WORDS_OF_A_REPEAT * fewest
    return words == other or is_alike


def _bot_findings(comment: CommentRecord) -> list[Finding]:
    if comment.kind is not CommentKind.INLINE:
        bot = REVIEW_BOTS.get(comment.author.login.lower())
        return [] if bot and bot.is_inline_only else read_summary(comment.body)
    if not _opens_thread(comment) and not is_labelled(comment.body):
        return []
    finding = read_finding(comment.body)
    return [finding] if drop_courtesies(finding.text) or finding.suggestion is not None else []


def _odds(comment: CommentRecord, finding: Finding) -> Odds | None:
    if finding.suggestion is not None:
        return Odds.CERTAIN
    if not finding.text:
        return None
    asks = asks_for_something(finding.text)
    if finding.severity or (_opens_thread(comment) and (asks or "?" in finding.text)):
        return Odds.CERTAIN
    # The classifier reads only English, so in another language it must be sure before it drops a request.
    if _opens_thread(comment) or _asks_in_another_language(finding.text):
        return Odds.PRESUMED
    if asks or comment.review_state == CHANGES_REQUESTED:
        return Odds.LIKELY
    # What is left is conversation, but for the terse verdict: "N+1 query in the list view".
    is_terse = len(finding.text) <= _LONGEST_VERDICT and not _CONVERSATIONAL.search(finding.text)
    return Odds.DOUBTFUL if is_terse and comment.reply_to_id is None else None


def _asks_in_another_language(text: str) -> bool:
    return not is_english(text) and asks_for_something(in_english(text))


def _opens_thread(comment: CommentRecord) -> bool:
    return comment.kind is CommentKind.INLINE and comment.reply_to_id is None
