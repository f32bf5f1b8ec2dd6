"""Fits one reviewer's wording to the whole pattern: one PR's particulars go, and what is being replaced comes in."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from feedback.drafting.edits import Suggestion, code_tokens
from feedback.drafting.ranking import Consensus
from feedback.markers import MarkerRecord
from feedback.text import english
from feedback.text.requests.polish import ANYTHING, CONDITION
from feedback.text.requests.rewording import MAX_LENGTH, Wording
from feedback.text.sentences import MARK, code_spans, is_whole, names, terms

_NEEDS_ITS_TARGET = re.compile(
    r"(?i)\b(?:rename|change|move|set|convert|switch|put|replace|remove|delete|drop|stick|default|refer|rely|depend)\b"
)
_KINDS = (
    r"function|method|variable|parameter|argument|class|field|attribute|property|call|file|test|constant|flag|option"
)
_BARE = re.compile(r"(?:Use|Prefer) (?:an? |the )?`([^`]+)`\.")
_NAMED_KIND = re.compile(rf"\bthe (?:{MARK} (?:{_KINDS})|(?:{_KINDS}) {MARK})")
_PLACE = re.compile(rf"(?<!instead)(?<! out) (?:to|for|in|on|of|around) {MARK}(?=\.$| (?:to|that|with)\b)")
_OBJECT = re.compile(
    rf"(?:Do not )?+(?![Uu]se|Prefer|Avoid|[Aa]dd|[Ii]nclude)[\w-]+ {MARK} "
    r"(?:\w+\.$|(?:to|in|into|with|as|before|after) )"
)
_ARGUMENTS = re.compile(r"`([\w.:]+)\(([^`]+)\)`")
# Conditions and exceptions are not among these: a rule would ask for more without them.
_TAIL = re.compile(
    r",? (?:and|by|like|rather than having|in order to|so|as well as|along with|similar to) "
    r"|, | to (?=make|get|keep)"
)
_EXCEPTION = re.compile(r"\b(?:not|only|unless|except|if|when|instead|rather)\b")
_ONE_OF_MANY = re.compile(
    r"^((?:Wrap|Translate|Escape|Validate|Close|Create|Build|Give|Document|Prefix|Quote|Mark|Declare) "
    r"|(?:Add|Set|Include|Pass) .+ (?:to|on) )(?:the )?((?!an? |each |every |one )[a-z-]+ |)"
    r"(string|image|request|query|queryset|index|function|method|class|component|field|variable|parameter|test"
    r"|call)"
    r"(?=\.$| (?:`|(?:in|with|as|an?) ))"
)
MIN_PRS_TO_TRIM = 4  # With fewer, most words are used on one PR alone.


def _without(text: str, span: str) -> tuple[str, float]:
    """The wording without one name, and the share of its meaning that is left."""
    marked = text.replace(f"`{span}`", MARK, 1)
    if _NAMED_KIND.search(marked):
        return marked.replace(f" {MARK}", ""), 0.9
    place = _PLACE.search(marked)
    if place and not _NEEDS_ITS_TARGET.search(marked) and " " in marked[: place.start()]:
        return marked[: place.start()] + marked[place.end() :], 0.85
    if _OBJECT.match(marked) and ANYTHING not in text:
        return marked.replace(MARK, ANYTHING), 0.65
    return text, 1.0


def _without_passing_arguments(text: str, agreed: Consensus) -> str:
    def shortened(call: re.Match[str]) -> str:
        function, arguments = (max(map(agreed.share, names(part)), default=0.0) for part in call.groups())
        return f"`{call[1]}()`" if names(call[2]) and 2 * arguments < function else call[0]

    return _ARGUMENTS.sub(shortened, text)


def _without_passing_names(wording: Wording, agreed: Consensus) -> Wording:
    text, quality = _without_passing_arguments(wording.text, agreed), wording.quality
    for span in code_spans(text):
        if agreed.is_passing(span):
            text, kept = _without(text, span)
            quality *= kept
    return replace(wording, text=text, quality=quality) if any(map(agreed.share, terms(text))) else wording


def _supported_part(text: str, agreed: Consensus) -> str:
    """The text without a closing phrase that no other PR has, and about all such things in place of one."""

    def is_shared(piece: str) -> bool:
        return any(map(agreed.share, terms(piece)))

    def in_general(match: re.Match[str]) -> str:
        order, modifier, noun = match.groups()
        is_particular = terms(modifier) and not is_shared(modifier) and is_shared(noun)
        return order + ("" if is_particular else modifier) + english.plural(noun)

    for tail in _TAIL.finditer(text):
        head, rest = text[: tail.start()], text[tail.start() :]
        stands_alone = (
            head.count("`") % 2 == 0 and len(head.split()) >= 3 and is_whole(head) and not CONDITION.match(head)
        )
        if stands_alone and is_shared(head) and not is_shared(rest) and not _EXCEPTION.search(rest):
            text = f"{head}."
            break
    return _ONE_OF_MANY.sub(in_general, text)


def generalised(wording: Wording, agreed: Consensus) -> list[Wording]:
    """The wording cut down to what other PRs support, and the fuller one in case that leaves too little."""
    wording = _without_passing_names(wording, agreed)
    text = _supported_part(wording.text, agreed) if agreed.pr_count >= MIN_PRS_TO_TRIM else wording.text
    if text == wording.text or len(text) > MAX_LENGTH:
        return [wording]
    return [replace(wording, text=text), replace(wording, quality=wording.quality * 0.9)]


def with_what_it_replaces(wording: Wording, markers: Sequence[MarkerRecord], edits: Sequence[Suggestion]) -> Wording:
    """ "Use `b`." does not say when. It gains "instead of `a`" if suggestions remove an `a` that keeps being met."""
    if not (bare := _BARE.fullmatch(wording.text)):
        return wording
    wanted = names(bare[1])
    swaps = [edit for edit in edits if wanted and wanted <= names(" ".join(edit.added))]
    removed = {token for edit in swaps for token in edit.removed if "." in token or f"{token}(" in edit.before}
    if not removed:
        return wording
    met = Counter(
        token for _, token in sorted({(r.number, t) for r in markers for t in code_tokens(r.code) if t in removed})
    )
    old, count = max(met.items(), key=lambda item: (item[1], len(item[0])))
    text = f"{wording.text[:-1]} instead of `{old}`."
    is_usual = count >= max(2, len({marker.number for marker in markers}) / 2)
    return replace(wording, text=text) if is_usual and len(text) <= MAX_LENGTH else wording
