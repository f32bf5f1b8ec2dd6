"""Finds the request in each sentence of a comment, and the reason given for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.text import english
from feedback.text.requests.frames import FIRM, Order, direct_order
from feedback.text.requests.polish import CONDITION, standing_alone, subject_of, trimmed
from feedback.text.requests.statements import implied_order
from feedback.text.sentences import CODE, Prose, any_of, is_whole, without_hedges

MAX_LENGTH = 160
MAX_REASON_LENGTH = 240
MAX_CLAUSES = 5


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    quality: float  # From 0 to 1: how surely it is a request, and one that stands without its diff.
    reason: str = ""


_ASKS_ON = any_of(r"(?!otherwise).*(?:\b(?:should|must|needs?|let's|can|could|please)\b|,)")
_GENERAL = any_of(r"\b(?:always|never|usually|generally|convention|we (?:prefer|try|don't)|in general|as a rule)\b")
_DISBELIEF = any_of(r"i (?:don't|do not) (?:think|believe)(?: that(?= we| you| it| the| this))? (?P<rest>.+)")
_DENIALS = (
    (r"^(we|you) (need|want|have to)\b", r"\1 don't \2"),
    (r"\b(should|must)\b(?! not|n't)", r"\1 not"),
    (r"\b(is|are) (needed|necessary|required)\b", r"\1 not \2"),
)
_UNSURE = any_of(r"\b(?:not sure|unsure|doubt|don't (?:think|know|see|understand)|or not|tempted|could argue)\b")
_RETRACTED = any_of(
    r"\bbut\b.{0,40}(?:\b(?:not|never|no)\b(?! (?:in|for|on|when|if)\b)|n't)",
    r"\bbut\b.{0,40}\b(?:bad|worse|wrong|overkill)\b",
    r"\bor not\b|never ?mind",
)
_REASON = any_of(
    r"(?:,? \(?|\s[-–—] )(?:(?:(?:mainly |largely |mostly )?because(?! of)|since|given that|as"
    r"(?= (?:it|this|that|they|we|there)\b))|"
    r"(?P<kept>otherwise|so(?: that|(?= (?:it|we|they|you|the|people|users)\b))|(?:in order )?to "
    r"(?:avoid|prevent|ensure|reduce)"
    r"|for (?=(?:better )?(?:consistency|readability|clarity|performance|safety))))\b,? ?"
)
_OR_ELSE = any_of(
    r", or (?:else |(?=(?:it|they) (?!should|can|could|might|is|are))|(?=(?:an?|the) (?:\w+ ){1,2}(?:will|would) ))"
)
_TAKES_INFINITIVE = any_of(
    r"\b(?:try|want|need|better|best|good|nice|like|prefer|have|sure|not|just|only|way|possible|changed|is)$"
)
_EXPLANATION = any_of(
    r"(?:(?:mainly |mostly )?because|otherwise|without (?:it|one|that)|that way|(?:this|that|it) "
    r"(?:way|avoids|prevents|ensures|makes it|keeps|helps))\b"
)
_CLAUSE_BREAK = any_of(
    r"(?:,? (?:but|so)|, (?:and|then)|[;:,]| [-–—]+|—) (?=\S)",
    r"(?<!if)(?<!that)(?<!when)(?<!why)(?<!where)(?<!which)(?<!whether) (?=let's |you can't |you should(?:n't)? )",
)


def sentence(text: str) -> str:
    text = text.strip(" ,;:!?").rstrip(".-–— ")
    return f"{text[:1].upper()}{text[1:]}." if text else ""


def _order(clause: str) -> Order | None:
    if not (disbelief := _DISBELIEF.fullmatch(clause)):
        return direct_order(clause) or implied_order(clause)
    for positive, negative in _DENIALS:
        denial, changes = re.subn(positive, negative, disbelief["rest"], count=1)
        if changes:
            return direct_order(denial) or implied_order(denial)
    return None


def _first_order(text: str) -> tuple[Order, str] | None:
    """The order in the sentence's first clause that has one, and the cause that leads up to it."""
    if order := _order(text):
        return order, ""
    for gap in list(_CLAUSE_BREAK.finditer(text))[:MAX_CLAUSES]:
        before, after = text[: gap.start()], without_hedges(text[gap.end() :])
        if _UNSURE.search(before) and "but" not in gap[0]:
            break
        is_negated = re.search(r"(?i)\b(?:not|never|no|without|bad|wrong)\b|n't", before)
        if (
            gap[0] in (", ", ": ")
            and is_negated
            and not english.has_finite_verb(before)
            and not CONDITION.match(before)
        ):
            continue  # What follows may fall under the negation, as in a list.
        if not (order := _order(after)):
            continue
        if CONDITION.match(before) and gap[0].startswith(","):
            return Order(f"{before}, {order.text}", order.certainty), ""
        if re.search(r"(?i)\b(?:if|unless|when)\b", before):
            return Order(order.text, order.certainty * 0.6), ""
        cause, is_cause = re.subn(r"(?i)^(?:since|because|as) ", "", before)
        return Order(order.text, order.certainty * 0.9), cause if is_cause or gap[0].endswith(" so ") else ""
    return None


def _split_reason(text: str) -> tuple[str, str]:
    for match in _REASON.finditer(text):
        request, why = text[: match.start()], text[match.end() :]
        if " " in request and not _TAKES_INFINITIVE.search(request):
            why = why.partition(")")[0] if "(" in match[0] else why
            return request, f"{(match['kept'] or '').strip()} {why}".strip()
    return text, ""


def _reason(prose: Prose, why: str) -> str:
    why = re.sub(r"(?i)^(?:mainly |mostly )?because ", "", why)
    text = trimmed(re.sub(r"(?i)^otherwise,", "otherwise", why))
    is_cut_short = re.match(r"so that (?:at|in|on|for|if|when)\b", text) and "," not in text
    is_fragment = is_cut_short or len(text.split()) < (2 if text.startswith("for ") else 3)
    if is_fragment or not is_whole(text) or re.search(r"(?i)\b(?:i|me|my)\b", text):
        return ""
    reason = prose.restore(sentence(text))
    return reason if len(reason) <= MAX_REASON_LENGTH else ""


def wordings(prose: Prose) -> Iterator[Wording]:
    """One wording for each sentence that asks for something."""
    antecedent = ""
    for original, following in zip(prose.sentences, (*prose.sentences[1:], ""), strict=False):
        clause = _OR_ELSE.sub(", otherwise ", without_hedges(original.removeprefix("(")))
        earlier, antecedent = antecedent, subject_of(clause)
        request, why = _split_reason(clause)
        found = _first_order(request.rstrip(" ,;"))
        if not found and _ASKS_ON.match(why):  # "It is slow, so we should cache it" gives its reason first.
            found, why = _first_order(clause), ""
        if not found:
            continue
        order, cause = found
        if _RETRACTED.search(order.text) and not order.text.startswith("do not"):
            continue
        text, kept = standing_alone(order.text, antecedent or earlier)
        is_bare = re.fullmatch(rf"use {CODE}", text)
        text = prose.restore(sentence(text))
        if not kept or len(text) > MAX_LENGTH:
            continue
        certainty = FIRM if _GENERAL.search(original) else order.certainty * 0.9
        if is_bare:
            text = re.sub(r"^Use (?=`[\w.]+ ?= ?\w+`)", "Set ", text.replace(",`", "`"))
            certainty *= 0.5 if len(text) > 50 else 0.85
        why = why or cause or (following if _EXPLANATION.match(following) and "?" not in following else "")
        yield Wording(text, certainty * kept, _reason(prose, why))
