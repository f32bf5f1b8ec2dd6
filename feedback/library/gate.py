"""Which findings are scored at all."""

import re
from dataclasses import dataclass

from feedback.library.statements import lasting_statement
from feedback.models import Reading
from feedback.models.library import Disposition
from feedback.reading.answers import can_head
from feedback.text.cleaning import excerpt

EXCERPT_AS_TITLE = 100
BLOCKING_SEVERITIES = ("major", "critical")
_OUT_OF_SCOPE = re.compile(
    r"\b(?:(?:out of|outside|beyond) (?:the |this )?(?:pr's )?scope|off-?topic|pre-?existing|not your (?:change|fault)"
    r"|(?:unrelated|not related) to (?:this|the|your) (?:pr|pull|change|patch)|not (?:for|in|from|part of) this pr"
    r"|(?:for|in|as) (?:an? )?(?:\w+ )?(?:follow[ -]?up|(?:future|later) (?:pr|pull)))\b|^unrelated\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Admission:
    title: str = ""
    refusal: Disposition | None = None
    titled_by: str = ""  # The model that wrote the title, if one did.


def admit(text: str, severity: str = "", *, is_weighty: bool = False) -> Admission:
    """Decides whether a finding stands without its diff and is in scope, and gives its title.

    A weighty finding, one that blocked its PR or was made on one that was reverted, need not be in scope.
    """
    if severity == "nit" and not is_weighty:
        return Admission(refusal=Disposition.NIT)
    title = lasting_statement(text, is_weighty=is_weighty)
    if not title:
        return Admission(refusal=Disposition.NEEDS_DIFF)
    if not is_weighty and _OUT_OF_SCOPE.search(text):
        return Admission(refusal=Disposition.OUT_OF_SCOPE)
    return Admission(title)


def admit_as_read(reading: Reading, text: str) -> Admission:
    """Lets a model's reading decide. Its sentence is the title, unless that names code which the finding does not."""
    title = next((sentence for sentence in reading.sentences if can_head(sentence, [text])), "")
    refusal = None if reading.is_worth_keeping else Disposition.NEEDS_DIFF
    return Admission(title.removesuffix("."), refusal, reading.read_by if title else "")


def any_title(text: str) -> str:
    """A title for a finding that a person wants kept, however it is worded."""
    return lasting_statement(text, is_weighty=True) or excerpt(text, EXCERPT_AS_TITLE)
