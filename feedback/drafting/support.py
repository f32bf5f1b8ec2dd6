"""What a pattern's evidence says, PR by PR, and whether it bears a wording out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from difflib import get_close_matches

from feedback.drafting.suggestions import suggestion_of
from feedback.markers import MarkerRecord
from feedback.text.changes import token_change
from feedback.text.english import VERBS, stem
from feedback.text.names import requested_names
from feedback.text.requests import requests_in
from feedback.text.sentences import code_spans, names, parse_prose, terms
from feedback.text.stance import demands
from feedback.text.stock import StockRequest, shared_stock_request

WORDS_TO_SUPPORT = 2  # Of a wording's, which a PR must use. One word in common is only a topic.
MIN_WORD_SHARE = 0.25  # Of the PRs, and two at least, which must use a word for it to be shared.
MIN_SHARED_WORDS = 0.7  # The part of a wording's words that must be shared.
MIN_ASKING = 1 / 3  # The share of PRs that must be seen to ask in a wording's direction.
MAX_OPPOSING = 0.25  # Those that may ask for the opposite, as a share of those.
MIN_UNANIMOUS = 3  # Fewer PRs than this can all use a word by chance.
NEAR_SPELLING = 0.9

_DIRECTION_VERBS = frozenset(map(stem, ["avoid", "remove", "drop", "delete", "omit", "prefer", "replace", "set"]))
_LAST_NAME = re.compile(r"(\w+)\W*(?:[(=].*)?$")  # `replace` in `os.replace(a, b)`.
_NUMBER = re.compile(r"(?<![\w.#])\d+(?:\.\d+)*")
_FORBIDDING = re.compile(
    r"(?:^|, )(?:do not|never|avoid|remove|drop|delete|leave out|omit|stop)\b|(?:should|must)(?:n't| not| never)\b",
    re.IGNORECASE,
)
_KEEPING = re.compile(r"(?:Do not|Never) (?:avoid|remove|drop|delete|leave out|omit|stop)\b")
_CONTRAST = re.compile(r" (?:instead of|rather than|over|and not) |, not ")
_REPLACEMENT = re.compile(r"(?:Replace|Change|Rename|Convert) (.+?) (?:with|to|by) (.+)")


def words_of(text: str) -> frozenset[str]:
    """The stems and numbers that say what a text is about, whichever way it asks."""
    return terms(text).union(_NUMBER.findall(text)) - _DIRECTION_VERBS


def sides_of(wording: str) -> tuple[Set[str], Set[str]]:
    """The words that a wording asks for, and those that it asks to be rid of."""
    if replacement := _REPLACEMENT.match(wording):
        unwanted, wanted = words_of(replacement[1]), words_of(replacement[2])
    else:
        first, *second = _CONTRAST.split(wording, maxsplit=1)
        wanted, unwanted = words_of(first), words_of("".join(second))
        if _FORBIDDING.search(wording) and not _KEEPING.match(wording):
            wanted, unwanted = frozenset(), words_of(_FORBIDDING.sub("", first))
    return wanted - unwanted, unwanted - wanted


@dataclass(slots=True)
class Review:
    """All that the evidence says on one PR."""

    texts: list[str] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    particulars: set[str] = field(default_factory=set)  # Its numbers, and the names that it writes as code.
    code: set[str] = field(default_factory=set)  # The names in the lines commented on.
    wanted: set[str] = field(default_factory=set)
    unwanted: set[str] = field(default_factory=set)

    def add(self, marker: MarkerRecord) -> None:
        prose = parse_prose(marker.text)
        text = prose.restore(" ".join(prose.sentences))
        self.texts += filter(None, [marker.text, token_change(marker).summary])
        self.words |= words_of(text)
        self.particulars |= names(" ".join(prose.spans)).union(_NUMBER.findall(text))
        sides = [sides_of(request.text) for request in requests_in(marker.text)]
        for demand in demands(marker.text):
            subject = set(demand.subject.split()) | terms(demand.subject)
            sides.append((subject, set()) if demand.is_wanted else (set(), subject))
        if suggestion := suggestion_of(marker):
            added, removed = (names(" ".join(tokens)) for tokens in (suggestion.added, suggestion.removed))
            sides.append((added - removed, removed - added))
            self.words |= added | removed
            self.texts += suggestion.wordings() if suggestion.is_small else []
        for wanted, unwanted in sides:
            self.wanted |= wanted
            self.unwanted |= unwanted
        self.wanted |= {stem(name.lower()) for name in requested_names(marker)} - self.unwanted
        self.code |= names(marker.code)

    def direction(self, wanted: Set[str], unwanted: Set[str]) -> int:
        """Above 0 if it asks for and against these as they are given, below 0 if the other way round."""
        same = len(wanted & self.wanted) + len(unwanted & self.unwanted)
        return same - len(wanted & self.unwanted) - len(unwanted & self.wanted)


class Support:
    def __init__(self, markers: Sequence[MarkerRecord]) -> None:
        self.by_pr: dict[int, Review] = {}
        for marker in markers:
            self.by_pr.setdefault(marker.number, Review()).add(marker)
        self.reviews = list(self.by_pr.values())
        self.counts = Counter(word for review in self.reviews for word in review.words)
        particulars = Counter(word for review in self.reviews for word in review.particulars)
        # A name counts wherever it is said, once a third of the PRs have written it as code.
        self.particulars = {
            word for word, count in particulars.items() if self._is_asked(count) and self.is_most(self.counts[word])
        }

    def is_most(self, count: int) -> bool:
        return 2 * count > len(self.reviews)

    def is_shared(self, word: str) -> bool:
        return self.counts[word] >= max(min(2, len(self.reviews)), MIN_WORD_SHARE * len(self.reviews))

    def weight(self, words: Iterable[str]) -> float:
        """The sum, over these words, of the share of the other PRs that use each."""
        return sum(max(self.counts[word] - 1, 0) for word in words) / max(len(self.reviews) - 1, 1)

    def is_of_one_pr(self, text: str) -> bool:
        """Whether it holds a name or a number that no other PR has."""
        particulars = names(" ".join(code_spans(text))).union(_NUMBER.findall(text))
        return not all(map(self.is_shared, particulars))

    def has_misspelling(self, text: str) -> bool:
        """Whether a word that only its PR uses is nearly a shared word or a common verb."""
        rare = (word for word in words_of(text) if self.counts[word] == 1 and not self.is_shared(word))
        known = {*filter(self.is_shared, self.counts), *map(stem, VERBS)}
        return any(word not in known and get_close_matches(word, known, 1, NEAR_SPELLING) for word in rare)

    def bears_out(self, wording: str) -> bool:
        """Whether most PRs use its words, enough ask in its direction, and it keeps their names and numbers."""
        words, (wanted, unwanted) = words_of(wording), sides_of(wording)
        # What a rule replaces is in the code that reviewers comment on, whether or not they name it.
        replaced = {word for word in unwanted if wanted and self._is_asked(sum(word in r.code for r in self.reviews))}
        shared = set(filter(self.is_shared, words)) | replaced
        is_particular = not names(" ".join(code_spans(wording))).union(_NUMBER.findall(wording)) <= shared
        if is_particular or not self.particulars <= words or len(shared) < MIN_SHARED_WORDS * max(len(words), 1):
            return False
        # A name that all share does not bear out what one reviewer says of it.
        prose = words_of(" ".join(wording.split("`")[::2]))
        if len(prose) >= WORDS_TO_SUPPORT and not self.is_most(max(self.counts[word] for word in prose)):
            return False
        # Where it asks for code, a PR supports it by naming that code. `os` does not speak for `os.replace`.
        code = {stem(name[1].lower()) for span in code_spans(wording) if (name := _LAST_NAME.search(span))}
        # A bare swap that few were asked to make would read as a ban on the old code everywhere.
        if wanted and not prose and not self.is_most(sum(code & unwanted <= r.words | r.code for r in self.reviews)):
            return False
        if code := code & (wanted or unwanted):
            subject = wanted or unwanted
            supporters = [r for r in self.reviews if code <= r.words and 2 * len(r.words & subject) >= len(subject)]
            wanted, unwanted = wanted & code, unwanted if wanted else code
        else:
            needed = min(len(words), max(WORDS_TO_SUPPORT, len(words) / 3))
            supporters = [review for review in self.reviews if len(review.words & words) >= needed]
        return self._is_majority([review.direction(wanted & shared, unwanted & shared) for review in supporters])

    def _is_asked(self, count: int) -> bool:
        return count >= max(MIN_ASKING * len(self.reviews), min(2, len(self.reviews)))

    def _is_majority(self, directions: Sequence[int]) -> bool:
        """Takes the direction of each PR that is on the subject, where 0 means that it cannot be told."""
        asking, opposing = sum(each > 0 for each in directions), sum(each < 0 for each in directions)
        return self._is_asked(asking) and opposing <= MAX_OPPOSING * asking and self.is_most(len(directions) - opposing)

    def stock_request(self) -> StockRequest | None:
        """The stock request that most PRs make, by its cue or else in the words of its rule."""
        stock = shared_stock_request([text for review in self.reviews for text in review.texts])
        if stock is None:
            return None
        stances = [max(map(stock.stance_of, review.texts), key=abs, default=0) for review in self.reviews]
        directions = [
            stance
            for stance, review in zip(stances, self.reviews, strict=True)
            if stance or len(review.words & words_of(stock.rule)) >= WORDS_TO_SUPPORT
        ]
        return stock if self._is_majority(directions) else None

    def is_covered_by(self, stock: StockRequest) -> bool:
        """Whether a stock wording keeps the names and numbers of most PRs, and the words that all of them add."""
        cues = [stock.cue_in(text) for review in self.reviews for text in review.texts]
        covered = words_of(" ".join([stock.rule, *stock.about]))
        in_all = {word for word, count in self.counts.items() if count == len(self.reviews) >= MIN_UNANIMOUS}
        return self.particulars <= covered and in_all <= covered | words_of(" ".join(cues))
