"""Recognises the requests that reviewers make everywhere, usually in a word or two."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

START_LENGTH = 3
MAX_CHARACTERS = 200  # Further into a comment, a cue is likely to be an aside.
MIN_SHARE = 0.25
MIN_SHARE_ON_ONE_SUBJECT = 0.12  # Where nearly all of the other comments are about the same thing.
ONE_SUBJECT_SHARE = 0.75
RIVAL_SHARE = 0.6  # Of the commonest request's count, at which one that comes earlier in cues/ is chosen instead.

_NEGATION_BEFORE = re.compile(
    r"(?:\b(?:(?<!why )not|no|never|avoid|remove|drop|skip|without|unnecessary|unneeded|redundant|why(?! not)"
    r"|instead of|rather than)\b|(?<!should)(?<!could)(?<!would)n't|(?:should|could|would)n't(?! we| you| this| it))"
    r"[^.,;?!]{0,30}$"
)
_NEGATION_AFTER = re.compile(r"[^.,;?!]{0,25}(?:\b(?:not|unnecessary|unneeded|redundant|overkill|removed)\b|n't)")
_DISSENT = re.compile(
    r"\b(?:don't|do not|never|no need to) (?:\w+ )?(?:remove|delete|fix|worry)|\b(?:is|are|'s) (?:fine|ok|okay)\b"
    r"|\b(?:keep|leave) (?:it|this|these|them|the)\b(?! \w+ (?:sorted|in|out))|(?:not|n't) (?:an? )?(?:un|typo|magic)"
)


@dataclass(frozen=True, slots=True)
class StockRequest:
    """An entry of a file in cues/, where phrases.toml explains the fields."""

    about: Sequence[str]
    cue: str = ""
    remedy: bool = False
    rule: str = ""
    job: str = ""
    tool: str = ""

    def is_mentioned_in(self, text: str) -> bool:
        return any(map(text.__contains__, self.about))

    def cue_in(self, text: str) -> str:
        """The words by which the text makes this request or argues against it."""
        match = _compiled(self.cue).search(_opening(text))
        return match[0] if match else ""

    def stance_of(self, text: str) -> int:
        """1 if the text makes this request, -1 if it argues against it, and otherwise 0."""
        opening = _opening(text)
        match = self.is_mentioned_in(opening) and _compiled(self.cue).search(opening)
        if not match:
            return 0
        if not self.remedy:
            return -1 if _DISSENT.search(opening) else 1
        is_negated = _NEGATION_BEFORE.search(opening, 0, match.start()) or _NEGATION_AFTER.match(opening, match.end())
        return -1 if is_negated else 1


@cache
def _compiled(cue: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{cue})")


def _load(folder: Path) -> dict[str, StockRequest]:
    phrases = tomllib.loads((folder / "phrases.toml").read_text(encoding="utf-8"))
    loaded = {}
    for path in sorted(folder.glob("[0-9]-*.toml")):
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            cue = re.sub(r"<([a-z-]+)>", lambda found: phrases[found[1]], "|".join(entry["cue"]))
            loaded[name] = StockRequest(**entry | {"cue": cue})
    return loaded


BY_NAME = _load(Path(__file__).with_name("cues"))
STOCK_REQUESTS = tuple(BY_NAME.values())


def _opening(text: str) -> str:
    return re.sub(r"^nit\w*\W+", "", text[:MAX_CHARACTERS].strip().lower().replace("’", "'"))


def stock_requests_in(text: str) -> list[int]:
    """The positions in STOCK_REQUESTS of the requests that the text makes."""
    opening = _opening(text)
    return [position for position in _mentioned_in(opening) if STOCK_REQUESTS[position].stance_of(opening) > 0]


def _mentioned_in(text: str) -> list[int]:
    mentions = _mentions()
    starts = {"", *(text[index : index + START_LENGTH] for index in range(len(text)))}
    return sorted(
        {position for start in starts & mentions.keys() for piece, position in mentions[start] if piece in text}
    )


@cache
def _mentions() -> dict[str, list[tuple[str, int]]]:
    """What each stock request is about, filed by how it starts, so that most need not be looked for."""
    mentions = defaultdict(list)
    for position, stock_request in enumerate(STOCK_REQUESTS):
        for piece in stock_request.about:
            mentions[piece[:START_LENGTH] if len(piece) >= START_LENGTH else ""].append((piece, position))
    return dict(mentions)


def _support(stock_request: StockRequest, openings: Sequence[str]) -> int:
    """How many texts make the request, or 0 if they are too few or too many others disagree."""
    on_subject = list(filter(stock_request.is_mentioned_in, openings))
    is_one_subject = len(on_subject) >= ONE_SUBJECT_SHARE * len(openings)
    needed = max(min(2, len(openings)), (MIN_SHARE_ON_ONE_SUBJECT if is_one_subject else MIN_SHARE) * len(openings))
    if len(on_subject) < needed:
        return 0
    stances = list(map(stock_request.stance_of, on_subject))
    asking = stances.count(1)
    return asking if asking >= needed and asking > 2 * stances.count(-1) else 0


def shared_stock_request(texts: Sequence[str]) -> StockRequest | None:
    """The stock request that the texts share, if they do."""
    openings = list(map(_opening, texts))
    mentioned = [STOCK_REQUESTS[position] for position in _mentioned_in("\n".join(openings))]
    counts = [(each, _support(each, openings)) for each in mentioned]
    most = max((count for _, count in counts), default=0)
    return next((each for each, count in counts if count and count >= RIVAL_SHARE * most), None)
