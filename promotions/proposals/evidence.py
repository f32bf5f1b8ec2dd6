"""What a proposal takes from reviewers' comments, and whether those comments still say it."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from feedback.models import Comment, Evidence, Pattern
from feedback.text.cleaning import clean
from feedback.text.credentials import MASK
from promotions.models import Promotion, rule_id_of
from promotions.proposals.bodies import Case, Quote
from promotions.proposals.choice import Choice

MOST_SOURCES = 60  # A draft is made from no more comments than this.
EDITED = "This comment has been edited since."
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\w*\d\w*")  # What could identify a person, a customer or an account.

Borrowed = dict[str, dict[str, Any]]  # By the field of the choice: the `words`, and the `number` that they came from.


def case_of(pattern: Pattern, confirmed: Collection[int] | None = None) -> Case:
    """Puts a pattern's evidence into words, with one quote for each PR or discussion.

    `confirmed` names those that have just been read again. Only they are then quoted, and only with words that their
    comments still hold, since evidence follows an edit a little later.
    """
    quotes: dict[int, Quote] = {}
    numbers = set()
    evidence = pattern.evidence.filter(marker__is_refused=True) if pattern.is_refused else pattern.requests
    evidence = evidence.select_related("marker__comment").order_by("-closeness", "marker__key")
    for piece in evidence.defer("marker__comment__body", "marker__comment__diff_hunk"):
        marker = piece.marker
        if marker.number in quotes or marker.comment.is_minimized:
            continue
        numbers.add(marker.number)
        if confirmed is None or marker.number in confirmed:
            text = _text_of(piece) if confirmed is None or _is_still_said(piece) else EDITED
            quotes[marker.number] = Quote(marker.reference, text, marker.comment.url)
    identity = pattern.fingerprint, rule_id_of(pattern)
    unquoted, model_rule = len(numbers) - len(quotes), pattern.rule if pattern.worded_by_model else ""
    return Case(*identity, pattern.category, pattern.providers, list(quotes.values()), unquoted, model_rule)


def borrowed_words(promotion: Promotion, choice: Choice) -> Borrowed:
    """Notes which words of a drafted rule, reason and example come from a comment. What a person typed is theirs."""
    pattern = promotion.pattern
    wording = {"reason": _words(choice.reason), "example": _words(*_example_texts(choice))}
    drafted = {
        "rule": _words(*_NAME.findall(choice.rule)) if _is_drafted(pattern, choice.rule) else set(),
        "reason": wording["reason"] if choice.reason == pattern.reason else set(),
        "example": wording["example"],
    }
    evidence = pattern.evidence.select_related("marker__comment").order_by("-closeness", "marker__key")
    comments = [piece.marker.comment for piece in evidence[:MOST_SOURCES]]
    borrowed: Borrowed = {}
    for field, words in drafted.items():
        sources = [(words & _words_in(comment, field), comment.number) for comment in comments if words]
        shared, number = max(sources, key=lambda source: len(source[0]), default=(set(), 0))
        # An example is copied whole, so all of it must be found again.
        if taken := words if field == "example" else shared:
            borrowed[field] = {"words": sorted(taken), "number": number}
    # A choice that is kept from an earlier decision keeps its sources, whatever has become of them.
    for earlier in promotion.writes.values_list("borrowed_words", flat=True):
        borrowed |= {field: it for field, it in earlier.items() if set(it["words"]) <= wording.get(field, set())}
    return borrowed


def withdrawn_fields(borrowed: Borrowed, comments: Iterable[Comment]) -> set[str]:
    """The fields whose borrowed words are no longer all in one of these comments."""
    withdrawn = set(borrowed)
    for comment in comments:
        withdrawn = {field for field in withdrawn if not set(borrowed[field]["words"]) <= _words_in(comment, field)}
    return withdrawn


def _text_of(piece: Evidence) -> str:
    marker = piece.marker
    suggested = f"Suggested: {marker.suggestion}" if marker.suggestion else "Suggested deleting the lines."
    return piece.text or marker.text or (suggested if marker.suggestion is not None else "Tagged only.")


def _is_still_said(piece: Evidence) -> bool:
    marker, comment = piece.marker, piece.marker.comment
    return comment.editor is None or _words(piece.text or marker.text or marker.suggestion or "") <= _words_in(comment)


def _is_drafted(pattern: Pattern, rule: str) -> bool:
    return rule != pattern.typed_rule and rule in (pattern.rule, *pattern.alternatives)


def _example_texts(choice: Choice) -> list[str]:
    return [choice.example["before"], choice.example["after"]] if choice.example else []


def _words_in(comment: Comment, field: str = "") -> set[str]:
    return _words(comment.body, clean(comment.body), comment.diff_hunk if field == "example" else "")


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts).replace(MASK, " ").casefold()))
