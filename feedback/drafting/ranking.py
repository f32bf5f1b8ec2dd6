"""Orders the possible wordings of a pattern by how well each speaks for all of its evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from feedback.text.requests.rewording import Wording
from feedback.text.sentences import code_spans, names, terms

KEY_TERMS = 5
_FORBIDDING = re.compile(r"(?:^|, )(?:do not|never|avoid|remove|drop|delete|leave out|omit|stop)\b", re.IGNORECASE)
_CONTRAST = re.compile(r" (?:instead of|rather than|over|and not) |, not ")
_REPLACEMENT = re.compile(r"(?:Replace|Change|Rename|Convert) (.+?) (?:with|to|by) (.+)")
_GENERAL = re.compile(r"\b(?:every|all(?! the| of)|always|never|whenever|(?:for|to) new(?:ly)?)\b", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:Fix|Update|Change|Improve|Adapt|Adjust|Move|Keep|Check|Correct|Refactor|Make|Return|Do) "
    r"(?:the \w+(?: \w+)?|\w+)\."
    r"|\w+ (?:both|all|up|the code)\."
)


@dataclass(frozen=True, slots=True)
class Consensus:
    """For each term, the share of the other PRs that also use it: 0 for a term of one PR, 1 for one of all."""

    shares: dict[str, float]
    pr_count: int
    top_share: float

    def share(self, term: str) -> float:
        return self.shares.get(term, 0.0)

    def weight(self, found: Set[str]) -> float:
        return sum(map(self.share, sorted(found)))

    def is_passing(self, code: str) -> bool:
        """Whether the code is named on one PR alone."""
        shares = [self.share(name) for name in names(code)]
        return bool(shares) and sum(share > 0 for share in shares) * 2 <= len(shares)


@dataclass(frozen=True, slots=True)
class Option:
    wording: Wording
    number: int | None  # The PR that it came from; None for one made from all the evidence.
    centrality: float


def consensus(terms_by_marker: Iterable[tuple[int, Set[str]]]) -> Consensus:
    by_pr: dict[int, set[str]] = defaultdict(set)
    for number, found in terms_by_marker:
        by_pr[number] |= found
    counts = Counter(term for found in by_pr.values() for term in found)
    others = len(by_pr) - 1
    shares = {term: (count - 1) / others if others else 1.0 for term, count in counts.items()}
    return Consensus(shares, len(by_pr), max(shares.values(), default=0.0))


def stances(rule: str) -> dict[str, int]:
    """1 for each term that the rule asks for and -1 for each that it asks to be rid of."""
    if replacement := _REPLACEMENT.match(rule):
        unwanted, wanted = terms(replacement[1]), terms(replacement[2])
    else:
        first, *second = _CONTRAST.split(rule, maxsplit=1)
        wanted, unwanted = terms(first), terms("".join(second))
        if _FORBIDDING.search(rule):
            wanted, unwanted = frozenset(), terms(_FORBIDDING.sub("", first))
    return dict.fromkeys(wanted - unwanted, 1) | dict.fromkeys(unwanted - wanted, -1)


def _length_fit(text: str) -> float:
    words = len(text.split())
    if words < 6:
        return 0.52 + 0.08 * words
    return 1.0 if words <= 15 else 1 - 0.03 * (words - 15)


def _score(option: Option, agreed: Consensus, key_weight: float, votes: Counter[str]) -> float:
    text = option.wording.text
    shares = [agreed.share(term) for term in sorted(terms(text))]
    coverage = min(1.0, sum(shares) / key_weight) if key_weight else 0.0
    focus = sum(share > 0 for share in shares) / len(shares) if shares else 0.0
    score = (0.15 + coverage + 0.35 * focus + 0.15 * option.centrality) * option.wording.quality * _length_fit(text)
    if _CONTRAST.search(text):
        score *= 1.2  # Saying what to stop doing tells a reader when the rule applies.
    if max(shares, default=0.0) < 0.5 * agreed.top_share:
        score *= 0.5  # It misses what the pattern is about.
    if _GENERAL.search(text):
        score *= 1.2
    if _SAYS_NOTHING.fullmatch(text):
        score *= 0.4
    score *= 0.92 ** max(0, shares.count(0.0) - 2)  # Each word of its own makes it more about one PR.
    score *= 0.5 ** sum(map(agreed.is_passing, code_spans(text)))
    if sum(stance * votes[term] * agreed.share(term) for term, stance in stances(text).items()) < 0:
        score *= 0.2  # It asks for the opposite of what most of the evidence does.
    return score


def ranked(options: Sequence[Option], agreed: Consensus) -> list[tuple[float, Wording]]:
    key_weight = sum(sorted(agreed.shares.values(), reverse=True)[:KEY_TERMS])
    votes: Counter[str] = Counter()
    for _, term, stance in {(o.number, *item) for o in options for item in stances(o.wording.text).items()}:
        votes[term] += stance
    scored = [(_score(option, agreed, key_weight, votes), option.wording) for option in options]
    return sorted(scored, key=lambda item: -item[0])
