"""Puts a draft together from a pattern's evidence. Every wording in it is one that the evidence bears out."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from feedback.drafting.places import scope_of, tooling
from feedback.drafting.quotation import quotation_for, shared_words_in
from feedback.drafting.suggestions import DraftExample, Suggestion, example_of, suggestion_of
from feedback.drafting.support import Support, sides_of, words_of
from feedback.markers import MarkerRecord
from feedback.text.changes import token_change
from feedback.text.credentials import mask_credentials
from feedback.text.english import VERBS
from feedback.text.requests import Request, requests_in
from feedback.text.sentences import any_of, code_spans, names
from feedback.text.stock import StockRequest
from feedback.text.translation import is_english

MAX_MARKERS = 30  # The most central ones say all that the rest do.
MAX_LENGTH = 160
MIN_WORDS = 2  # That carry meaning, where none of them is code.
MAX_ALTERNATIVES = 3
SAME_WORDING = 0.75  # The share of their words that two wordings have in common.
CONTRAST_BONUS = 0.5  # Saying what to stop doing tells a reader when the rule applies.
IMPERATIVE_BONUS = 0.05  # Of two that say the same, "Wrap it" reads better than "It needs to be wrapped".
UNSHARED_WORD_COST = 0.1  # Of each word that is not shared, and each "the": both tie a wording to one PR.

_OF_THE_MOMENT = any_of(
    r"\b(?:th[io]se?|these|t?here|above|below|same|latter|former|other|another|ones?|both|some\w+|things?|stuff"
    r"|i|me|my|we|us|you|your|now|still|already|just|the (?:first|second|last|two|old|new|whole|rest|line|code))\b",
    r"^(?:do not )?(?:\S+ ){0,2}(?:it|its|they|them|that)\b|\b(?:to|of|in|with|for|from|on) (?:it|them)\b|\bthat\.$",
    r"^(?:explain|clarify|confirm|check|verify) (?:why|what|how|if|whether)\b|^\w+ (?:to|in|into|with|on|from|as) ",
    r"[*|{}<>…]|\.\.| ,",
)
# Conditions and exceptions are not among these: a rule would ask for more without them.
_TAIL = re.compile(r",? (?:and|by|like|similar to) |, |(?<!instead)(?<! out) (?:to|for|in|on|of) (?=`)")
_EXCEPTION = any_of(r"\b(?:not|only|unless|except|if|when|instead|rather)\b")
_NEEDS_ITS_TARGET = any_of(r"(?:do not )?(?:rename|change|move|set|convert|switch|put|replace|remove|delete|drop)\b")
# What a suggestion only adds does not say when it is wanted, and a plain word that it drops is seldom its point.
_SAYS_LITTLE = re.compile(r"Use `[^`]+`(?: instead of `[a-z]+`)?\.")
# After these verbs, the word that follows "this" is seldom the thing itself: "make this private".
_POINTED_OBJECT = any_of(r"^((?:do not )?(?!make|keep|leave|call|name|mark|declare|do)\w+) th(?:is|ese) (?=([a-z-]+))")
_ARGUMENTS = re.compile(r"(?<=\w)\([^`]+\)(?=`)")


@dataclass(frozen=True, slots=True)
class Draft:
    rule: str = ""  # Empty when the evidence bears no wording out.
    is_stock: bool = False  # The rule is one of our wordings for a request that every project makes.
    quotation: str = ""
    shared_words: tuple[str, ...] = ()  # Of the quotation.
    alternatives: tuple[str, ...] = ()
    reason: str = ""
    example: DraftExample | None = None
    scope: tuple[str, ...] = ()
    tooling: str = ""


def draft_rule(markers: Sequence[MarkerRecord], file_types: Mapping[str, int] | None = None) -> Draft:
    """Words a pattern from its evidence, given most central first. `file_types` counts the repository's suffixes."""
    central = [_masked(marker) for marker in markers[:MAX_MARKERS]]
    support = Support(central)
    suggestions = list(filter(None, map(suggestion_of, central)))
    requests = _supported_requests(central, suggestions, support)
    stock = support.stock_request()
    wordings = [request.text for request in requests]
    # A stock wording is well formed where a reviewer's may not be, but it must not lose their names and numbers.
    is_stock = bool(stock and stock.rule and support.is_covered_by(stock))
    if stock and is_stock:
        wordings = [stock.rule, *(wording for wording in wordings if stock.stance_of(wording) > 0)]
    rule, *alternatives = _distinct(wordings) or [""]
    quotation = quotation_for(central, support)
    return Draft(
        rule=rule,
        is_stock=is_stock,
        quotation=quotation,
        shared_words=shared_words_in(quotation, support),
        alternatives=tuple(alternatives[:MAX_ALTERNATIVES]),
        reason="" if is_stock else _reason(rule, requests, support),
        example=_example(rule, suggestions, stock if is_stock else None),
        scope=scope_of(markers, file_types or {}, is_general=is_stock),
        tooling=tooling(stock, central, names_code=bool(support.particulars) and not is_stock),
    )


def _masked(marker: MarkerRecord) -> MarkerRecord:
    """The marker without credentials, since a draft is made to be published."""
    suggestion = marker.suggestion and mask_credentials(marker.suggestion)
    return replace(
        marker, text=mask_credentials(marker.text), code=mask_credentials(marker.code), suggestion=suggestion
    )


def _supported_requests(
    markers: Sequence[MarkerRecord], suggestions: Sequence[Suggestion], support: Support
) -> list[Request]:
    """The reviewers' requests and shared changes that can be rules, those that say most of what is shared first."""
    found = [
        replace(request, text=text)
        for marker in markers
        if is_english(marker.text)
        for request in requests_in(marker.text)
        for text in _shortenings(request.text, support)
    ]
    changes = dict.fromkeys(wording for suggestion in suggestions for wording in suggestion.wordings())

    def merit(request: Request) -> float:
        words = words_of(request.text)
        unshared = sum(not support.is_shared(word) for word in words) + request.text.count(" the ")
        is_order = request.text.partition(" ")[0].lower() in VERBS
        bonus = CONTRAST_BONUS * all(sides_of(request.text)) + IMPERATIVE_BONUS * is_order
        return support.weight(words) + bonus - UNSHARED_WORD_COST * unshared

    def best_first(requests: Iterable[Request]) -> list[Request]:
        whole = (each for each in requests if _stands_alone(each.text) and not support.has_misspelling(each.text))
        return sorted((each for each in whole if support.bears_out(each.text)), key=merit, reverse=True)

    # A suggestion changes several things, so only the likeliest is offered.
    change = best_first(Request(wording) for wording in changes if not _SAYS_LITTLE.fullmatch(wording))[:1]
    return best_first(found + change)


def _shortenings(text: str, support: Support) -> Iterator[str]:
    """The request with "the" for "this", and without call arguments or a closing phrase that only its PR has."""
    text = _ARGUMENTS.sub(lambda call: "()" if support.is_of_one_pr(f"`{call[0]}`") else call[0], text)
    if (pointed := _POINTED_OBJECT.match(text)) and support.weight(words_of(pointed[2])):
        text = f"{pointed[1]} the {text[pointed.end() :]}"
    yield text
    for tail in _TAIL.finditer(text):
        head, rest = text[: tail.start()], text[tail.start() :]
        is_needless = not support.weight(words_of(rest)) and not _EXCEPTION.search(rest)
        if is_needless and "," not in head and head.count("`") % 2 == 0 and not _NEEDS_ITS_TARGET.match(head):
            yield from (request.text for request in requests_in(head))


def _stands_alone(wording: str) -> bool:
    """Whether someone who has neither the diff nor the thread can follow it."""
    says_enough = code_spans(wording) or len(words_of(wording)) >= MIN_WORDS
    prose = "code".join(wording.split("`")[::2])
    return bool(says_enough) and len(wording) <= MAX_LENGTH and not _OF_THE_MOMENT.search(prose)


def _overlap(first: str, second: str) -> float:
    ours, theirs = words_of(first), words_of(second)
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _distinct(wordings: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for wording in wordings:
        if not any(_overlap(wording, other) >= SAME_WORDING or words_of(wording) < words_of(other) for other in chosen):
            chosen.append(wording)
    return chosen


def _reason(rule: str, requests: Sequence[Request], support: Support) -> str:
    """A reason that came with a supported request, stands alone, and has half of its words from other PRs too."""
    for reason in (request.reason for request in requests):
        news = words_of(reason) - words_of(rule)
        is_echoed = news and 2 * sum(map(support.is_shared, news)) >= len(news)
        if is_echoed and _stands_alone(reason.removeprefix("So that ")) and not support.is_of_one_pr(reason):
            return reason
    return ""


def _example(rule: str, suggestions: Sequence[Suggestion], stock: StockRequest | None) -> DraftExample | None:
    """The shortest suggestion that changes the rule's code in the rule's direction, or that makes its stock request."""
    wanted, unwanted = (side & names(" ".join(code_spans(rule))) for side in sides_of(rule))

    def shows_it(suggestion: Suggestion) -> bool:
        if stock and stock.tool == "formatter":
            return stock.stance_of(token_change(suggestion.marker).summary) > 0
        added, removed = (names(" ".join(tokens)) for tokens in (suggestion.added, suggestion.removed))
        changes_its_code = wanted <= added and wanted - removed if wanted else unwanted & removed - added
        return bool(changes_its_code or (stock and suggestion.is_small and stock.stance_of(suggestion.marker.text) > 0))

    examples = filter(None, map(example_of, filter(shows_it, suggestions)))
    return min(examples, key=lambda example: len(example.before) + len(example.after), default=None)
