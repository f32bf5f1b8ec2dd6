"""Finds the paragraphs that stand under a title such as "Don't", where they may mean the opposite of what they say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it.token import Token

_TITLE = re.compile(
    r"(?:what |things |please |you )?(?:to )?"
    r"(?:don ?ts?|(?:do|must|should) not|never|not to|(?P<of_things>avoid|anti ?patterns|forbidden|prohibited))"
    r"(?: do)?(?: the following| this| these)?"
)
_LEAD_IN = re.compile(r"\b(?:(?:do|must|should) not|never)[*_]*:[*_]*$", re.IGNORECASE)
_PARAGRAPH_RANK = 7  # Below every heading.


@dataclass(frozen=True)
class Sense:
    negation: str = ""  # "Don't" or "Avoid" for an item directly under such a title.
    is_unclear: bool = False  # Elsewhere under the title, it could be a ban or the advice that goes with one.


AS_WRITTEN = Sense()


def senses_of(tokens: Sequence[Token]) -> dict[int, Sense]:
    """The sense of each paragraph, by the index of its opening token."""
    senses = {}
    above: list[tuple[int, str]] = []  # The rank and negation of each heading or paragraph that this one is under.
    for index, token in enumerate(tokens):
        if token.type not in ("heading_open", "paragraph_open"):
            continue
        rank = int(token.tag[1]) if token.type == "heading_open" else _PARAGRAPH_RANK + token.level
        above = [each for each in above if each[0] < rank]
        negation = above[-1][1] if above and token.level > 0 else ""
        senses[index] = Sense(negation, is_unclear=not negation and any(each[1] for each in above))
        above.append((rank, _negation_of(tokens[index + 1].content)))
    return senses


def _negation_of(title: str) -> str:
    if found := _TITLE.fullmatch(" ".join(re.findall(r"[a-z]+", title.lower()))):
        return "Avoid" if found["of_things"] else "Don't"
    return "Don't" if _LEAD_IN.search(title) else ""
