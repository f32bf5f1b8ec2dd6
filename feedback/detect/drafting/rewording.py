"""Turns the sentences of one comment into imperative wordings, each with what it lost on the way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.detect.drafting import english
from feedback.detect.drafting.frames import FIRM, Order, direct_order
from feedback.detect.drafting.sentences import CODE, LINK, Prose
from feedback.detect.drafting.statements import implied_order

MAX_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    quality: float  # From 0 to 1: how surely it is a request, and one that stands without its diff.
    reason: str = ""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_LEAD_IN = _pattern(
    r"^(?:(?:\[[\w -]{1,20}\]:?|\(?(?:(?:small|minor|tiny|style|micro|super|optional)[ -])?(?:nit(?:pick)?s?|nitpicking)\b\)?"
    r"|(?:[\w-]+ ){0,2}[\w-]+(?: \([\w, -]+\))?:(?<!not:)(?<!n't:)(?<!avoid:)(?<!missing:)(?<!remove:)(?<!use:)(?= \w+ \w)"
    rf"|(?:in )?{LINK}|(?:also|and|but|so|then|now|again|well|oh|ah|hm+|ok|okay|yes|yeah|btw|fwiw|imo|imho|fyi|however"
    r"|otherwise|besides|actually|ideally|personally|generally|in general|as a (?:general )?rule|similarly|likewise"
    r"|same(?: here)?(?=[,:])|ditto|here(?! is| are)|maybe|perhaps|probably|just|simply|please|pls|plz|thanks|sorry|anyway|instead(?=,)"
    r"|alternatively|additionally|in (?:this|that) case|for now|if possible|if so|in my opinion|note(?: that)?|surely"
    r"|as (?:above|before|elsewhere|mentioned|discussed)(?=,)|while (?:you're|we're|you are) at it"
    r"|i (?:think|guess|believe|feel(?: like)?|suppose|suspect|wonder if|was wondering if)(?: that(?= the| we| you| it| this))?"
    r"|i'm wondering if|i(?:'d| would) (?:say|argue|think)(?: that)?|do you think|(?:it )?(?:seems|looks) (?:like|that))\b)[\s,:.!–—-]*)+"
)
_FILLER = _pattern(
    r"(?<!not)(?<!n't),? \b(?:just|simply)\b(?! (?:like|as|before|after|because|one|once)\b)"
    r"|,? \b(?:please|pls|plz|maybe|perhaps|probably|possibly|definitely|actually|basically|ideally|generally|usually"
    r"|normally|typically|kindly|imo|imho|i think|i guess|i believe|though(?=$|,)|anyway|for now|btw)\b"
    r"|(?<!can we)(?<!uld we)(?<!uld this)(?<!uld it) really\b"
    r"|(?:(?<=uld)|(?<=can)|(?<=\bwe)|(?<=you)|(?<='s)|(?<='d)|(?<=this)|(?<=must)) (?:also|still|now|then|at least|instead(?! of))\b"
)
_GENERAL = _pattern(
    r"\b(?:always|never|usually|generally|convention|we (?:prefer|try|use|don't)|in general|as a rule)\b"
)
_DISBELIEF = _pattern(r"i (?:don't|do not) (?:think|believe)(?: that)? (?P<rest>.+)")
_UNSURE = _pattern(r"\b(?:not sure|unsure|doubt|don't (?:think|know|see|understand)|or not|tempted|could argue)\b")
_REASON = _pattern(
    r"(?:,? \(?|\s[-–—] )(?:(?:because|since|given that|as(?= (?:it|this|that|they|we|there)\b))|"
    r"(?P<kept>otherwise|so(?: that|(?= (?:it|we|they|you|the|people|users)\b))|(?:in order )?to (?:avoid|prevent|ensure|reduce)"
    r"|for (?=consistency|readability|clarity|performance|safety)))\b,? ?(?P<why>.+)"
)
_CLAUSE_BREAK = _pattern(r"(?:,? (?:but|so)|, (?:and|then)|[;:,]| [-–—]+|—) (?=\S)")
_CONDITION = _pattern(r"(?:if|when|whenever|unless|for|in|on|before|after|instead of|rather than|to) [^,]{3,70}$")
_TRAILING_CLAUSE = _pattern(
    r"(?:;|\s[-–—]+\s|—|, (?:but|which|and (?:it|we|you|i|that|this)|so|it|it's|this|that|that's|i|we|you|they|there|see|right"
    r"|no\b(?= *$)|like (?:this|so|in)|as (?:in|above)|wdyt|thanks|e\.?g\.?$)\b| but (?:i|it|it's|we|that|this)\b).*"
)
_ASIDE = re.compile(r" ?\((?![^()]*\b(?:only|unless|except|not)\b)[^()]*(?:\)|$)")
_PLACE = _pattern(
    r",? \b(?:(?:(?:in|from|over|up|down|right) )?here(?: and (?:below|above|elsewhere|in other places|there))?"
    r"|(?:as |like |and |see )?(?:above|below)(?=$|,)|as well(?! as)|too(?=$|,)|instead(?=$|,)|(?:for|in|with) (?:this|that)(?: one| case)?(?=$|,)"
    r"|(?:something )?like (?:this|that|so)(?=$|,|:)|(?:in|on) (?:this|that) (?:case|place|line|file|function)|or (?:so|something|similar)(?=$|,)"
    r"|while (?:we're|you're|you are|we are) at it|if (?:possible|you (?:can|like|want|prefer))(?=$|,)|any ?more|again$|then$|now$)\b"
)
_POINTER = _pattern(
    r"\b(?:(?:all|both) (?:of )?)?(?:this|these|those|that(?= one\b|$| (?:to|in|into|with|as)\b))\b(?: ones?\b)?(?: (?=(\S+)))?"
)
_LOOSE_IT = _pattern(r"^(?:do not |always )?[\w-]+ (?:it|them)\b")
_PERSONAL = _pattern(
    r"\b(?:i|i'm|i'd|i've|me|my|you|your|you're|we|we're|us|above|below|same|latter|former|there|here|other)\b"
)
_DANGLING = _pattern(
    r"\b(?:the|a|an|to|of|with|like|as|and|or|for|e\.?g|i\.?e|use|something|following|be|is|by|than|at|into|from)$"
)
_ANSWER_WANTED = _pattern(
    r"(?:explain|clarify|confirm|describe|share|show|check|verify) (?:why|what|how|if|whether|me)\b"
)


def sentence(text: str) -> str:
    text = text.strip(" ,;:.!?-–—")
    return f"{text[:1].upper()}{text[1:]}." if text else ""


def plain(clause: str) -> str:
    """The clause without labels, hedges and final punctuation."""
    return _FILLER.sub("", _LEAD_IN.sub("", clause)).strip(" ,;:.!?…")


def without_pointers(text: str) -> tuple[str, float]:
    """The text with no word that points at the diff, and how much of its meaning that leaves."""
    kept = 1.0

    def replace(match: re.Match[str]) -> str:
        nonlocal kept
        following = (match[1] or "").lower().strip(",")
        names_a_thing = following and (following not in english.FUNCTION_WORDS or following in ("code", "change"))
        if names_a_thing and not following.endswith("ly") and not re.search(r"\bones?\b", match[0]):
            kept *= 0.8
            return "the "
        kept *= 0.5
        return "the code " if match[1] else "the code"

    text = _POINTER.sub(replace, _PLACE.sub("", text))
    return re.sub(r",? ?\bhere\b", "", text, flags=re.IGNORECASE).strip(), kept


def _order(clause: str) -> Order | None:
    disbelief = _DISBELIEF.fullmatch(clause)
    if not disbelief:
        return direct_order(clause) or implied_order(clause)
    claim = disbelief["rest"]
    for positive, negative in (
        (r"^(we|you) (need|want|have to)\b", r"\1 don't \2"),
        (r"\b(should|must)\b(?! not|n't)", r"\1 not"),
        (r"\b(is|are) (needed|necessary|required)\b", r"\1 not \2"),
    ):
        denial, changes = re.subn(positive, negative, claim, count=1)
        if changes:
            return direct_order(denial) or implied_order(denial)
    return None


def _first_order(text: str) -> tuple[Order, str] | None:
    """The order in the sentence's first clause that has one, with what came before it as a possible reason."""
    if order := _order(text):
        return order, ""
    for index, gap in enumerate(_CLAUSE_BREAK.finditer(text)):
        before, after = text[: gap.start()], plain(text[gap.end() :])
        if index > 3 or (_UNSURE.search(before) and gap[0] == ", "):
            break
        if gap[0] == ", " and re.search(r"\b(?:not|never)\b|n't", before) and not english.has_finite_verb(before):
            continue  # A list under a negation: "don't log, print or store it".
        if not (order := _order(after)):
            continue
        if _CONDITION.match(before) and gap[0].startswith(","):
            return Order(f"{before}, {order.text}", order.certainty), ""
        if re.search(r"\b(?:if|unless|when)\b", before, re.IGNORECASE):
            return Order(order.text, order.certainty * 0.6), ""
        explains = gap[0].endswith(" so ") or re.match(r"since|because|as ", before, re.IGNORECASE)
        return Order(order.text, order.certainty * 0.9), re.sub(r"(?i)^(?:since|because|as) ", "", before) * bool(
            explains
        )
    return None


def _split_reason(text: str) -> tuple[str, str]:
    match = _REASON.search(text)
    if not match or len(text[: match.start()].split()) < 2:
        return text, ""
    if re.search(r"\b(?:try|want|need|better|best|good|like|prefer|have|sure|not|just|only)$", text[: match.start()]):
        return text, ""
    why = match["why"].rstrip(")") if match["why"].count(")") > match["why"].count("(") else match["why"]
    return text[: match.start()], f"{(match['kept'] or '').strip()} {why}".strip()


def _standing_alone(text: str) -> tuple[str, float]:
    text = _ASIDE.sub("", text)
    head, _, tail = text.partition(", ") if _CONDITION.match(text.partition(", ")[0]) else ("", "", text)
    tail = _TRAILING_CLAUSE.sub("", tail)
    tail = re.sub(rf",? (?:(?:as|like|see|per|in|at|from|e\.g\.) )+{LINK}$|: {LINK}$", "", tail)
    text, kept = without_pointers(f"{head}, {tail}" if head else tail)
    text = text.strip(" ,;:.!?")
    if _LOOSE_IT.match(text):
        text = re.sub(r"\b(?:it|them)\b", "the code", text, count=1)
        kept *= 0.5
    if " " not in text:
        text, kept = f"{text} the code", kept * 0.4
    kept *= 0.75 ** len(_PERSONAL.findall(text))
    if _ANSWER_WANTED.match(text):
        kept *= 0.5
    if (
        LINK in text
        or "?" in text
        or _DANGLING.search(text)
        or text.count('"') % 2
        or text.count("(") != text.count(")")
    ):
        kept = 0.0
    return text, kept


def _reason(prose: Prose, text: str) -> str:
    text = _TRAILING_CLAUSE.sub("", _PLACE.sub("", _ASIDE.sub("", plain(text))))
    if LINK in text or len(text.split()) < 2 or _DANGLING.search(text) or re.search(r"(?i)\b(?:i|me|my)\b", text):
        return ""
    reason = prose.restore(sentence(text))
    return reason if len(reason) <= MAX_LENGTH * 1.5 else ""


def wordings(prose: Prose) -> Iterator[Wording]:
    """One wording for each sentence that asks for something."""
    for place, original in enumerate(prose.sentences):
        request, why = _split_reason(plain(original.removeprefix("(")))
        found = _first_order(plain(request))
        if not found and why:
            found, why = _first_order(plain(original)), ""
        if not found:
            continue
        order, cause = found
        text, kept = _standing_alone(order.text)
        text = prose.restore(sentence(text))
        if not kept or len(text) > MAX_LENGTH:
            continue
        certainty = FIRM if _GENERAL.search(original) else order.certainty * 0.9
        if re.fullmatch(rf"use {CODE}", order.text) and len(text) > 50:
            certainty *= 0.5
        following = prose.sentences[place + 1] if place + 1 < len(prose.sentences) else ""
        if not (why or cause) and re.match(r"(?:Otherwise|That way|This (?:way|avoids|prevents|ensures))\b", following):
            why = following
        reason = _reason(prose, why or cause)
        if reason and re.match(r"otherwise", why, re.IGNORECASE):
            reason = f"Otherwise {reason[0].lower()}{reason[1:]}"
        yield Wording(text, certainty * kept, reason)
