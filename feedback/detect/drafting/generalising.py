"""Fits one reviewer's wording to the whole pattern: names from one PR go, and what is being replaced comes in."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from feedback.detect.drafting.edits import Edit, code_tokens
from feedback.detect.drafting.polish import ANYTHING
from feedback.detect.drafting.ranking import Consensus
from feedback.detect.drafting.rewording import MAX_LENGTH, Wording
from feedback.detect.drafting.sentences import MARK, code_spans, names, terms
from feedback.remarks import Remark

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


def without_passing_names(wording: Wording, agreed: Consensus) -> Wording:
    text, quality = wording.text, wording.quality
    for span in code_spans(text):
        if agreed.is_passing(span):
            text, kept = _without(text, span)
            quality *= kept
    return replace(wording, text=text, quality=quality) if any(map(agreed.share, terms(text))) else wording


def with_what_it_replaces(wording: Wording, remarks: Sequence[Remark], edits: Sequence[Edit]) -> Wording:
    """ "Use `b`." does not say when. It gains "instead of `a`" if suggestions remove an `a` that keeps being met."""
    if not (bare := _BARE.fullmatch(wording.text)):
        return wording
    wanted = names(bare[1])
    swaps = [edit for edit in edits if wanted and wanted <= names(" ".join(edit.added))]
    removed = {token for edit in swaps for token in edit.removed if "." in token or f"{token}(" in edit.before}
    if not removed:
        return wording
    met = Counter(
        token for _, token in sorted({(r.number, t) for r in remarks for t in code_tokens(r.code) if t in removed})
    )
    old, count = max(met.items(), key=lambda item: (item[1], len(item[0])))
    text = f"{wording.text[:-1]} instead of `{old}`."
    is_usual = count >= max(2, len({remark.number for remark in remarks}) / 2)
    return replace(wording, text=text) if is_usual and len(text) <= MAX_LENGTH else wording
