"""Chooses the reason for a rule. It is published with the rule, so a doubtful one is left out."""

import re
from collections.abc import Iterable

from feedback.drafting.ranking import Consensus
from feedback.text.sentences import code_spans, terms

_OF_ONE_PR = re.compile(
    r"(?i)\b(?:you|your|here|this|these|those|above|below|already|still|now|first|second|two|both|latter|former|same)\b"
    r"|\d\d|^we are\b"
)
_A_BENEFIT = re.compile(
    r"(?i)\b(?:readab|consisten|clarity|clearer|perform|safe|secur|maintain|overhead|faster|slow|cheaper|easier|harder"
    r"|portab|compatib|deprecated|leak|crash|race|hang|error|lose|confus|flak|break)"
)


def reason_for(rule: str, given: Iterable[str], agreed: Consensus) -> str:
    """The first reason that holds beyond its own PR: a purpose, one that others give too, or a general cost or gain."""
    for reason in given:
        if not reason or _OF_ONE_PR.search(reason) or any(map(agreed.is_passing, code_spans(reason))):
            continue
        news = terms(reason) - terms(rule)
        echoed = sum(agreed.share(term) > 0 for term in news)
        is_purpose = reason.startswith(("So ", "To ")) and len(news) > 1
        if news and (is_purpose or 2 * echoed >= len(news) or _A_BENEFIT.search(reason)):
            return reason
    return ""
