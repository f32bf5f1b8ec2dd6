"""Whether two sentences make the same request, judged strictly and word by word. A shared topic is not enough."""

import re
from functools import lru_cache
from typing import Literal

from feedback.text.chatter import asks_for_something
from feedback.text.embedding import embed
from feedback.text.english import FUNCTION_WORDS, stem
from feedback.text.sentences import SENTENCE_END
from feedback.text.stance import opposes
from feedback.text.translation import in_english

MIN_COVERAGE = 0.66
MIN_COVERAGE_WITH_A_SWAP = 0.75
SAME_WORD_SIMILARITY = 0.55
MIN_OVERLAP = 0.3  # The cosine between the words of a rule and those of a sentence that asks for it.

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


def relation(rule_text: str, written: str) -> Literal["covers", "conflicts"] | None:
    """Whether what is written asks for all that the rule does, or for its opposite."""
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
        if not is_on_its_side(one, other):
            return None
    return "covers" if asked >= MIN_COVERAGE else None


def is_on_its_side(rule: str, text: str) -> bool:
    """Whether the text could agree with the rule. Under a ban it has to be negative too."""
    return not _FORBIDS.match(rule) or bool(_ANY_NEGATIVE.search(text))


def request_for(rule: str, comment: str, *, is_request: bool) -> str:
    """The comment from the first sentence on that asks for the rule in some of the same words, or else nothing.

    `is_request` says that its place shows the comment to be a request, however it is worded.
    """
    wanted = _stems(in_english(rule))
    for original in SENTENCE_END.split(comment):
        sentence = in_english(original)
        words = _stems(sentence)
        is_alike = len(words & wanted) >= MIN_OVERLAP * max(len(words) * len(wanted), 1) ** 0.5
        if is_alike and is_on_its_side(rule, sentence) and (is_request or asks_for_something(sentence)):
            return comment[comment.find(original) :]
    return ""


def _stems(text: str) -> set[str]:
    return {stem(word) for word in subject_of(text).split() if word not in FUNCTION_WORDS}


def _coverage(first: str, second: str) -> tuple[float, float]:
    """Returns, for each text, the share of its words that the other has too, in some form."""
    ours, theirs = subject_of(first).split(), subject_of(second).split()
    if not ours or not theirs:
        return 0.0, 0.0
    same = embed(ours) @ embed(theirs).T >= SAME_WORD_SIMILARITY
    return float(same.any(axis=1).mean()), float(same.any(axis=0).mean())


@lru_cache(maxsize=4096)
def subject_of(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower())
    return " ".join(dict.fromkeys(word for word in words if word not in _FILLER))


def _identifiers(text: str) -> set[str]:
    return {re.sub(r"\W", "", (span or bare).rpartition(".")[2]).lower() for span, bare in _IDENTIFIER.findall(text)}
